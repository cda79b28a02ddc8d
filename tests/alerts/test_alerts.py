"""Alerts, to a real SMTP server and a real HTTP receiver."""

import re
import threading

from conftest import has_screenshot, wait_until
from pages import books, cards, classic, each, page
from receivers import checks, free_port

JAVA = books("java")


def test_mail_and_webhook(space, site, mailbox, hook):
    space.configure(mailbox.target + hook.target())
    checks(space, JAVA[:6], [JAVA[0] | {"price": 1}, *JAVA[1:]])
    (mail,), (message,) = mailbox, hook
    assert mail["Subject"] == message["title"] == "shop: 2 new, 1 changed"
    link = f"{site.url}/book/{JAVA[7]['id']}"
    assert f'<a href="{link}">' in mail.get_body(["html"]).get_content()
    for text in (mail.get_body(["plain"]).get_content(), message["message"]):
        assert link in text
        assert f"${JAVA[0]['price']:.2f} → $1.00" in text
        assert "\n\n\n" not in text.replace("\r", "")


def test_a_record_that_three_keywords_find_is_announced_once_in_one_message(space, hook):
    space.configure(hook.target(), keywords=["a", "b", "c"])
    cheaper = [JAVA[0] | {"price": 1}, *JAVA[1:]]
    checks(space, JAVA[:7], JAVA, cheaper, cheaper[1:], cheaper[1:])
    assert hook.titles() == ["shop: 1 new", "shop: 1 changed", "shop: 1 removed"]


def test_targets_can_be_limited(space, site, mailbox, hook):
    other = f'[sites.other]\nurl = "{site.url}/none"\n'
    space.configure(
        other + mailbox.target + 'topics = ["maintenance"]\nsites = ["shop"]' + hook.target() + 'topics = ["changes"]'
    )
    checks(space, JAVA[:7], cards(JAVA))
    assert (hook.titles(), [mail["Subject"] for mail in mailbox]) == (["shop: 1 new"], ["shop: wrapper repaired"])
    assert "article.card" in mailbox[0].get_body(["html"]).get_content()


def test_an_incident_alerts_once_then_reminds_at_growing_intervals_then_recovers(space, hook):
    space.configure(hook.target(), keywords=["a", "b"])
    checks(space, JAVA, *[page("<p>Welcome</p>")] * 4)
    assert hook.titles() == ["shop: wrapper broken"]
    assert len(space.reports()) == 1
    for hours, count in (7, 2), (7, 2), (13, 3):
        space.sql(f"UPDATE incidents SET alerted_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-{hours} hours')")
        space.run_all()
        assert len(hook) == count
    checks(space, JAVA, JAVA)
    assert hook.titles()[3:] == ["shop: recovered"]


def test_failures_alert_only_after_several_in_a_row(space, hook):
    space.configure(hook.target())
    down = (502, "", {})
    checks(space, JAVA, down, down, JAVA, down, down)
    assert not hook
    checks(space, *[down] * 10, JAVA)
    assert hook.titles() == ["shop: checks are failing", "shop: recovered"]
    assert not space.reports()


def test_a_proposal_says_how_to_accept_it(space, hook):
    space.configure('repair = "review"' + hook.target())
    checks(space, JAVA, cards(JAVA), cards(JAVA))
    assert hook.titles() == ["shop: a repair is waiting for you"]
    assert "recordmon repair --site shop --accept" in hook[0]["message"]


def test_an_unlikely_proposal_is_not_urged(space, hook):
    space.configure(hook.target())
    links = each('<li><a href="{link}">{title}</a> <i>{author}</i></li>', books("poems", 4))
    checks(space, JAVA, f"<h1>Storage</h1><ul>{links}</ul>")
    (confidence,) = space.column("SELECT confidence FROM repairs WHERE outcome = 'proposed'")
    assert (confidence < 0.3, "waiting" in hook.titles()[0], "--accept" in hook[0]["message"]) == (True, False, False)


def test_a_dead_target_loses_nothing_and_shows_in_status(space, site, hook):
    site.routes["/dead"] = (500, "", {})
    space.configure(hook.target("dead") + hook.target())
    checks(space, JAVA[:6], JAVA[:7], JAVA)
    assert hook.titles() == ["shop: 1 new"] * 2
    assert "2 alert(s) to dead waiting" in (status := space.call("status").out)
    assert "HTTP 500" in status
    site.routes["/dead"] = hook.receive
    checks(space, JAVA, JAVA)
    assert hook.titles()[2:] == ["shop: 2 new"]


def test_the_daemon_retries_after_a_restart_and_a_hanging_target_delays_no_other(space, site, hook, serve):
    release = threading.Event()
    space.configure(hook.target("a-slow") + hook.target())
    site.routes |= {"/a-slow": (500, "", {}), "/hook": (500, "", {})}
    checks(space, JAVA[:7], JAVA)
    assert space.column("SELECT due_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now') FROM outbox") == [1, 1]
    site.routes |= {"/a-slow": lambda request: release.wait(30) and "{}", "/hook": hook.receive}
    space.sql("UPDATE outbox SET due_at = '2020-01-01'")
    serve()
    wait_until(lambda: space.column("SELECT target FROM outbox") == ["a-slow"])
    assert hook.titles() == ["shop: 1 new"]
    release.set()


