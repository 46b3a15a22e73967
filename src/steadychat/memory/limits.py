"""What is known of how much a model reads: from its server, and from earlier requests."""

import math
from dataclasses import dataclass

DEFAULT_TOKENS = 8000
MAX_TOKENS = 32_000
"""The most that a prompt holds unless the settings say so, since every token is paid for."""
MIN_SAMPLE_TOKENS = 500
"""In a shorter prompt, the server's own template outweighs the text."""
MAX_CONVERSATIONS = 10_000


@dataclass(slots=True)
class _Correction:
    ratio: float = 1
    """Real tokens for each estimated one."""
    ceiling: float = math.inf
    """In estimated tokens, after a prompt that was too long."""


class Limits:
    """A responder that has one as its `limits` gets prompts that follow it."""

    def __init__(self, reply_tokens: int | None = None) -> None:
        self.context_length: int | None = None
        self.one_slot = False
        """The server answers one request at a time."""
        self._reply_tokens = reply_tokens
        # For each conversation, since tokens depend on the text: prose, digits or emoji.
        self._corrections: dict[str, _Correction] = {}

    async def refresh(self) -> None:
        """Asks the server for its context length, where there is a way to."""

    def allowance(self, session_id: str, setting: int | None) -> tuple[int, float]:
        """The real tokens that a prompt may hold, and how many there are to an estimated one."""
        tokens = setting or DEFAULT_TOKENS
        if length := self.context_length:
            for_reply = min(self._reply_tokens or length // 4, length * 3 // 4)
            tokens = min(setting or MAX_TOKENS, length - for_reply)
        correction = self._corrections.get(session_id, _Correction())
        return round(min(tokens, correction.ceiling * correction.ratio)), correction.ratio

    def note_usage(self, session_id: str, estimated: int, real: int) -> None:
        """The server has read a whole prompt, and counted its tokens."""
        if min(estimated, real) >= MIN_SAMPLE_TOKENS:
            correction = self._correct(session_id, estimated, real)
            if self.context_length:  # With both figures known, the cautious ceiling can go.
                correction.ceiling = math.inf

    def note_overflow(self, session_id: str, estimated: int, real: int, fits: float) -> None:
        """A prompt of at least `real` tokens was too long. The next is `fits` times its size."""
        if estimated >= MIN_SAMPLE_TOKENS:
            self._correct(session_id, estimated, real).ceiling = estimated * fits

    def _correct(self, session_id: str, estimated: int, real: int) -> _Correction:
        correction = self._corrections.pop(session_id, _Correction())
        self._corrections[session_id] = correction
        if len(self._corrections) > MAX_CONVERSATIONS:
            del self._corrections[next(iter(self._corrections))]
        # Coarse and slow to fall, since each change moves the start of the prompt that providers
        # cache. Never below 1, since the next question may be in denser text.
        ratio = max(1, math.ceil(real * 10 / estimated) / 10)
        if not correction.ratio - 0.25 < ratio <= correction.ratio:
            correction.ratio = ratio
        return correction


def limits_of(responder: object) -> Limits | None:
    limits = getattr(responder, "limits", None)
    return limits if isinstance(limits, Limits) else None
