"""Why a message was not delivered."""

from dataclasses import dataclass
from typing import Literal

ANSWER_SECONDS = 50  # Apprise's own 4 would take a slow service's success for a failure


@dataclass(frozen=True)
class Failure:
    why: str  # in our own words, because a library's may quote the URL
    kind: Literal["unavailable", "refused", "unanswered"]
    reached: frozenset[int] = frozenset()  # digests of the recipients who have the message all the same
