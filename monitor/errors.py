"""The errors that are shown to a person as a message, without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class RecordmonError(Exception):
    """A command could not do its job."""

    exit_code = 1


class UsageError(RecordmonError):
    """The call, the config or a wrapper file is wrong."""

    exit_code = 2


class PageError(RecordmonError):
    """A page could not be fetched, or is past a limit."""


class Unreachable(PageError):
    """The host did not answer, or not in time."""


class EndlessRedirects(PageError):
    """The address redirects in a circle."""


class NotForTheBrowser(PageError):
    """The address gives JSON, a feed or a file, which plain HTTP reads."""


class Blocked(PageError):
    """The site does not let us in."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """The end of a message, or nothing when no choice is close."""
    close = get_close_matches(str(word).lower(), list(choices), n=1)
    return f"; did you mean {close[0]!r}?" if close else ""


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{error.name} is not installed; in recordmon's folder, run: pip install '.[{name}]'"
        ) from None
