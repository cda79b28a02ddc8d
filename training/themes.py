"""Changes of theme in the recordings. Each theme's wrapper is discovered, and checked by the software's database."""

from functools import cache

from monitor.extract.shapes import letters_of
from monitor.extract.wrapper import Wrapper
from monitor.fields.date import Date
from monitor.interpret.features.likeness import likeness
from monitor.pages.dom import text_of
from monitor.verify.drafting import Circumstances, discovered
from training.recordings import theme_changes
from training.redesigns import Redesign
from training.samples import Sample

_MAIN = ("title", "url", "price")


class _Theme:
    def __init__(self, recording):
        self.recording = recording
        self._results = list(map(recording.results, recording.keywords))
        self.wrapper = discovered(Circumstances(""), [each.page() for each in self._results]).wrapper
        sample = self.sample(0, self.wrapper)
        self._rows = {record: row for record, row in sample.rows(sample.page()).items() if "title" in row}

    @property
    def is_true(self):
        links = {row["url"] for row in self._results[0].texts()}
        return bool(links) and links == set(self.values("url").values())

    def sample(self, place, wrapper):
        results = self._results[place]
        return Sample(results.site, results.name, results.html, keyword=results.keyword, wrapper=wrapper)

    def values(self, name):
        return {row["title"].text: row[name].text for row in self._rows.values() if name in row}

    def successors(self, old):
        """Return for each of another theme's fields the one with its values, or None if they are not shown."""
        found = {}
        fields = self.wrapper.fields
        shown = {row["title"].text: letters_of(text_of(record)) for record, row in self._rows.items()}
        for name, field in old.wrapper.fields.items():
            was = {title: text for title, text in old.values(name).items() if title in shown}
            others = (each for each, new in fields.items() if new.type == field.type and each not in _MAIN)
            alike = [each for each in others if _agree(was, self.values(each))]
            if field.item or not was:
                continue
            if name in _MAIN or alike:
                found[name] = fields.get(name if name in (*_MAIN, *alike) else alike[0])
            elif not field.is_a(Date) and not any(letters_of(text)[:20] in shown[t] for t, text in was.items()):
                found[name] = None
        return found

    def item_pages(self, place):
        links = [row["url"] for row in self._results[place].texts()[:4]]
        return {link: html for link in links if (html := self.recording.html_at(link))}


def of_recordings(pages):
    """Yield the changes. Every second one has another keyword than before."""
    theme_of = cache(_Theme)
    for number, pair in enumerate(theme_changes(pages)):
        old, new = map(theme_of, pair)
        if old.is_true and new.is_true:
            successors = new.successors(old)
            before = Wrapper(record=old.wrapper.record, fields={name: old.wrapper.fields[name] for name in successors})
            after = Wrapper(record=new.wrapper.record, fields={name: each for name, each in successors.items() if each})
            place = number % 2
            beside = [new.sample(2, after)] * (number % 3 == 0)
            probes = new.recording.blank(), new.item_pages(place)
            yield Redesign("theme", [old.sample(0, before)], new.sample(place, after), beside, *probes)


def _agree(was, now):
    return sum(likeness(text, now.get(title, "")) > 0.75 for title, text in was.items()) > 0.7 * len(was)
