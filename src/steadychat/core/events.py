"""How one part of the page tells others what has happened, without knowing who they are."""

from collections.abc import Callable


class Signal:
    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, listener: Callable[..., object]) -> None:
        self._listeners.append(listener)

    def send(self, *values: object) -> None:
        for listener in self._listeners:
            listener(*values)
