"""Which record is which, and what is only noise, is learned from the records."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from monitor.changes.diff import Known, Rules, compare
from monitor.changes.identity import Identity
from monitor.changes.noise import Noise
from monitor.extract.records import Record
from monitor.extract.wrapper import Field

TYPES = {"url": "url", "image": "url", "price": "price", "file": "url", "date": "date"}
NAMES = "Anvil Bellows Chisel Drill Easel Funnel Gimlet Hammer".split()


def values_of(row):
    return {name: value[:10] if name == "date" else value for name, value in row.items()}


def told(*lists, hours=1, **rules):
    """The changes after the first list, each as its kind and its fields."""
    fields = {name: Field(xpath=".", type=TYPES.get(name, "text")) for name in lists[0][0]}
    known, noise, changes = [], Noise(), Counter()
    for step, rows in enumerate(lists):
        moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=step * hours)
        records = [Record(values_of(row), {name: text and str(text) for name, text in row.items()}, {}) for row in rows]
        identity = Identity(fields, noise=noise)
        diff = compare(known, identity.once_each(records), Rules(identity, fields, moment, baseline=not known, **rules))
        changes.update(" ".join([change.kind, *change.fields]) for change in diff.changes)
        changes.update("removed" for each in diff.updated if each.misses)
        known = [Known(n, n, record) for n, record in enumerate(identity.once_each(records))]
        noise = diff.noise
    return dict(changes)


def tools(link="/p/{n}", count=8, **columns):
    """A column is a function of the record's place."""
    rows = [{"title": NAMES[n], "price": 10 + n} | {name: f(n) for name, f in columns.items()} for n in range(count)]
    return [row | {"url": "https://a.example" + link.format(n=4000 + n)} if link else row for n, row in enumerate(rows)]


def edited(rows, place, /, **values):
    return [row | values if n == place else row for n, row in enumerate(rows)]


@pytest.mark.parametrize("name", ["ref", "ref_no", "request_id", "sid", "position"])
def test_a_parameter_that_alone_tells_links_apart_is_no_tracker(name):
    before = tools(f"/t?{name}={{n}}")
    assert told(before, edited(before, 2, url=f"https://a.example/t?{name}=9")) == {"new": 1, "removed": 1}


def test_an_edited_title_that_changes_its_link():
    before = edited(tools("/ad/tool/{n}"), 2, url="https://a.example/ad/chisel/4002")
    after = edited(before, 2, title="Chisel, as new", url="https://a.example/ad/chisel-as-new/4002")
    assert told(before, after) == {"changed title": 1}


def test_common_titles_at_new_links_are_new_records():
    after = [row | {"title": row["title"] if n < 3 else f"Other {n}"} for n, row in enumerate(tools("/p/7{n}"))]
    assert told(tools(), after) == {"new": 8, "removed": 8}


def test_rows_without_links_are_known_by_their_reference():
    before = tools("", reference=lambda n: f"K-27-{100 + n}")
    assert told(before, edited(before, 2, reference="K-27-900")) == {"new": 1, "removed": 1}
    assert told(before, edited(before, 2, title="Cold chisel")) == {"changed title": 1}
    assert told(before, [*before, before[3]], before) == {}


def test_a_pinned_copy():
    before = tools(note=lambda n: f"Forged {n}")
    assert told(before, [before[5] | {"note": None}, *before], before) == {}


@pytest.mark.parametrize("address", ["https://a.example/s--{day}x{n}--/{n}.jpg", "https://m{day}.example/{n}.jpg"])
def test_pictures_that_are_signed_or_mirrored(address):
    days = [tools(image=lambda n, day=day: address.format(day=day, n=n)) for day in range(3)]
    assert told(*days) == {}
    assert told(*days, edited(days[2], 1, image=address.format(day=2, n=77))) == {"changed image": 1}


