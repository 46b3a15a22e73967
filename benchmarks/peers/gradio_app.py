"""Gradio has no setting that bounds the rendered messages. LaTeX scanning and buttons are off."""

import os

import gradio as gr

from benchmarks.workload import conversation

chatbot = gr.Chatbot(conversation(), scale=1, latex_delimiters=[], buttons=[], show_label=False)
gr.ChatInterface(lambda message, history: message, chatbot=chatbot, analytics_enabled=False).launch(
    server_name="127.0.0.1", server_port=int(os.environ["PORT"])
)
