"""The one lexicon. Its words are hints: callers weigh them, and it never sees the keyword that was searched for."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_UNSPACED = ("ar", "fa", "he", "hi", "ja", "ko", "th", "zh", "pattern")
_LETTER = r"[^\W\d_]"
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = " .:!*·•|()[]【】"
_STAND_IN = "xxx"


@dataclass(frozen=True)
class Lexicon:
    keywords: str = ""  # one a line
    language: str = ""  # the page's

    def says(self, meaning: str, text: str) -> str:
        """The words in the text that have this meaning, if any do."""
        text = _lower(text)
        for keyword in _lower(self.keywords).splitlines():
            if keyword and keyword in text:
                text = re.sub(_as_words(keyword), _STAND_IN, text)
        return _search(meaning, text)

    def is_label(self, meaning: str, text: str) -> bool:
        """Whether the whole text has this meaning. One of the keyword's words is a highlight, and no label."""
        label = _lower(text).strip(_PUNCTUATION)
        local = f"{meaning}_in_{self.language[:2].lower()}"
        if not (_is_whole(meaning, label) or (local in _tables() and _is_whole(local, label))):
            return False
        return not re.search(_as_words(label), _lower(self.keywords))

    def telling_words(self, label: str) -> list[str]:
        """Those of a control's label that say what it is for."""
        words = re.findall(r"\w+", _lower(label)) or label.split()
        return [word for word in words if not _is_whole("filler", word) or _is_whole("search", word)]

    def has_purpose(self, meaning: str, label: str) -> bool:
        """All of a control's label says so, which "Delete search" does not."""
        words = self.telling_words(label)
        if len(words) > 1:
            words = [word for word in words if not _is_whole("filler", word)]
        return bool(words) and (all(_is_whole(meaning, word) for word in words) or _is_whole(meaning, " ".join(words)))


LEXICON = Lexicon()  # for texts that cannot repeat a keyword


@lru_cache(maxsize=32768)
def is_marked(meaning: str, names: str) -> bool:
    """Whether classes, ids or the like have a word of this meaning."""
    if not names:
        return False
    pattern = _markup_pattern(meaning)
    return bool(pattern.search(names.lower()) or pattern.search(_CAMEL_CASE.sub("-", names).lower()))


def _as_words(text: str) -> str:
    return rf"(?<![a-z]){re.escape(text)}(?![a-z])"


def _lower(text: str) -> str:
    return text.lower().replace("\u0307", "")  # which is left over from a Turkish İ


def expression_for(meaning: str) -> str:
    return _text_pattern(meaning).pattern


def listed(name: str) -> Any:
    return _tables()["lists"][name]


@lru_cache(maxsize=65536)
def _search(meaning: str, text: str) -> str:
    found = _text_pattern(meaning).search(text)
    return found[0] if found else ""


@lru_cache(maxsize=16384)
def _is_whole(meaning: str, text: str) -> bool:
    return bool(_text_pattern(meaning).fullmatch(text))


@cache
def _text_pattern(meaning: str) -> re.Pattern[str]:
    entries = {language: words for language, words in _tables()[meaning].items() if language != "markup"}
    spaced = "|".join(words for language, words in entries.items() if language not in _UNSPACED)
    unspaced = [words for language, words in entries.items() if language in _UNSPACED]
    return re.compile("|".join([f"(?<!{_LETTER})(?:{spaced})(?!{_LETTER})", *unspaced]))


@cache
def _markup_pattern(meaning: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])(?:{_tables()[meaning]['markup']})(?![a-z])")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
