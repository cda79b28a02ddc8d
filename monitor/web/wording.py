"""Messages for people who work without files and commands."""

import re

from monitor.config.site import Site
from monitor.manage.config_file import FaultyFile
from monitor.toml_files import Invalid

_KEYS = "|".join(key for key in Site.model_fields if "_" in key)
_FOR_OPERATORS = re.compile(rf"`|(?<!\S)--\w|\w = |\[\w+\]|\.toml\b|\b(?:{_KEYS}|[A-Z]+_[A-Z_]+)\b| -m ")
_QUOTED = re.compile("“[^”]*”")
_PARTS = re.compile(r"(?:“[^”]*”|`[^`]*`|[^.;]|[.;](?! ))+[.;]? ?")
_LABELS = {
    "url": "the address",
    "every": "the time between checks",
    "cron": "the time of day",
    "max_pages": "the number of pages",
    "drop_percent": "the percentage",
    "below": "the upper limit",
    "above": "the lower limit",
}
_FAULTY_FILE = "One of the files with the settings has a mistake, which has to be mended first."


def for_people(message: object) -> str:
    """Advice that names a command or a key stands in a clause of its own, and here a button takes its place."""
    if isinstance(message, FaultyFile):
        return _FAULTY_FILE
    if isinstance(message, Invalid):
        key, why = message.faults[0]
        label = _LABELS.get(key.rpartition(".")[2])
        message = f"{label} {why}" if label and why.startswith("should") else why
    text = " ".join(str(message or "").split())
    parts = [part for part in _PARTS.findall(text) if not _FOR_OPERATORS.search(_QUOTED.sub("", part))]
    if not (plain := "".join(parts).strip(" .;")):
        return text and _FAULTY_FILE
    is_a_name = re.match(r"\S*[\d_.-]|\w+ (?:is|has) ", plain) and not plain.startswith(
        ("that", "there", "this", "it ")
    )
    return f"{plain if is_a_name else plain[0].upper() + plain[1:]}."
