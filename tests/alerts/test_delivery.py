"""Services' limits and refusals, slow and dead recipients, and what a message shows."""

import json
import signal
import threading
import urllib.request

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from conftest import certificate_for_loopback, wait_until
from hypothesis import given
from hypothesis import strategies as st
from pages import books, cards, page
from receivers import Mailbox, checks, free_port

from monitor.alerts import sending
from monitor.alerts.messages import Alert
from monitor.alerts.short_text import NOTICE, Room, short_body
from monitor.report.change_entries import ChangeEntry
from monitor.report.excerpts import differing_parts

JAVA = books("java")
TERMS = "The supplier shall deliver the goods to the depot, and bear the cost of carriage and insurance. " * 12


@given(
    st.lists(st.tuples(st.text(min_size=1, max_size=300), st.integers(0, 3000)), min_size=1, max_size=40),
    st.sampled_from([160, 1024, 2048, 4000]),
    st.booleans(),
)
def test_a_short_text_fits_its_service_and_has_no_half_link(items, size, in_bytes):
    entries = [ChangeEntry("new", "", title, f"http://a.test/{'k' * length}/end", {}, {}) for title, length in items]
    body = short_body([Alert("shop", "changes", changes=entries)], Room(size, in_bytes).beside("shop: 40 new"))
    whole = f"shop: 40 new\r\n{body}"
    assert len(whole.encode() if in_bytes else whole) <= size
    assert body.startswith("New: ")
    assert body.count("http://a.test/") == body.count("/end")


def test_a_limit_in_bytes_is_kept(space, site):
    space.configure(f'[alerts.phone]\nurl = "ntfy://127.0.0.1:{site.server_port}/news?mode=private"')
    site.routes["/"] = "{}"
    shelf = [JAVA[0] | {"id": i, "title": f"java {'花园橡木长椅户外防腐实木' * 4}第{i}号"} for i in range(70)]
    checks(space, shelf[:30], shelf)
    (sent,) = [json.loads(request.body)["message"] for request in site.requests if request.method == "POST"]
    assert 3000 < len(sent.encode()) < 4096


@pytest.mark.parametrize("status", [400, 403, 413])
@pytest.mark.parametrize(("poison", "first"), [("/book/", f"New: {JAVA[6]['title']}"), (JAVA[6]["title"], NOTICE)])
def test_a_refused_message_goes_in_a_plainer_form_and_holds_back_no_other(space, site, hook, status, poison, first):
    space.configure(hook.target())
    site.routes["/hook"] = lambda r: (status, "", {}) if poison in json.loads(r.body)["message"] else hook.receive(r)
    checks(space, JAVA[:6], JAVA[:7], JAVA)
    assert hook[0]["message"] == first
    assert JAVA[7]["title"] in hook[1]["message"]
    assert not space.sql("SELECT * FROM outbox")


def test_a_message_that_gets_no_answer_is_kept_but_not_repeated_by_each_run(space, site, hook, monkeypatch):
    monkeypatch.setattr(sending, "ANSWER_SECONDS", 0.3)
    release = threading.Event()
    space.configure(hook.target())
    site.routes["/hook"] = lambda request: hook.receive(request) and release.wait(30) and "{}"
    checks(space, JAVA[:6], JAVA[:7], JAVA[:7])
    release.set()
    checks(space, JAVA)
    assert hook.titles() == ["shop: 1 new"] * 2
    assert "did not answer in time" in space.call("status").out
    space.sql("UPDATE outbox SET due_at = '2020-01-01'")
    checks(space, JAVA)
    assert hook[2] == hook[0]


def test_a_hanging_target_does_not_keep_the_daemon_from_stopping(space, site, hook, serve):
    release = threading.Event()
    space.configure("alert_when = [{ above = 0 }]" + hook.target())
    site.routes["/hook"] = lambda request: hook.receive(request) and release.wait(60) and "{}"
    daemon = serve()
    wait_until(lambda: hook)
    daemon.send_signal(signal.SIGTERM)
    wait_until(lambda: "Stopping" in daemon.log.read_text())
    daemon.send_signal(signal.SIGTERM)
    assert daemon.wait(20) == 0
    assert len(space.sql("SELECT * FROM outbox")) == 1
    release.set()


def test_a_dead_recipient_costs_the_others_no_repeat_and_itself_no_alert(space, site):
    got = {"alive": [], "dead": []}
    blocked = {"dead"}

    def receive(request):
        message = json.loads(request.body)
        if message["topic"] in blocked:
            return 403, "{}", {}
        got[message["topic"]].append(message["title"])
        return "{}"

    site.routes["/"] = receive
    space.configure(f'[alerts.phones]\nurl = "ntfy://127.0.0.1:{site.server_port}/alive/dead?mode=private"')
    checks(space, JAVA[:5], JAVA[:6], JAVA[:6], JAVA, JAVA)
    assert got == {"alive": ["shop: 1 new", "shop: 2 new"], "dead": []}
    blocked.clear()
    checks(space, JAVA, JAVA)
    assert got == {"alive": ["shop: 1 new", "shop: 2 new"], "dead": ["shop: 3 new"]}


