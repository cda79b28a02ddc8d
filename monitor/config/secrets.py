"""What the config reads from the environment, and keeping that out of all that is stored or shown."""

import html
import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from monitor import toml_files
from monitor.errors import UsageError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-][\w+=/-]{15,}")
# A long run that is no plain word, or a UUID.
_KEY_IN_A_PATH = re.compile(r"(?<![^\W_])(?![A-Z]?[a-z]+(?![^\W_]))[A-Za-z0-9]{16,}|\b\w{8}(?:-\w{4}){3}-\w{12}\b")
_UP_TO_THE_PATH = re.compile(r"(?:https?://|\$\{\w+\})[^/?#]*/[^?#]*")
_NO_WORD = re.compile(r"(?=.*[^\W\d])(?=.*[\d@!#$%&*+=?^_~]).{8,}")
_SECRET_PARAMETER = re.compile("key|token|secret|pass|auth|sig|(?<![a-z])pin", re.I)
_LEAD = re.compile(r"[\w.-]+[=:]$")
_SENT_TO_A_SITE = re.compile(r"(?:sites|defaults)\..*(?:\b(?:url|goto|proxy|text)|\b(?:headers|form)\..+)")
_SHORTEST = 6


def secrets_path(config: Path) -> Path:
    """Of those that were typed into the dashboard."""
    return config.absolute().parent / ".recordmon" / "secrets.toml"


def stored_secrets(config: Path) -> dict[str, str]:
    path = secrets_path(config)
    stored = toml_files.parse(toml_files.read_text(path), path) if path.exists() else {}
    return {name: str(value) for name, value in stored.items()}


class Secrets:
    def __init__(
        self, place: object, required: Callable[[str], bool] = lambda key: True, stored: Mapping[str, str] | None = None
    ) -> None:
        """The stored ones stand in for variables that the environment lacks."""
        self._place, self._required, self._stored = place, required, stored or {}
        self._names: dict[str, str] = {}  # of the variable that each secret came from
        self._typed: set[str] = set()  # a site may say these back in its text
        self._in_paths: set[str] = set()  # relative links inherit these
        self._short: dict[str, str] = {}  # each with what leads up to it, and the same with its variable

    def __bool__(self) -> bool:
        return bool(self._names or self._short)

    def expanded(self, value: Any, key: str = "") -> Any:
        """With each ${NAME} read from the environment."""
        if isinstance(value, dict):
            if key.endswith(".steps") and _VARIABLE.search(str(value.get("text"))):
                value = value | {"secret": True}
            return {name: self.expanded(inner, f"{key}.{name}".lstrip(".")) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.expanded(inner, key) for inner in value]
        return _VARIABLE.sub(lambda match: self._read(match, key), value) if isinstance(value, str) else value

    def hide(self, text: str) -> str:
        for secret, name in self._names.items():
            if max(re.findall("[A-Za-z0-9]*", secret), key=len) in text:
                text = _spellings(secret, secret in self._typed, secret in self._in_paths).sub(f"${{{name}}}", text)
        for secret, hidden in self._short.items():
            text = re.sub(rf"(?<![\w-]){_spellings(secret, True, False).pattern}(?![\w-])", hidden, text)
        return text

    def masked(self, setting: str) -> str:
        """A value from the config, as it is whatever its secrets are."""
        for secret, name in self._names.items():
            setting = setting.replace(secret, f"${{{name}}}")
        for secret, hidden in self._short.items():
            setting = setting.replace(secret, hidden)
        return setting

    def reveal(self, url: str, home: str) -> str:
        """A link as its site wrote it. Only the site's own host gets anything back, and only what its address has."""
        if "${" in url and urlsplit(url).hostname == urlsplit(home).hostname:
            for secret, name in self._names.items():
                if secret in home:
                    url = url.replace(f"${{{name}}}", secret)
            for secret, hidden in self._short.items():
                if secret in home:
                    url = url.replace(hidden, secret)
        return url

    def _read(self, match: re.Match[str], key: str) -> str:
        if value := os.environ.get(match[1]) or self._stored.get(match[1]):
            if _SENT_TO_A_SITE.fullmatch(key) and len(value) >= _SHORTEST:
                parts = _secret_parts(value)
                self._names.update(dict.fromkeys(parts, match[1]))
                if "://" in value or _UP_TO_THE_PATH.fullmatch(match.string, endpos=match.start()):
                    self._in_paths.update(part for part in parts if part == value or part in urlsplit(value).path)
                self._typed.update([value] if key.endswith(".text") and _NO_WORD.fullmatch(value) else [])
            elif _SENT_TO_A_SITE.fullmatch(key):
                self._note_short(value, match, key)
            return value
        if self._required(key):
            raise UsageError(f"{self._place}: {key}: the environment variable {match[1]} is not set")
        return f"https://{match[0]}" if key.endswith((".url", ".goto")) and not match.start() else match[0]

    def _note_short(self, value: str, match: re.Match[str], key: str) -> None:
        """A few characters may be anything elsewhere, so they are known only after their own parameter or user."""
        before = match.string[: match.start()] or f"{key.rpartition('.')[2]}="
        if (lead := _LEAD.search(before)) and _SECRET_PARAMETER.search(lead[0] + match[1]):
            self._short[lead[0] + value] = lead[0] + match[0]


@cache
def _spellings(secret: str, everywhere: bool, is_in_a_path: bool) -> re.Pattern[str]:
    """Addresses, forms and pages each escape other characters."""

    def either_way(character: str) -> str:
        escaped = "".join(f"%{byte:02x}" for byte in character.encode())
        ways = {character, html.escape(character), "+" if character == " " else character}
        return f"(?:(?i:{escaped})|{'|'.join(map(re.escape, sorted(ways, key=len, reverse=True)))})"

    spelled = re.sub("[^A-Za-z0-9]", lambda found: either_way(found[0]), secret)
    # Anything but a token may also be an ordinary word, or a part of every link.
    placed = rf'(?<==){spelled}(?![\w-])|(?<=:){spelled}(?=@)|(?<=value="){spelled}(?=")'
    if is_in_a_path:
        placed += rf"|(?<=/)(?<!</)(?<!//){spelled}(?![\w-])"
    everywhere = everywhere or (is_in_a_path and bool(_KEY_IN_A_PATH.search(secret)))
    return re.compile(spelled if everywhere or _TOKEN.fullmatch(secret) else placed)


def _secret_parts(value: str) -> list[str]:
    if "://" not in value:
        return [value]
    parts = urlsplit(value)
    named = [each for name, each in parse_qsl(parts.query) if _SECRET_PARAMETER.search(name) or _TOKEN.fullmatch(each)]
    in_path = [each for each in parts.path.split("/") if _KEY_IN_A_PATH.search(each)]
    return [each for each in (parts.password, *named, *in_path) if each and each not in ("{keyword}", "{page}")]
