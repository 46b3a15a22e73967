"""The chat at /chat beside a Django site, whose sign-in it shares.

export SECRET_KEY=…
python -m examples.django_site migrate
python -m examples.django_site createsuperuser
uvicorn examples.django_site:application

Sign in at /, and out at /sign-out.
"""

import os

from django.conf import settings
from django.contrib.auth import get_user
from django.core.asgi import get_asgi_application
from django.core.management import execute_from_command_line
from django.db import close_old_connections
from django.http import HttpRequest
from django.urls import path
from starlette.applications import Starlette
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route

from steadychat import Chat

# settings.py and urls.py: a site with nothing but forms to sign in and out.

SIGN_IN = """<form method=post>{% csrf_token %}{{ form }}<button>Sign in</button></form>
<a href=/sign-out>Sign out</a>"""
SIGN_OUT = "<form method=post>{% csrf_token %}<button>Sign out</button></form>"
PAGES = {"registration/login.html": SIGN_IN, "registration/logged_out.html": SIGN_OUT}
LOADER = ("django.template.loaders.locmem.Loader", PAGES)
settings.configure(
    SECRET_KEY=os.environ["SECRET_KEY"],
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")],
    MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {"loaders": [LOADER]},
        }
    ],
)
site = get_asgi_application()

from django.contrib.auth.views import LoginView, LogoutView  # noqa: E402 (needs the settings)
from django.contrib.sessions.backends.db import SessionStore  # noqa: E402

urlpatterns = [
    path("", LoginView.as_view(next_page="/chat/")),
    # GET shows the button, and POST signs out.
    path("sign-out", LogoutView.as_view(next_page="/", http_method_names=["get", "post"])),
]

# asgi.py: all that a real project needs to add.


def current_user(connection):
    close_old_connections()  # As Django does for the requests that it serves itself.
    request = HttpRequest()
    request.session = SessionStore(connection.cookies.get(settings.SESSION_COOKIE_NAME))
    user = get_user(request)
    return str(user.pk) if user.is_authenticated else None


def respond(turn):
    yield f"Hello, user {turn.user}."


application = Starlette(
    routes=[
        Route("/chat", RedirectResponse("/chat/")),  # Or Django would be asked for it.
        Mount("/chat", Chat(respond, db="chat.db", identify=current_user, login_url="/")),
        Mount("/", site),
    ]
)

if __name__ == "__main__":
    execute_from_command_line()
