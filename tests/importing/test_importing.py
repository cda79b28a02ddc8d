"""`recordmon import`. Each sample was written by the program and version that it is named for."""

import json
import zipfile
from pathlib import Path

import pytest
from pages import books, cards, classic, page

from monitor.config import load_config

SAMPLES = Path(__file__).parent / "samples"
JAVA = books("java")
CHEAPER = [JAVA[0] | {"price": 1.5}, *JAVA[1:]]


def unpacked(space):
    with zipfile.ZipFile(SAMPLES / "changedetection-0.60.10.zip") as backup:
        backup.extractall(space.folder / "datastore")
    return space.folder / "datastore"


def files_of(space):
    return {path: path.read_bytes() for path in space.folder.rglob("*.toml")}


@pytest.mark.parametrize("name", ["changedetection-0.60.10.zip", "changedetection-0.45.26.json", None])
def test_changedetection(space, name):
    source, before = SAMPLES / name if name else unpacked(space), files_of(space)
    assert "Would add 4 of 4" in space.call("import", source, "--dry-run").out
    assert files_of(space) == before
    assert "without: ignore_text" in space.call("import", source).out
    settings = load_config(space.config).settings
    java, terms, api = (settings.sites[each] for each in ("java-books", "shop-example-terms", "größe-preis"))
    assert (java.every, java.fetcher, java.headers["Authorization"]) == (5400, "http", "Bearer s3cret-token-123")
    assert (terms.every, terms.fetcher, api.paused) == (6 * 3600, "browser", True)
    assert {each.url: set(each.sites) for each in settings.alerts.values()} == {
        "json://127.0.0.1:9/own": {"java-books"},
        "json://127.0.0.1:9/all": {"shop-example-terms", "größe-preis"},
    }
    assert "s3cret" not in space.config.read_text() and "json://" not in space.config.read_text()
    after = files_of(space)
    assert "Added 0 of 4" in space.call("import", source).out
    assert files_of(space) == after


@pytest.mark.parametrize("name", ["urlwatch-2.29.yaml", "webchanges-3.37.yaml"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_job_files(space, name, encoding):
    (space.folder / "jobs.yaml").write_text(f"---\n{(SAMPLES / name).read_text()}---\n", encoding, newline="\r\n")
    (space.folder / "config.yaml").write_text(
        "report:\n  telegram: {enabled: true, bot_token: '123456789:abcdefg_hijklmnop', chat_id: 42}\n  shell: {enabled: true, command: touch ran}"
    )
    out = space.call("import", "jobs.yaml").out
    assert "Local: it is a command" in out and "the reporter shell" in out
    settings = load_config(space.config).settings
    assert settings.sites["java-books"].url == "https://shop.example/search?q=java"
    assert (settings.sites["shop-example-terms"].fetcher, list(settings.alerts)) == ("browser", ["tgram"])
    assert not (space.folder / "ran").exists()


def test_a_list_gives_records_and_anything_else_a_text(space, site):
    def show(stock, fee, state="Open"):
        rows = classic(stock).replace("</h2>", "</h2><u>Open</u>").replace("Open", state, 1)
        stock = [book | {"shelf": state if book is stock[0] else "Open"} for book in stock]
        terms = page(
            f'<div id="terms"><p>The fee is {fee}.</p><p>Ask us.</p><i class="stamp">{len(site.requests)}</i></div>'
        )
        site.routes |= {"/list": rows, "/terms": terms, "/api": json.dumps({"fee": fee, "results": stock})}

    jobs = {
        "rows": ("/list", {"css": "li.result"}),
        "box": ("/list", {"element-by-id": "content"}),
        "whole": ("/list", "html2text"),
        "items": ("/api", {"jq": ".results[]"}),
        "value": ("/api", {"jq": ".fee"}),
        "terms": ("/terms", {"css": {"selector": "#terms", "exclude": ".stamp"}}),
    }
    documents = (
        f"name: {name}\nurl: {site.url}{path}\nfilter: [{json.dumps(each)}]\n" for name, (path, each) in jobs.items()
    )
    (space.folder / "urls.yaml").write_text("---\n".join(documents))
    space.config.write_text("[defaults]\ndelay = 0\n")
    assert (space.call("import", ".").code, site.requests) == (0, [])
    show(JAVA, 20)
    first = {line["site"]: line["records"] for line in space.run_all()}
    assert [len(first[name]) for name in jobs] == [8, 8, 8, 8, 1, 1]
    assert (first["value"][0]["text"], first["terms"][0]["text"]) == ("20", "The fee is 20.\nAsk us.")
    show(CHEAPER, 25)
    assert [(line["status"], len(line["changes"]["changed"])) for line in space.run_all()] == [("ok", 1)] * 6
    show(CHEAPER, 25, "Reserved")
    assert [line["site"] for line in space.run_all() if line["changes"]["changed"]] == ["box", "items", "rows", "whole"]
    site.routes["/list"] = cards(CHEAPER)
    (line,) = space.run_all("--site", "rows")
    assert (line["status"], line["changes"]["new"], line["records"][0]["price"]) == ("repaired", [], 1.5)


def test_secrets_in_addresses_stay_out_of_the_config(space):
    url = "https://me:hunter22@a.example/?keyword=oak&api_key=abc123def"
    (space.folder / "list.txt").write_text(url)
    space.call("import", "list.txt")
    assert "Added 0 of 1" in space.call("import", "list.txt").out
    assert load_config(space.config).settings.sites["a-example"].url == url
    assert [each in space.config.read_text() for each in ("hunter22", "abc123def", "oak")] == [False, False, True]


def test_a_list_of_addresses(space):
    (space.folder / "list.txt").write_text(
        "\ufeff# mine\r\nhttps://a.example/x?p=1 tag\r\n\r\nhttps://a.example/x?p=${HOME}\r\nlater\r\n"
    )
    assert "later: it is no address" in space.call("import", "list.txt").out
    sites = load_config(space.config).settings.sites
    assert (sites["a-example-x"].url, sites["a-example-x-2"].url) == (
        "https://a.example/x?p=1",
        "https://a.example/x?p=$%7BHOME%7D",
    )


BOMB = "url: x\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("a.yaml", "url: [", "not valid YAML at line 1"),
        ("a.yaml", "url: !!python/object/apply:os.system ['touch ran']", "not valid YAML"),
        ("a.yaml", BOMB, "aliases"),
        ("a.yaml", "url: " + "[" * 3000, "nests too deeply"),
        ("a.json", '{"settings": {', "not valid JSON"),
        ("a.json", '{"name": 1}', "settings: this key is required"),
        ("a.zip", "PK", "damaged"),
        ("a.txt", "Dear all", "no list of addresses"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(space, name, text, why):
    (space.folder / name).write_text(text)
    before, result = files_of(space), space.call("import", name)
    assert (result.code, why in result.err, files_of(space)) == (2, True, before), result.err
