"""Streamlit has no setting that bounds the rendered messages."""

import streamlit as st

from benchmarks.workload import conversation

for message in st.cache_resource(conversation, show_spinner=False)():
    st.chat_message(message["role"]).markdown(message["content"])
st.chat_input()
