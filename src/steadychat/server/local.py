"""Without sign-in, only this machine is served. A proxy on it would speak for anyone."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

# The beginnings of header names that proxies, tunnels and load balancers add.
PROXY_HEADERS = (
    "forwarded",
    "via",
    "x-forwarded-",
    "x-original-",
    "x-real-ip",
    "x-client-ip",
    "true-client-ip",
    "cdn-loop",
    "cf-connecting-ip",
    "tailscale-",
    "x-envoy-",
)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host or "")
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return host == "localhost"


def require_local(connection: HTTPConnection) -> None:
    if sign := _sign_of_a_proxy(connection):
        raise HTTPException(
            403,
            f"Without sign-in, only this machine is served, and {sign} suggests a proxy. "
            "Set STEADYCHAT_TOKEN or `identify`.",
        )
    if not is_loopback(connection.client and connection.client.host):
        raise HTTPException(403, "Without sign-in, only this machine is served. See `identify`.")
    with suppress(ValueError):
        if is_loopback(urlsplit("//" + connection.headers.get("host", "")).hostname):
            return
    raise HTTPException(403, "Without sign-in, the Host must be localhost or a loopback address.")


def _sign_of_a_proxy(connection: HTTPConnection) -> str | None:
    headers, version = connection.headers, connection.scope.get("http_version")
    names, hop = headers.keys(), headers.get("connection", "").lower()
    if version == "1.0":  # nginx's default.
        return "HTTP/1.0"
    if added := [name for name in names if name.startswith(PROXY_HEADERS)]:
        return f"the header {added[0]}"
    # nginx writes its own two headers before the client's. A program that closes says so last.
    if hop == "close" and set(names[:2]) == {"host", "connection"} and "user-agent" in names:
        return "the order of the headers"
    if hop == "upgrade" and "upgrade" not in names:  # The usual nginx recipe for WebSockets.
        return "an upgrade to nothing"
    # Every browser sends Connection in HTTP/1.1, and a proxy must take it out.
    browser = headers.get("user-agent", "").startswith("Mozilla/") and "accept-language" in names
    if browser and version == "1.1" and not hop:
        return "a browser with no Connection header"
    return None
