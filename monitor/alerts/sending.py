"""One message to one target, through Apprise."""

import asyncio
import logging
import re
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from monitor.alerts.messages import Alert, subject
from monitor.alerts.short_text import NOTICE, Room, short_body
from monitor.config import Config
from monitor.digests import digest
from monitor.errors import UsageError
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase

log = logging.getLogger(__name__)
ANSWER_SECONDS = 50  # Apprise's own 4 would take a slow service's success for a failure
_LONGEST_CHAT = 4000
_BRIEF = 500
_NOT_ABOUT_THE_MESSAGE = (401, 404, 405, 407, 408, 410, 429)
_BETWEEN_BLOCKS = re.compile(r"(?<=>)\s+(?=</?(?:p|div|h\d|ul|li)\b)")
_UNANSWERED = re.compile("read timed out|closed: timed out|read operation timed out")
_PARTLY_REFUSED = re.compile(r'recipient (\S+) was refused: (\d).*\nSending email to "(.+)" failed')


@dataclass(frozen=True)
class Failure:
    why: str  # in our own words, because Apprise's may quote the URL
    kind: Literal["unavailable", "refused", "unanswered"]
    reached: frozenset[int]  # digests of the recipients who have the message all the same


def service_for(url: str) -> "Apprise | None":
    from apprise import Apprise, AppriseAsset  # a workspace without alerts does not pay for its import

    logging.getLogger("apprise").propagate = False  # its log lines can hold a URL's secrets
    logging.getLogger("apprise").setLevel(logging.DEBUG)  # only those tell a timeout from a refused connection
    apprise = Apprise(asset=AppriseAsset(service_timeout=0))  # or it would go on sending after it has given up
    return apprise if apprise.add(url) and len(apprise) == 1 else None


def notifier(config: Config, name: str) -> "Apprise":
    if (apprise := service_for(config.settings.alerts[name].url)) is None:
        raise UsageError(f"{config.path}: alerts.{name}.url: Apprise cannot use this URL; it must name one service")
    return apprise


def check_targets(config: Config) -> None:
    for name in config.settings.alerts:
        notifier(config, name)


async def send(
    workspace: Workspace, target: str, alerts: Sequence[Alert], reached: Collection[int] = ()
) -> Failure | None:
    """To the recipients who are not reached yet. A message that is refused is offered again in plainer forms."""
    apprise = notifier(workspace.config, target)
    title = subject(alerts)
    failure = None
    for form, body in _bodies(workspace, apprise[0], title, alerts):
        failure = await _in_own_thread(apprise, title, form, body, set(failure.reached if failure else reached))
        if failure is None or failure.kind != "refused":
            break
    return failure


def _bodies(
    workspace: Workspace, service: "NotifyBase", title: str, alerts: Sequence[Alert]
) -> Iterator[tuple[str, str]]:
    """The fullest first. The last has nothing from any site."""
    size = min(service.body_maxlen, _LONGEST_CHAT)
    room = Room(size, service.maxlen_in_bytes, service.body_max_line_count).beside(title)
    if _is_mail(service):
        html = Reports(workspace).render("alert.html", subject=title, alerts=alerts)
        html = _BETWEEN_BLOCKS.sub("", html)  # or the text part would have a blank line for each
        service.body_maxlen = len(html.encode())
        yield "html", html
    else:
        yield "text", short_body(alerts, room)
    yield "text", short_body(alerts, room.at_most(_BRIEF), titles_only=True)
    yield "text", NOTICE


def _is_mail(service: "NotifyBase") -> bool:
    """Mail prefers HTML and has room for it. Chat services that take a little HTML do not."""
    formats = service.notify_format if isinstance(service.notify_format, tuple) else (service.notify_format,)
    return bool(formats[0] == service.resolve_format("html") == "html" and service.body_maxlen > 30_000)


async def _in_own_thread(apprise: "Apprise", title: str, form: str, body: str, reached: set[int]) -> Failure | None:
    """So that a dead target can neither use up a shared pool nor keep the process from ending."""
    future: Future[Failure | None] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(_notify(apprise, title, form, body, reached))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)


def _notify(apprise: "Apprise", title: str, form: str, body: str, reached: set[int]) -> Failure | None:
    from apprise import OverflowMode

    service: Any = apprise[0]
    service.overflow_mode = OverflowMode.UPSTREAM  # the text is made to fit, and is remembered as one piece
    # SMTP has only the first of these, for every step.
    for setting in ("socket_connect_timeout", "socket_read_timeout")[not _is_mail(service) :]:
        vars(service).setdefault(setting, ANSWER_SECONDS)
    # Apprise skips the recipients who have a message, but by itself remembers them only within one call.
    service.is_delivered = lambda key, per_message=False: _recipient(key) in reached
    service.mark_delivered = lambda key, per_message=False: reached.add(_recipient(key))
    said: list[str] = []

    def hear(entry: Any, _: object) -> None:
        """Its other debug lines repeat the message, and a site's words must not pass for a complaint."""
        if entry.level != "DEBUG" or entry.message.startswith("Socket Exception"):
            said.append(entry.message)

    if apprise.notify(body, title, body_format=form, log_level=logging.DEBUG, log_callback=hear):
        return None
    complaints = "\n".join(said)
    for refused, code, recipient in _PARTLY_REFUSED.findall(complaints):
        if refused != recipient or code == "5":  # the mail has gone to its other addresses
            log.warning("The mail server refused one of a message's addresses.")
            reached.add(_recipient(recipient))
    return _failure(str(service.service_name), complaints.lower(), frozenset(reached))


def _recipient(key: object) -> int:
    return digest(repr(key))


def _failure(service: str, complaints: str, reached: frozenset[int]) -> Failure:
    if _UNANSWERED.search(complaints):
        return Failure(f"{service} did not answer in time", "unanswered", reached)
    if statuses := [int(each) for each in re.findall(r"error=(\d{3})\b", complaints)]:
        is_refused = all(status < 500 and status not in _NOT_ABOUT_THE_MESSAGE for status in statuses)
        return Failure(f"{service} answered HTTP {statuses[0]}", "refused" if is_refused else "unavailable", reached)
    if "connection" in complaints:
        return Failure(f"{service} could not be reached, or refused the login", "unavailable", reached)
    is_passing = re.search(r"\(4\d\d, ", complaints)  # an SMTP code that says "later"
    return Failure(f"{service} did not take the message", "unavailable" if is_passing else "refused", reached)
