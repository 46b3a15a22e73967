"""What a route is handed: the services, already scoped to the user whom the guard let in."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from steadychat.server.guard import USER
from steadychat.server.services import Services
from steadychat.store import Thread


@dataclass(frozen=True, slots=True)
class _Visit:
    services: Services
    user: str

    def reading(self, session_id: str) -> AbstractContextManager[Thread]:
        return self.services.store.reading(self.user, session_id)

    def writing(self, session_id: str) -> AbstractContextManager[Thread]:
        return self.services.store.writing(self.user, session_id)


async def _visit(connection: HTTPConnection) -> _Visit:
    return _Visit(connection.app.state.services, connection.scope[USER])


Visit = Annotated[_Visit, Depends(_visit)]
