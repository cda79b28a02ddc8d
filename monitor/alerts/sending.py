"""One message to one target, through Apprise."""

import asyncio
import logging
import mimetypes
import re
import threading
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from monitor import sandbox
from monitor.alerts.failure import ANSWER_SECONDS, Failure
from monitor.alerts.messages import Alert, picture_of, subject
from monitor.alerts.own_words import rendered
from monitor.alerts.short_text import NOTICE, Room, short_body
from monitor.alerts.webhook import post
from monitor.config import Config
from monitor.digests import digest
from monitor.errors import RecordmonError, UsageError
from monitor.report.reports import Reports
from monitor.store.workspace import Workspace
from monitor.verify.inputs import File

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase

log = logging.getLogger(__name__)
_LONGEST_TITLE = 200
_LONGEST_CHAT = 4000
_BRIEF = 500
_NOT_ABOUT_THE_MESSAGE = (401, 404, 405, 407, 408, 410, 429)
_FOR_PROGRAMS = re.compile(r"(?:json|xml|form)s?://", re.I)
_BETWEEN_BLOCKS = re.compile(r"(?<=>)\s+(?=</?(?:p|div|h\d|ul|li)\b)")
_UNANSWERED = re.compile("read timed out|closed: timed out|read operation timed out")
_PARTLY_REFUSED = re.compile(r'recipient (\S+) was refused: (\d).*\nSending email to "(.+)" failed')


@dataclass(frozen=True)
class _Message:
    title: str
    form: str
    body: str
    picture: File | None = None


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


def is_webhook(url: str) -> bool:
    """A web address that is no known service's gets the alerts as JSON."""
    return bool(re.fullmatch(r"https?://[^\s/]+\S*", url)) and service_for(url) is None


def service_name(config: Config, name: str) -> str:
    """It raises if the target's address is of no use."""
    return "webhook" if is_webhook(config.settings.alerts[name].url) else str(notifier(config, name)[0].service_name)


def check_targets(config: Config) -> None:
    for name in config.settings.alerts:
        service_name(config, name)


def takes_pictures(config: Config, name: str) -> bool:
    target = config.settings.alerts[name]
    is_wanted = not _FOR_PROGRAMS.match(target.url) if target.pictures is None else target.pictures
    return is_wanted and not is_webhook(target.url) and bool(notifier(config, name)[0].attachment_support)


async def send(
    workspace: Workspace, target: str, alerts: Sequence[Alert], reached: Collection[int] = ()
) -> Failure | None:
    """To the recipients who are not reached yet. A message that is refused is offered again in plainer forms."""
    if is_webhook(url := workspace.config.settings.alerts[target].url):
        return await post(url, alerts)
    apprise = notifier(workspace.config, target)
    failure = None
    for message in await _messages(workspace, target, apprise[0], alerts):
        failure = await _in_own_thread(apprise, message, set(failure.reached if failure else reached))
        if failure is None or failure.kind != "refused":
            break
    return failure


async def _messages(
    workspace: Workspace, target: str, service: "NotifyBase", alerts: Sequence[Alert]
) -> list[_Message]:
    """The fullest first. The last has nothing from any site."""
    settings, usual = workspace.config.settings.alerts[target], subject(alerts)
    url = picture_of(alerts)
    picture = workspace.pictures.at(url) if url and takes_pictures(workspace.config, target) else None
    news = [each for each in alerts if each.kind == "changes"]
    troubles = [each for each in alerts if each.kind != "changes"]  # which are always told in our words
    own_title = "" if troubles else await _in_own_words(target, settings.title, news, service)
    title = " ".join(own_title.split())[:_LONGEST_TITLE] or usual
    size = min(service.body_maxlen, _LONGEST_CHAT)
    room = Room(size, service.maxlen_in_bytes, service.body_max_line_count).beside(title)
    if own := await _in_own_words(target, settings.body, news, service):
        body = "\n".join(filter(None, [short_body(troubles, room), own]))
        fullest = _Message(title, "text", body if _is_mail(service) else room.cut(body))
    elif _is_mail(service):
        html = Reports(workspace).render("alert.html", subject=title, alerts=alerts)
        fullest = _Message(title, "html", _BETWEEN_BLOCKS.sub("", html))  # or the text part has a blank line for each
    else:
        fullest = _Message(title, "text", short_body(alerts, room))
    if _is_mail(service):
        service.body_maxlen = max(service.body_maxlen, 2 * len(fullest.body.encode()))
    brief = _Message(usual, "text", short_body(alerts, room.at_most(_BRIEF), titles_only=True))
    return [*[replace(fullest, picture=picture)] * bool(picture), fullest, brief, _Message(usual, "text", NOTICE)]


async def _in_own_words(target: str, template: str | None, news: Sequence[Alert], service: "NotifyBase") -> str:
    """A template that fails, or says nothing, does not cost the alert."""
    try:
        return await sandbox.run(rendered, template, news, not _is_mail(service)) if template and news else ""
    except RecordmonError as error:
        log.error("A template of the target %s failed, so the usual words were sent: %s", target, error)
        return ""


def _is_mail(service: "NotifyBase") -> bool:
    """Mail prefers HTML and has room for it. Chat services that take a little HTML do not."""
    formats = service.notify_format if isinstance(service.notify_format, tuple) else (service.notify_format,)
    return bool(formats[0] == service.resolve_format("html") == "html" and service.body_maxlen > 30_000)


async def _in_own_thread(apprise: "Apprise", message: _Message, reached: set[int]) -> Failure | None:
    """So that a dead target can neither use up a shared pool nor keep the process from ending."""
    future: Future[Failure | None] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(_notify(apprise, message, reached))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)


def _notify(apprise: "Apprise", message: _Message, reached: set[int]) -> Failure | None:
    from apprise import OverflowMode
    from apprise.attachment.memory import AttachMemory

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

    attached = None
    if picture := message.picture:
        name = f"picture{mimetypes.guess_extension(picture.type) or ''}"
        attached = AttachMemory(content=picture.body, name=name, mimetype=picture.type)
    if apprise.notify(
        message.body,
        message.title,
        body_format=message.form,
        attach=attached,
        log_level=logging.DEBUG,
        log_callback=hear,
    ):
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