def test_alerts_of_a_run_that_was_killed_are_sent_by_the_next(space, site, hook):
    space.configure(hook.target())
    site.routes["/hook"] = (500, "", {})
    checks(space, JAVA[:7], JAVA)
    space.sql("UPDATE outbox SET due_at = NULL, attempts = 0, site = 'gone'")
    site.routes["/hook"] = hook.receive
    space.run()
    assert hook.titles() == ["shop: 1 new"]


def test_a_digest_waits_for_its_time(space, hook):
    space.configure(hook.target() + 'digest = "0 0 29 2 *"')
    checks(space, JAVA[:6], JAVA[:7], JAVA)
    assert not hook
    space.sql("UPDATE outbox SET due_at = '2020-01-01'")
    space.run()
    assert hook.titles() == ["shop: 2 new"]


def test_overdue_checks_alert(space, hook):
    from monitor.alerts.incidents import note_overdue
    from monitor.clock import now
    from monitor.config import load_config
    from monitor.store.workspace import Workspace

    space.configure(hook.target())
    space.run()
    space.sql("UPDATE checks SET started_at = '2020-01-01T00:00:00.000Z'")
    assert "overdue" in space.call("status").out
    with Workspace(load_config(space.config)) as workspace:
        for _ in range(2):
            note_overdue(workspace, "shop", "java", now())
    space.run()
    assert hook.titles() == ["shop: checks are overdue; recovered"]


def test_text_from_sites_adds_no_header_markup_or_mention(space, mailbox, hook):
    space.configure(mailbox.target + hook.target())
    title = "Java @everyone <!channel> [win](http://evil.example) <b>x</b>\r\nBcc: evil@example.com"
    checks(space, JAVA[:7], [*JAVA[:7], JAVA[7] | {"title": title, "link": "/a b/@everyone<x>"}])
    assert not any(part in hook[0]["message"] for part in ("@everyone", "<", "](", "http://evil"))
    assert mailbox[0]["Bcc"] is None
    assert "<b>x" not in mailbox[0].get_body(["html"]).get_content()


def test_secrets_reach_no_database_log_or_report_and_screenshots_no_alert(space, site, mailbox, monkeypatch):
    monkeypatch.setenv("SITE_KEY", "sitesecret123")
    monkeypatch.setenv("HOOK", f"json://127.0.0.1:{free_port()}/hooksecret456")
    space.configure(mailbox.target + '[alerts.hook]\nurl = "${HOOK}"', fetcher="browser")
    space.config.write_text(space.config.read_text().replace("?q=", "?key=${SITE_KEY}&q="))
    said = ""
    for layout in (classic, cards):
        site.answer(layout([book | {"link": f"/book/{book['id']}?key=sitesecret123"} for book in JAVA]))
        result = space.call("run")
        said += result.out + result.err
    assert site.requests[0].query["key"] == "sitesecret123"
    stored = b"".join(path.read_bytes() for path in space.folder.rglob("*") if path.is_file())
    assert "secret" not in (said + space.call("status").out + stored.decode(errors="ignore")).replace(
        space.folder.name, ""
    )
    assert has_screenshot(space.reports()[0])
    assert "<img" not in mailbox[0].get_body(["html"]).get_content()


def test_alerts_test(space, site, hook):
    space.configure(hook.target() + hook.target("missing"))
    result = space.call("alerts", "test")
    assert (result.code, hook.titles()) == (1, ["recordmon: test alert"])
    assert "missing: JSON answered HTTP 404" in result.out
    assert space.call("alerts", "test", "hook").code == 0


def test_each_keywords_item_page_is_its_own_record(space, site, hook):
    space.configure("alert_when = [{ below = 20 }]" + hook.target(), keywords=["kettle", "toaster"])
    space.wrapper.write_text('record = "/html"\n[fields]\ntitle = ".//h1"\nprice = { css = "b", type = "price" }')
    site.answer(lambda request: page(f"<h1>{request.keyword}</h1><b>$9.00</b>"))
    space.run_all()
    assert hook.titles() == ["shop: 2 new"]


def test_a_failing_keywords_old_state_hides_no_change(space, site, hook):
    space.configure("failures_before_alert = 9" + hook.target(), keywords=["a", "b"])
    checks(space, JAVA)
    for stock in ([JAVA[0] | {"price": 99}, *JAVA[1:]], JAVA):
        site.answer(lambda request, stock=stock: classic(stock) if request.keyword == "a" else (500, "", {}))
        space.run_all()
    assert hook.titles() == ["shop: 1 changed"] * 2


def test_a_limit_that_is_crossed_during_a_repair_is_announced(space, hook):
    space.configure("alert_when = [{ below = 2 }]" + hook.target())
    checks(space, JAVA, cards([JAVA[0] | {"price": 1}, *JAVA[1:]]))
    assert hook.titles() == ["shop: 1 changed; wrapper repaired"]


def test_a_lost_field_hides_no_later_trouble(space, hook):
    space.configure(hook.target())
    priceless = re.sub(r"\$[\d.]+", "", classic(JAVA))
    checks(space, JAVA, priceless, *[(500, "", {})] * 4, priceless, page(""))
    assert hook.titles() == [
        f"shop: {s}" for s in ("a field is lost", "checks are failing", "a field is lost", "wrapper broken")
    ]