@pytest.mark.parametrize(
    "form",
    ["{}d", "Posted {}d", "Closes in {} days", "for {} timer siden", "{} годин тому", "{} jam yang lalu", "eftir {} x"],
)
def test_ages_and_countdowns(form):
    days = [tools(age=lambda n, day=day: form.format(n + 5 + day)) for day in range(2)]
    one_moves = edited(days[1], 3, age=form.format(10), price=1)
    assert told(*days, one_moves) == {"changed price": 1}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("3d", "4d"),
        ("23 hours ago", "yesterday"),
        ("il y a 6 jours", "la semaine dernière"),
        ("5 mins ago", "40 mins ago"),
        ("A red bike, hardly used, with a rack · hoy", "A red bike, hardly used, with a rack · ayer"),
        ("noch 9 Std", "noch 2 Std"),
        ("right now", "4 sec ago"),
        ("less than a minute ago", "about 1 hour ago"),
        ("a few seconds ago", "half an hour ago"),
        ("à l'instant", "Il y a un quart d'heure"),
        ("Il y a 1 heure et demie", "il y a environ 2 heures"),
        ("vor einer halben Stunde", "vor etwa 3 Stunden"),
    ],
)
def test_one_age_moves_while_the_others_stand(before, after):
    rows = tools(age=lambda n: before)
    assert told(rows, edited(rows, 0, age=after)) == {}


def test_positions_are_noise():
    first = tools(rank=lambda n: f"#{n + 1}")
    assert told(first[1:], [row | {"rank": f"#{n + 2}"} for n, row in enumerate(first)]) == {"new": 1}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("price", 10, 11),
        ("stock", "4 left", "3 left"),
        ("rate", "1.25", "1.31"),
        ("closes", "3 May 2027", "9 May 2027"),
        ("pay", "£120", "£130"),
    ],
)
def test_what_is_news_even_if_it_moves_in_every_record(name, before, after):
    assert told(*(tools(**{name: lambda n, text=text: text}) for text in (before, after))) == {f"changed {name}": 8}


def test_a_field_that_a_person_watches_is_no_counter():
    days = [tools(seats=lambda n, day=day: str(40 + n - 3 * day)) for day in range(2)]
    assert (told(*days), told(*days, named=["seats"])) == ({}, {"changed seats": 8})


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("title", "Volvo 240 Sedan", "Volvo 740 Sedan"),
        ("term", "12 months", "24 months"),
        ("term", "2 years", "1 year"),
        ("term", "2 m x 3 m", "3 m x 4 m"),
    ],
)
def test_what_only_looks_like_a_time(name, before, after):
    rows = edited(tools(term=lambda n: "6 months"), 0, **{name: before})
    assert told(rows, edited(rows, 0, **{name: after})) == {f"changed {name}": 1}


def test_new_selectors_hide_only_what_they_respell():
    before = tools(place=lambda n: f"Town {NAMES[n]}", state=lambda n: "In stock")
    after = tools(place=lambda n: f"Town {NAMES[n]}, UK", state=lambda n: "Available")
    after = edited(edited(edited(after, 0, price=1), 1, place="Elsewhere, UK"), 2, state="Sold out")
    after = edited(after, 3, title="Drill, set of 2")
    changes = told(before, after, reselected=list(before[0]))
    assert changes == {"changed price": 1, "changed place": 1, "changed state": 1, "changed title": 1}


def test_one_title_that_recurs_does_not_make_noise_of_the_id():
    before = [row | {"url": f"{row['url']}&firm={n}"} for n, row in enumerate(tools("/job?id={n}"))]
    after = [
        row | {"url": row["url"].replace("=4", "=5"), "title": row["title"] + "s" * bool(n)}
        for n, row in enumerate(before)
    ]
    assert told(before, after) == {"new": 8, "removed": 8}
    assert told(tools("/job?id={n}", 1), tools("/job?id=9", 1)) == {"new": 1, "removed": 1}


def test_a_models_number_in_a_link_is_no_id():
    before = tools("/p/acme-x-{n}")
    after = edited(before, 2, title="Zenith", url="https://a.example/p/zenith-x-4002")
    assert told(before, after) == {"new": 1, "removed": 1}


def test_a_site_that_moves_its_items_and_their_prices_at_once():
    assert told(tools(), tools("/en/p/{n}", price=lambda n: n + 1)) == {"changed price": 8}


