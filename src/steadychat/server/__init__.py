"""The ASGI app: routes, the live channel, the page and the guards before them."""
