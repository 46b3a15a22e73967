"""The chat at /chat in a FastAPI app, with separate conversations for each signed-in user.

SECRET_KEY=… ACCOUNTS='{"name": "password"}' uvicorn examples.fastapi_sign_in:app

Sign in at /, and out at /sign-out.
"""

import json
import os
from secrets import compare_digest
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.middleware.sessions import SessionMiddleware  # pip install itsdangerous

from steadychat import Chat

ACCOUNTS = json.loads(os.environ["ACCOUNTS"])  # Your own table of users goes here.
SIGN_IN = """<form method=post>
<label>Username <input name=username></label>
<label>Password <input name=password type=password></label>
<button>Sign in</button>
</form>
<a href=/sign-out>Sign out</a>"""
SIGN_OUT = "<form method=post><button>Sign out</button></form>"

app = FastAPI()
app.add_middleware(SessionMiddleware, secret_key=os.environ["SECRET_KEY"])


@app.get("/")
def sign_in_form():
    return HTMLResponse(SIGN_IN)


@app.post("/")
async def sign_in(request: Request, next: str = ""):
    if request.headers.get("sec-fetch-site") == "cross-site":
        return HTMLResponse("Sign in on this site's own form.", 403)
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    password = ACCOUNTS.get(form.get("username"))
    if not password or not compare_digest(form.get("password", "").encode(), password.encode()):
        return HTMLResponse("<p>Wrong name or password.</p>" + SIGN_IN, 401)
    request.session["user"] = form["username"]
    # Anyone can write a link with a `next`, so it may lead only into the chat.
    return RedirectResponse(next if next.startswith("/chat/") else "/chat/", 303)


@app.get("/sign-out")
def sign_out_form():
    return HTMLResponse(SIGN_OUT)


@app.post("/sign-out")
def sign_out(request: Request):
    request.session.clear()
    return RedirectResponse("/", 303)


async def current_user(connection):
    return connection.session.get("user")


async def respond(turn):
    yield f"Hello, {turn.user}."


app.mount("/chat", Chat(respond, db="chat.db", identify=current_user, login_url="/"))
