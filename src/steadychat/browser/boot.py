"""Starts the page, or says that it could not."""

from steadychat.browser.dom import bridge, state


async def boot() -> None:
    try:
        from steadychat.browser import extension
        from steadychat.browser.app import App

        App(await extension.load() if state["extension"] else None)
    except Exception:
        bridge.settle(True)
        raise