@pytest.mark.parametrize("more", [",gone@example.com", "&cc=gone@example.com"])
def test_a_dead_mail_address_costs_the_others_no_repeat(space, mailbox, more):
    space.configure(mailbox.target.replace("team@example.com", f"team@example.com{more}"))
    checks(space, JAVA[:7], JAVA, JAVA, JAVA)
    assert [mail["Subject"] for mail in mailbox] == ["shop: 1 new"]


def test_mail_by_a_server_that_demands_starttls_and_a_login(space, monkeypatch):
    context, certificate = certificate_for_loopback(space.folder)
    mails = Mailbox()
    server = Controller(
        mails,
        hostname="127.0.0.1",
        port=free_port(),
        tls_context=context,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=tuple(given[-1]) == (b"me", b"p@ss word"), handled=False),
    )
    server.start()
    space.configure('[alerts.mail]\nurl = "${MAIL}"')

    def log_in(password):
        addresses = "from=monitor@example.com&to=team@example.com"
        monkeypatch.setenv("MAIL", f"mailtos://me:{password}@127.0.0.1:{server.port}?{addresses}")

    try:
        log_in("p%40ss%20word")
        checks(space, JAVA[:7], JAVA)
        assert not mails, "the certificate is not trusted yet"
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        log_in("wrong")
        checks(space, JAVA)
        assert "refused the login" in space.call("status").out
        log_in("p%40ss%20word")
        checks(space, JAVA)
    finally:
        server.stop()
    assert [mail["Subject"] for mail in mails] == ["shop: 1 new"]


@pytest.mark.parametrize(
    ("before", "after", "parts"),
    [
        ("£9", "£8", ("£9", "£8")),
        (None, 0, ("", "0")),
        (f"{TERMS}Due 3 May. {TERMS}", f"{TERMS}Due 9 June. {TERMS}", ("Due 3 May.", "Due 9 June.")),
        (f"Lot 1. {TERMS}Due 3 May.", f"Lot 2. {TERMS}Due 9 June.", ("Lot 1.|Due 3 May.", "Lot 2.|Due 9 June.")),
        (TERMS, f"{TERMS}Cancelled.", ("insurance.", "Cancelled.")),
        ("条款内容" * 200 + "五月三日" + "条款内容" * 9, "条款内容" * 200 + "六月九日" + "条款内容" * 9, ("五月三日", "六月九日")),
    ],
)  # fmt: skip
def test_a_long_text_shows_where_it_differs(before, after, parts):
    for shown, wanted in zip(differing_parts(before, after, 80), parts):
        assert all(each in shown for each in wanted.split("|"))
        assert len(shown) <= 84


@given(st.text("ab ", max_size=400), st.text("ab ", max_size=400), st.integers(0, 300))
def test_different_texts_never_look_the_same(old, new, lead):
    before, after = (TERMS[:lead] + each + TERMS[:lead] for each in (old, new))
    shown = differing_parts(before, after, 80)
    assert (shown[0] == shown[1]) == (before == after)


def test_an_items_page_is_linked_and_its_long_text_excerpted(space, site, mailbox, hook):
    space.configure(mailbox.target + hook.target())
    space.wrapper.write_text('record = "/html"\n[fields]\ntitle = ".//h1"\nterms = { css = ".terms" }')
    checks(space, *(page(f'<h1>Java</h1><p class="terms">{TERMS}Due {day}.</p>') for day in ("3 May", "9 June")))
    feed = space.call("export", "--format", "atom").out
    for text in (hook[0]["message"], mailbox[0].get_body(["plain"]).get_content()):
        assert all(part in text for part in ("Due ⟦3 May. → 9 June.⟧", f"{site.url}/search?q=java"))
    assert all(part in feed for part in ("Due 3 May.", "Due 9 June.", f"{site.url}/search?q=java"))


def test_a_proposal_links_to_its_review_page_and_reads_well_as_text(space, site, mailbox, hook, serve):
    space.configure('repair = "review"\nevery = "1s"' + mailbox.target + hook.target())
    space.config.write_text(space.config.read_text().replace("[web]", '[web]\ntoken = "sesame-for-the-test"'))
    checks(space, JAVA)
    site.answer(cards(JAVA))
    serve()
    wait_until(lambda: hook and mailbox)
    link = hook[0]["message"].splitlines()[-1]
    request = urllib.request.Request(link, headers={"Authorization": "Bearer sesame-for-the-test"})
    with urllib.request.urlopen(request) as answer:
        assert "Accept" in answer.read().decode()
    text = mailbox[0].get_body(["plain"]).get_content().replace("\r", "")
    assert text.startswith("shop: a repair is waiting for you\n")
    assert f"Review it at {link}\n" in text
    assert f"\nbefore: {JAVA[0]['title']}; {JAVA[1]['title']};" in text
    assert "sesame" not in text
