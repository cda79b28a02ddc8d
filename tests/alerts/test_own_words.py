"""Templates, webhooks, pictures, patterns, quiet hours and dates."""

import base64
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from pages import ROW, books, classic, each, page
from receivers import checks

JAVA = books("java")
CHEAPER = [JAVA[0] | {"price": 1.5}, *JAVA[1:]]


def test_a_template(space, hook):
    body = "{% for c in changes %}{{ c.title }}: {{ c.fields.price.before_text }} is now {{ c.record.price }} {{ c.url }}{% endfor %}"
    space.configure(f'{hook.target()}title = "{{{{ site }}}} has\\n{{{{ changes | length }}}}"\nbody = "{body}"')
    named = {"title": "Java *for* @all {{ 7*7 }}"}
    checks(space, [JAVA[0] | named, *JAVA[1:]], [CHEAPER[0] | named, *JAVA[1:]])
    text = (
        f"Java ∗for∗ @\u200ball {{{{ 7∗7 }}}}: ${JAVA[0]['price']:.2f} is now 1.5 {space.site.url}/book/{JAVA[0]['id']}"
    )
    assert (hook[0]["title"], hook[0]["message"]) == ("shop has 1", text)


@pytest.mark.parametrize(
    "body", ["{{ site.__class__.__mro__ }}", "{{ 1 / 0 }}", "{% include 'config.toml' %}", "{{ nothing }}"]
)
def test_a_template_that_fails_does_not_cost_the_alert(space, hook, body):
    space.configure(f'{hook.target()}body = "{body}"')
    checks(space, JAVA, CHEAPER)
    assert hook[0]["message"].startswith(f"Changed: {JAVA[0]['title']}")


@pytest.mark.parametrize(
    ("setting", "why"),
    [('body = "{% if %}"', "line 1 of the template"), ('quiet = "at night"', "span of hours")],
)
def test_mistakes(space, hook, setting, why):
    space.configure(hook.target() + setting)
    assert why in space.call("run").err


def test_a_webhook(space, hook):
    space.configure(f'[alerts.program]\nurl = "{space.site.url}/hook"')
    space.site.routes["/hook"] = (503, "", {})
    checks(space, JAVA, CHEAPER)
    space.site.routes["/hook"] = hook.receive
    space.run()
    ((alert,),) = (message["alerts"] for message in hook)
    (change,) = alert["changes"]
    assert (alert["site"], change["kind"], change["record"]["price"]) == ("shop", "changed", 1.5)
    assert (
        change["fields"]["price"].items() >= {"before": JAVA[0]["price"], "after": 1.5, "after_text": "$1.50"}.items()
    )


@pytest.mark.parametrize("is_turned_round", [False, True])
def test_a_picture_goes_to_people_and_not_to_programs_unless_the_target_says(space, hook, mailbox, is_turned_round):
    settings = ("\npictures = true", "\npictures = false") if is_turned_round else ("", "")
    space.configure(hook.target() + settings[0] + mailbox.target + settings[1])
    space.wrapper.write_text(space.wrapper.read_text() + 'image = { xpath = ".//img/@src", type = "url" }')
    space.site.routes[f"/{JAVA[0]['id']}.png"] = (200, b"\x89PNG cover", {"Content-Type": "image/png"})
    row = ROW.replace("<h2>", '<img src="/{id}.png"><h2>')
    checks(space, *(page(f"<ul>{each(row, stock)}</ul>") for stock in (JAVA, CHEAPER)))
    posted = [base64.b64decode(each["base64"]) for each in hook[0]["attachments"]]
    mailed = [part.get_payload(decode=True) for part in mailbox[0].walk() if part.get_content_maintype() == "image"]
    assert (posted, mailed) == (([b"\x89PNG cover"], []) if is_turned_round else ([], [b"\x89PNG cover"]))


def test_a_pattern(space, hook):
    def titled(*titles):
        return JAVA + [book | {"title": title} for book, title in zip(books("more"), titles)]

    space.configure("alert_when = [{ field = 'title', matches = 'java \\d+$' }]" + hook.target())
    checks(space, JAVA, titled("Core Java 21", "Java 21 for All"))
    assert hook.titles() == ["shop: 1 new"]
    space.configure("alert_when = [{ matches = '(a|aa)+$' }]" + hook.target())
    space.site.answer(classic(titled("Core Java 21", "Java 21 for All", f"Java {'a' * 60}!")))
    assert "takes too long" in space.run()["message"]
    space.configure(hook.target())
    assert len(space.run()["changes"]["new"]) == 1


def test_quiet_hours(space, hook):
    space.configure(hook.target() + 'quiet = "22:00-07:00"\ntimezone = "Asia/Tokyo"')
    with time_machine.travel(datetime(2027, 3, 1, 14, 0, tzinfo=UTC)) as traveller:
        checks(space, JAVA, CHEAPER)
        traveller.shift(timedelta(hours=7, minutes=50))
        checks(space, CHEAPER + books("rust", 1))
        assert hook == []
        traveller.shift(timedelta(minutes=11))
        space.run()
    assert hook.titles() == ["shop: 1 new, 1 changed"]


def test_dates_move_on_without_a_new_baseline(space, hook):
    more = 'timezone = "Asia/Tokyo"\nform = { until = "{today+1w}" }' + hook.target()
    space.configure(more, path="/search?q={keyword}&since={yesterday:%d %b %Y}")
    with time_machine.travel(datetime(2027, 2, 28, 16, 0, tzinfo=UTC)) as traveller:
        checks(space, JAVA[:6])
        traveller.shift(timedelta(days=1))
        checks(space, JAVA[3:], JAVA[3:], JAVA[3:])
    asked = [(each.query["since"], each.query["until"]) for each in space.site.requests if each.path == "/search"]
    assert asked[:2] == [("28 Feb 2027", "2027-03-08"), ("01 Mar 2027", "2027-03-09")]
    assert hook.titles() == ["shop: 2 new"]
