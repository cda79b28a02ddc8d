"""Alerts as plain text that fits a chat service."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from monitor.alerts.messages import Alert
from monitor.report.change_entries import ChangeEntry, escaped_link
from monitor.report.excerpts import differing_parts, shortened
from monitor.report.word_changes import changed_places, is_long

NOTICE = "The service refused the full message. See the dashboard, `recordmon status` or `recordmon export changes`."
_MARKUP = 40  # that a service may put around the title, and that "… and 12 more" takes
_LONG = 300
_MOST_PLACES = 10
# Look-alikes of the characters that chat services read as markup.
_INERT = str.maketrans("<>[]*~`|", "‹›⟦⟧∗∼ˋ∣")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Room:
    size: int
    in_bytes: bool = False
    lines: int = 0  # no limit

    def beside(self, title: str) -> "Room":
        """Many services put the title into the body."""
        return replace(self, size=max(self.size - self._size_of(title) - _MARKUP, _MARKUP))

    def at_most(self, size: int) -> "Room":
        return replace(self, size=min(self.size, size))

    def holds(self, text: str) -> bool:
        return self._size_of(text) <= self.size

    def cut(self, text: str) -> str:
        while not self.holds(text):
            text = shortened(text, min(len(text) - 1, self.size))
        return text

    def _size_of(self, text: str) -> int:
        return len(text.encode()) if self.in_bytes else len(text)


def short_body(alerts: Sequence[Alert], room: Room, titles_only: bool = False) -> str:
    """Cut between entries. A link is whole or left out, since half of one leads nowhere."""
    blocks = list(_blocks(alerts, titles_only))
    lines: list[str] = []
    for shown, (text, link) in enumerate(blocks):
        is_linked = link and link not in lines and room.holds(f"{text}\n{link}")
        block = [text, link] if is_linked else [room.cut(text)]
        if shown and not room.holds("\n".join(lines + block)):
            lines.append(f"… and {len(blocks) - shown} more")
            break
        lines += block
    body = "\n".join(lines)
    return body.replace("\n", " ") if 0 < room.lines <= body.count("\n") + 1 else body


def _blocks(alerts: Sequence[Alert], titles_only: bool) -> Iterator[tuple[str, str]]:
    """Each a text and its link."""
    is_of_several = len({alert.site for alert in alerts}) > 1
    for alert in alerts:
        if is_of_several or alert.kind != "changes":
            keywords = inert(", ".join(filter(None, alert.keywords)), 100)
            heading = f"{alert.site}: {alert.state}" + (f" ({keywords})" if keywords else "")
            text = "\n".join(filter(None, [heading, inert(alert.detail, 400), alert.advice]))
            yield (heading, "") if titles_only else (text, alert.link)
        for entry in alert.changes:
            heading = f"{entry.kind.capitalize()}: {inert(entry.title, 120)}"
            text = " · ".join([heading, *_facts(entry)])
            yield (heading, "") if titles_only else (text, escaped_link(entry.url or ""))


def _facts(entry: ChangeEntry) -> list[str]:
    facts = []
    for name, texts in entry.differences.items():
        if is_long(*texts, _LONG):
            places = changed_places(*texts)
            more = [f"and {len(places) - _MOST_PLACES} more places"] * (len(places) > _MOST_PLACES)
            label = [f"{name}:"] * (name != "text")
            facts.append(" ".join([*label, " · ".join([*(inert(str(each)) for each in places[:_MOST_PLACES]), *more])]))
            continue
        old, new = differing_parts(*texts, 80)
        facts.append(f"{name}: {inert(old) or '(none)'} → {inert(new) or '(none)'}")
    return facts or [inert(text) for text in entry.details.values() if len(text) <= 40][:3]


def inert(text: str, most: int = 300) -> str:
    text = _CONTROLS.sub(" ", shortened(text, most))
    return re.sub(r"\b_|_\b", "ˍ", text).translate(_INERT).replace("@", "@\u200b").replace("://", ":\u200b//")
