"""The chat at /chat in a FastAPI app, with separate conversations for each signed-in user.

SECRET_KEY=… ACCOUNTS='{"name": "password"}' uvicorn examples.fastapi_sign_in:app
"""

import json
import os
from secrets import compare_digest
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBasic, HTTPBasicCredentials
from starlette.middleware.sessions import SessionMiddleware  # pip install itsdangerous

from steadychat import Chat

ACCOUNTS = json.loads(os.environ["ACCOUNTS"])  # Your own table of users goes here.

app = FastAPI()
app.add_middleware(SessionMiddleware, secret_key=os.environ["SECRET_KEY"])


@app.get("/")
def sign_in(request: Request, given: Annotated[HTTPBasicCredentials, Depends(HTTPBasic())]):
    password = ACCOUNTS.get(given.username)
    if not password or not compare_digest(given.password.encode(), password.encode()):
        raise HTTPException(401, "Wrong name or password.", {"WWW-Authenticate": "Basic"})
    request.session["user"] = given.username
    return RedirectResponse("/chat/")


async def current_user(connection):
    return connection.session.get("user")


async def respond(turn):
    yield f"Hello, {turn.user}."


app.mount("/chat", Chat(respond, db="chat.db", identify=current_user))
