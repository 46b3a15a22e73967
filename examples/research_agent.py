"""A Pydantic AI agent, with an approval. Set OPENAI_API_KEY, and run

uvicorn examples.research_agent:chat
"""

from pydantic_ai import Agent

from steadychat import Chat
from steadychat.agents import from_pydantic_ai

agent = Agent("openai:gpt-5", instructions="You are a research assistant.")


@agent.tool_plain(requires_approval=True)
def publish(title: str, report: str) -> str:
    return f"Published {title}, {len(report.split())} words."


chat = Chat(from_pydantic_ai(agent), db="chat.db", uploads=True)