@pytest.mark.parametrize(("name", "changes"), [("bids", {"changed bids": 1}), ("views", {})])
def test_a_number_that_has_stopped_running_is_news_again_unless_it_is_named_as_a_tally(name, changes):
    first, second = (tools(**{name: lambda n, day=day: str(40 + n + day)}) for day in range(2))
    one_by_one = [edited(second, 0, **{name: str(50 + step)}) for step in range(4)]
    assert told(first, second, *one_by_one, hours=12) == {}
    assert told(first, second, second, second, one_by_one[0], hours=12) == changes


@pytest.mark.parametrize("folder", ["files", "media/2027"])
def test_another_file_is_told_though_its_selector_is_new(folder):
    before = tools(file=lambda n: f"https://a.example/files/{NAMES[n]}.pdf")
    after = tools(file=lambda n: f"https://a.example/{folder}/{NAMES[n]}.pdf")
    after = edited(after, 1, file=f"https://a.example/{folder}/Bellows-amended.pdf")
    assert told(before, after, reselected=["file"]) == {"changed file": 1}
    rebuilt = tools(file=lambda n: f"https://a.example/get/{n}x")
    assert told(before, rebuilt, reselected=["file"]) == {}


def posts(**columns):
    rows = tools(**columns)
    return [row | {"url": f"https://a.example/{row['title']}"} for row in rows]


def test_a_new_slug_is_the_same_item_where_its_id_or_its_dated_text_shows_that():
    def text(n):
        return f"All that there is to know about the tool number {n}, and how to look after it."

    renamed = {"title": "Cold chisel", "url": "https://a.example/cold-chisel"}
    for before in (posts(id=str), posts(date=lambda n: "2027-01-01", text=text)):
        assert told(before, edited(before, 2, **renamed)) == {"changed title": 1}
        assert told(before, edited(before, 2, url=renamed["url"])) == {}
    for before in (posts(text=text), posts(date=lambda n: "2027-01-01"), tools("/p/9{n}", date=str, text=text)):
        assert told(before, edited(before, 2, **renamed)) == {"new": 1, "removed": 1}


def test_ids_that_are_made_anew_on_each_load_are_noise():
    assert told(*(posts(id=lambda n, load=load: f"{load}-{NAMES[n]}") for load in "abc")) == {}


@pytest.mark.parametrize("name", ["age", "vek"])
def test_ages_without_a_word_for_ago(name):
    old = ["5 days", "9 days", "3 weeks", "6 weeks", "2 months", "2 years"]
    days = [
        ["0 min.", "7 min.", *old],
        ["61 min.", "68 min.", *old],
        ["2 hours", "2 hours", *old],
        ["2 hours", "26 hours", *old],
    ]
    assert told(*(tools(**{name: ages.__getitem__}) for ages in days)) == {}


def test_a_span_that_is_no_age():
    before = tools(term=["5 days", "3 weeks", "2 months", "2 years"].__getitem__, count=4)
    assert told(before, edited(before, 0, term="3 months")) == {"changed term": 1}


def test_another_time_of_day_is_news_unless_all_have_moved():
    before = tools(date=lambda n: f"2027-03-0{n + 1} 17:00")
    assert told(before, edited(before, 1, date="2027-03-02 12:00")) == {"changed date": 1}
    assert told(before, edited(before, 1, date="2027-03-02 5:00 p.m.")) == {}
    assert told(before, tools(date=lambda n: f"2027-03-0{n + 1} 18:00")) == {}


def test_times_of_day_show_that_a_record_was_not_pushed_out():
    before = tools(date=lambda n: f"2026-12-31 {20 - n}:00")
    assert told(before, before[1:], cut_off=True) == {"removed": 1}
    assert told(before, before[:-1], cut_off=True) == {}


def test_a_short_number_at_the_end_of_a_link_shows_a_renamed_item():
    before = [
        row | {"url": f"https://a.example/t/{row['title']}-{n}/", "title": f"Old {row['title']}"}
        for n, row in enumerate(tools())
    ]
    renamed = edited(before, 2, title="Sold: old chisel", url="https://a.example/t/sold-chisel-2/")
    assert told(before, renamed) == {"changed title": 1}
    assert told(before, edited(renamed, 2, title="Zenith")) == {"new": 1, "removed": 1}


def test_dots_at_the_end_of_a_text_are_no_change():
    before = tools(text=lambda n: f"More is to follow on {NAMES[n]}")
    assert told(before, edited(before, 1, text=f"{before[1]['text']} […]")) == {}
