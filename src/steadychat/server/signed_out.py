"""What a visitor who is not signed in gets in place of a page."""

from collections.abc import Mapping
from urllib.parse import quote, urlencode, urlsplit, urlunsplit

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response

from steadychat.server.locale import Locale
from steadychat.server.policy import policy
from steadychat.server.services import Services


def wants_a_page(connection: HTTPConnection, path: str) -> bool:
    page = path == "/" or path.startswith(("/c/", "/embed/"))
    followed_a_link = "text/html" in connection.headers.get("accept", "")
    return connection.scope["method"] == "GET" and (page or followed_a_link)


def respond(
    services: Services, connection: HTTPConnection, path: str, headers: Mapping[str, str]
) -> Response:
    settings, style = services.settings, services.assets.style
    login = settings.login_url and _with_way_back(settings.login_url, connection)
    embedded = path.startswith("/embed/")
    if login and not embedded:  # A sign-in form refuses to be framed, so a frame gets a link.
        return RedirectResponse(login, 303)
    template = services.markups.get(Locale.of(connection)).templates.get_template("signed_out.html")
    allowed = policy(settings, style, embedded)
    text = template.render(style=style, settings=settings, login=login)
    return HTMLResponse(text, 401, {**headers, "content-security-policy": allowed})


def _with_way_back(login_url: str, connection: HTTPConnection) -> str:
    """Adds `next`, as Django and Flask do: a path, or a whole address for another host."""
    login, scope = urlsplit(login_url), connection.scope
    back = "/" + quote(scope["path"].lstrip("/"))  # Two slashes would name another site.
    if query := scope["query_string"]:
        back += "?" + query.decode("latin-1")
    if login.netloc not in ("", connection.url.netloc):
        back = f"{connection.url.scheme}://{connection.url.netloc}{back}"
    query = "&".join(filter(None, [login.query, urlencode({"next": back}, safe="/")]))
    return urlunsplit(login._replace(query=query))
