"""The errors that are shown to a person as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class RecordmonError(Exception):
    """A command could not do its job."""

    exit_code = 1


class UsageError(RecordmonError):
    """The call, the config or a wrapper file is wrong."""

    exit_code = 2


class PageError(RecordmonError):
    """A page could not be fetched, or is past a limit."""


class Blocked(PageError):
    """The site does not let us in."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """The end of a message, or nothing when no choice is close."""
    close = get_close_matches(str(word).lower(), list(choices), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""
