"""What a route is handed: the services, already scoped to the user whom the guard let in."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from steadychat.server.locale import Locale
from steadychat.server.markup import Markup
from steadychat.server.services import Services
from steadychat.server.sign_in import SIGN_IN, SignIn
from steadychat.store import OpenConversation


@dataclass(frozen=True, slots=True)
class _Visit:
    services: Services
    sign_in: SignIn
    markup: Markup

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
    services: Services = connection.app.state.services
    return _Visit(services, connection.scope[SIGN_IN], services.markups.get(Locale.of(connection)))


Visit = Annotated[_Visit, Depends(_visit)]
