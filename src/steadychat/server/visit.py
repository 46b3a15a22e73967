"""What a route is handed: the services, already scoped to the user whom the guard let in."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from steadychat.server.services import Services
from steadychat.server.sign_in import SIGN_IN, SignIn
from steadychat.store import OpenConversation


@dataclass(frozen=True, slots=True)
class _Visit:
    services: Services
    sign_in: SignIn

    @property
    def user(self) -> str:
        return self.sign_in.user

    @property
    def user_key(self) -> str:
        return self.sign_in.key

    def reading(self, session_id: str) -> AbstractContextManager[OpenConversation]:
        return self.services.store.reading(self.user, session_id)

    def writing(self, session_id: str) -> AbstractContextManager[OpenConversation]:
        return self.services.store.writing(self.user, session_id)


async def _visit(connection: HTTPConnection) -> _Visit:
    return _Visit(connection.app.state.services, connection.scope[SIGN_IN])


Visit = Annotated[_Visit, Depends(_visit)]
