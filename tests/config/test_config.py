from datetime import UTC, datetime
from pathlib import Path

import pytest

from monitor.config import parse_config, schedule

SITE = '[sites.a]\nurl = "https://a.example/?q={keyword}"\nkeywords = ["x"]\n'


def site_of(text):
    return parse_config(text, Path("config.toml")).settings.sites["a"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SITE + 'evrey = "1h"', "config.toml: sites.a.evrey: unknown key; did you mean 'every'?"),
        (SITE + 'fetcher = "htp"', "did you mean 'http'?"),
        ('[defaults]\nevery = "often"\n' + SITE, "config.toml: defaults.every: 'often' is not a duration"),
        (SITE + "every = 60", "sites.a.every: 60 is not a duration"),
        (SITE + 'cron = "0 8 * * * *"', "five fields"),
        (SITE + 'cron = "0 8 * * *"\nevery = "1h"', "every or cron"),
        (SITE + 'timezone = "Europe/Berln"', "did you mean 'Europe/Berlin'?"),
        (SITE + "threshold = 80", "sites.a.threshold: should be less than or equal to 1"),
        (SITE + 'locale = "xx"', "unknown locale"),
        (SITE + 'next_page = "//a["', "sites.a.next_page: '//a[' is not valid XPath"),
        ("[site.a]", "did you mean 'sites'?"),
        ("[sites.a]", "sites.a.url: this key is required"),
        ('[sites.a]\nurl = "file:///etc/passwd"', "starts with http"),
        ('[sites.a]\nurl = "https://a.example/{keyword}"', "needs keywords"),
        ('[sites.a]\nurl = "https://a.example/{keywords}"', "did you mean '{keyword}'?"),
        ('[sites.a]\nurl = "https://a.example/{keyword}"\nkeywords = "x"', "should be a list"),
        ('[sites."../up"]\nurl = "https://a.example"', "a name has up to 64"),
        ("[sites.a]\nurl = “https://a.example”", "straight quotes"),
        (SITE + '[alerts.t]\nurl = "${NOT_SET_ANYWHERE}"', "alerts.t.url: the environment variable NOT_SET_ANYWHERE"),
        (SITE + '[alerts.t]\nurl = "nonsense"', "alerts.t.url: Apprise cannot use"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_names_its_file_key_and_fix(space, text, message):
    space.config.write_text(text)
    result = space.call("run")
    assert result.code == 2
    assert message in result.err
    assert "Traceback" not in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'record = "//li"\n[fields]\na = { xpth = "." }',
            "shop.toml: fields.a.xpth: unknown key; did you mean 'xpath'?",
        ),
        ('record = "//li"\n[fields]\na = { css = "p", type = "prize" }', "did you mean 'price'?"),
        ('record = "//li"\n[fields]\na = ".//p[lower-case(.)]"', "no function lower-case()"),
        ('record = "//li"\n[fields]\na = { css = "p::text" }', "not a usable CSS selector"),
        ('record = "count(//li)"\n[fields]\na = "."', "must select elements"),
        ('record = "//li"', "fields: this key is required"),
    ],
)
def test_a_bad_wrapper_does_not_stop_other_sites(space, site, text, message):
    space.configure(f'[sites.other]\nurl = "{site.url}/search?q=go"')
    space.wrapper.rename(space.wrapper.with_name("other.toml"))
    space.wrapper.write_text(text)
    result = space.call("run")
    assert result.code == 2
    assert message in result.err
    assert [(line["site"], line["status"]) for line in space.run_all()] == [("other", "ok"), ("shop", "failed")]


def test_files_as_windows_saves_them(space):
    for path in (space.config, space.wrapper):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert space.run()["status"] == "ok"


def test_a_sites_schedule_replaces_the_default_one():
    assert site_of('[defaults]\nevery = "5m"\n' + SITE + 'cron = "0 8 * * *"').cron == "0 8 * * *"
    site = site_of('[defaults]\ncron = "0 8 * * *"\n' + SITE + 'every = "1h 30m"')
    assert (site.cron, site.every) == (None, 5400)


def fires(cron, start, count):
    site = site_of(SITE + f'cron = "{cron}"\ntimezone = "Europe/Berlin"')
    moment = datetime.fromisoformat(start).replace(tzinfo=UTC)
    return [f"{(moment := schedule.due_after(site, moment)):%a %d %H:%M}" for _ in range(count)]


def test_cron_is_cron():
    assert fires("0 8 * * 0", "2027-01-01", 1) == ["Sun 03 07:00"]
    assert fires("0 8 5 * 0", "2027-01-01", 2) == ["Sun 03 07:00", "Tue 05 07:00"]  # day or weekday
    assert fires("30 2 * * *", "2027-10-30T12:00", 2) == ["Sun 31 00:30", "Mon 01 01:30"]  # once as summer time ends


def test_jitter_stays_within_its_bound():
    waits = {schedule.jitter(site_of(SITE + 'jitter = "10s"')).total_seconds() for _ in range(50)}
    assert len(waits) > 1
    assert min(waits) >= 0
    assert max(waits) <= 10


@pytest.mark.parametrize("spelled", ["hunter*two~!x é", "hunter*two%7E%21x+%C3%A9", "hunter%2atwo~%21x%20%c3%a9"])
def test_a_secret_is_hidden_however_it_is_escaped(tmp_path, monkeypatch, spelled):
    monkeypatch.setenv("KEY", "hunter*two~!x é")
    config = parse_config('[sites.a]\nurl = "https://a.example"\nform.key = "${KEY}"', tmp_path / "config.toml")
    assert config.secrets.hide(f"/?key={spelled}&b=1") == "/?key=${KEY}&b=1"


def test_a_short_secret_is_hidden_in_its_own_place_only(tmp_path, monkeypatch):
    for name, value in {"CODE": "1234", "PASSWORD": "abc", "PAGE": "1"}.items():
        monkeypatch.setenv(name, value)
    url = "https://me:${PASSWORD}@a.example/?pin=${CODE}&page=${PAGE}"
    config = parse_config(f'[sites.a]\nurl = "{url}"', tmp_path / "config.toml")
    link = "https://me:abc@a.example/abc?id=1234&pin=1234&page=1&pin=12345"
    hidden = "https://me:${PASSWORD}@a.example/abc?id=1234&pin=${CODE}&page=1&pin=12345"
    assert config.secrets.hide(link) == hidden
    assert config.secrets.reveal(hidden, config.settings.sites["a"].url) == link
