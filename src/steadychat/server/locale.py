"""The language and time zone that a page is written for."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from starlette.requests import HTTPConnection


@dataclass(frozen=True, slots=True)
class Locale:
    language: str = "en"
    zone_name: str = "UTC"

    @classmethod
    def of(cls, connection: HTTPConnection) -> "Locale":
        """The page puts its time zone in a cookie. It also names its language to its socket,
        since not every browser sends Accept-Language there."""
        asked = connection.headers.get("accept-language", "")
        if connection.scope["type"] == "websocket":
            asked = connection.query_params.get("language", asked)
        language = connection.app.state.services.settings.wording.choose(asked)
        return cls(language, connection.cookies.get("steadychat_zone", "UTC")[:64])

    @property
    def zone(self) -> tzinfo:
        try:
            return ZoneInfo(self.zone_name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return UTC
