"""What a page hands its scripts. A change in that may change what the browser shows, though the markup stays."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from lxml import etree

from monitor.digests import digest
from monitor.pages.page import Page

# A key, a name that is assigned to, or one that is called. It may stand in JSON that is itself in a string.
_NAME = re.compile(r"""(?<![\w$+/-])([A-Za-z_$][\w$-]*+)(?:[\\"']*+\s*+:|\s*+\(|\s++=|=(?![="'\\]*+[\s,;)}]))""")
_HANDED = etree.XPath("//@*[starts-with(name(), 'data-') or starts-with(name(), 'on')]")
_TIMES_TO_BE_NOISE = 2


@dataclass(frozen=True)
class ScriptInputs:
    whole: int = 0  # a digest of all the inline scripts
    in_scripts: dict[str, int] = field(default_factory=dict)  # for each name in them, a digest of its values
    in_markup: dict[str, int] = field(default_factory=dict)  # and for each such attribute
    files: int = 0  # a digest of the addresses of the other scripts
    harmless: dict[str, int] = field(default_factory=dict)  # how often each has changed while the records stayed
    companions: frozenset[str] = frozenset()  # those that have changed along with the records

    def changed_since(self, before: "ScriptInputs") -> set[str]:
        now, then = self.in_scripts | self.in_markup, before.in_scripts | before.in_markup
        return {name for name, _ in now.items() ^ then.items()}

    def is_as(self, before: "ScriptInputs", with_other_records: bool) -> bool:
        """But for tokens, clocks and copies of the records."""
        noise = {name for name, times in before.harmless.items() if times >= _TIMES_TO_BE_NOISE}
        allowed = noise | before.companions if with_other_records else noise
        return self.files == before.files and self.changed_since(before) <= allowed

    def borne_out(self, before: "ScriptInputs", with_other_records: bool) -> "ScriptInputs":
        """Once the browser has shown no other records than the markup has."""
        changed = self.changed_since(before)
        harmless = Counter(before.harmless) + Counter(() if with_other_records else changed)
        companions = before.companions | changed if with_other_records else before.companions
        present = self.in_scripts.keys() | self.in_markup.keys()
        kept = {name: times for name, times in harmless.items() if name in present}
        return replace(self, harmless=kept, companions=companions & present)

    def beside(self, moments_later: "ScriptInputs") -> "ScriptInputs":
        """What differs so soon is noise."""
        return replace(
            self, harmless=self.harmless | dict.fromkeys(self.changed_since(moments_later), _TIMES_TO_BE_NOISE)
        )


def script_inputs(pages: list[Page], before: ScriptInputs) -> ScriptInputs:
    """With what has been learned before."""
    scripts = [script for page in pages for script in page.root.iter("script")]
    code = "\n".join(script.text or "" for script in scripts)
    attributes = [(f"@{value.attrname}:", value) for page in pages for value in _HANDED(page.root)]
    return replace(
        before,
        whole=(whole := digest(code)),
        in_scripts=before.in_scripts if whole == before.whole else _by_name([("", code)]),
        in_markup=_by_name(attributes),
        files=digest(" ".join(script.get("src", "") for script in scripts)),
    )


def _by_name(texts: list[tuple[str, str]]) -> dict[str, int]:
    """Each text comes with what its names are to begin with. A name's value is all that follows it, up to the next."""
    values = defaultdict(list)
    for source, text in texts:
        parts = ["", *_NAME.split(text)]
        for name, value in zip(parts[::2], parts[1::2]):
            values[source + name[:60]].append(value)
    return {name: digest("\n".join(each)) for name, each in values.items()}
