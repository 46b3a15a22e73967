"""Starts the page, or says that it could not."""

from steadychat.browser.dom import bridge, state


async def boot() -> None:
    try:
        from steadychat.browser import app

        module = None
        if state["extension"]:
            from steadychat.browser import extension

            module = await extension.load()
        app.start(module)
    except Exception:
        bridge.stopWaiting(True)
        raise
