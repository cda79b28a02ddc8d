"""Search forms and logins in Chromium, and the repair of their controls."""

import shutil
import stat

import pytest
from conftest import has_screenshot
from pages import books, classic, expected, page

JAVA = books("java")
STEPS = """steps = [
  { click = "//button[@id='accept']", optional = true },
  { fill = "//input[@id='term']", text = "{keyword}" },
  { click = { css = "button.go" } },
]"""
NEWSLETTER = (
    '<form action="/subscribe" method="post"><input name="email" placeholder="Your email"><button>Go</button></form>'
)
FORM = '<form action="/search" method="post"><input id="term" name="q" placeholder="Title"><button class="go">Search</button></form>'
REDESIGNED = """<div role="search"><form action="/search" method="post"><span><input class="x1" name="q" type="search"
placeholder="Find a book"></span><input type="submit" class="x2" value="Find"></form></div>"""
BANNER = """<div style="position: fixed; inset: 0; background: white">We use cookies.
<button id="accept" onclick="this.parentNode.remove()">Accept</button></div>"""


@pytest.fixture
def form(space, site):
    site.routes |= {"/": page(NEWSLETTER + FORM), "/subscribe": "Thanks"}
    space.configure(STEPS, fetcher="browser", path="/")
    return space


def test_a_post_form_behind_a_banner_with_awkward_keywords(form, site):
    keywords = ["c++ & c#/é", "東京 книга"]
    site.routes["/"] = page(BANNER + FORM)
    form.configure(STEPS, keywords, "browser", "/")
    lines = form.run_all()
    assert [line["records"] for line in lines] == [expected(books(keyword), site.url) for keyword in keywords]
    assert {request.method for request in site.requests if request.path == "/search"} == {"POST"}


def test_every_kind_of_step_on_a_page_that_starts_with_other_records(form, site):
    script = """<select id="kind"><option>All</option><option value="b">Books</option></select><input id="term">
    <div style="height: 3000px"></div><script>
    onscroll = () => setTimeout(() => (term.hidden = false), 100); term.hidden = true;
    term.onkeydown = async (event) => {
      if (event.key !== "Enter") return;
      await new Promise((resolve) => setTimeout(resolve, 400));
      content.innerHTML = await (await fetch(`/search?q=${term.value}&kind=${kind.value}`)).text();
    }</script>"""
    site.routes["/app"] = classic(books("featured")) + script
    steps = f"""steps = [{{ goto = "{site.url}/app" }}, {{ select = "//select", text = "Books" }}, {{ scroll = 1 }},
    {{ wait_for = "//input" }}, {{ fill = "//input", text = "{{keyword}}" }}, {{ press = "Enter" }}]"""
    form.configure(steps, fetcher="browser", path="/")
    assert form.run()["records"] == expected(JAVA, site.url)
    assert site.requests[-1].query == {"q": "java", "kind": "b"}


@pytest.mark.parametrize("fetcher", ["http", "browser"])
def test_a_form_posted_directly_with_numbered_pages(space, site, fetcher):
    site.answer(lambda request: classic(JAVA[int(request.query["from"]) :][:4] if request.method == "POST" else []))
    space.configure(
        'form = { q = "{keyword}", from = "{page}" }\nfirst_page = 0\npage_step = 4', ["a&b"], fetcher, "/search"
    )
    assert space.run()["records"] == expected(JAVA, site.url)
    assert site.requests[0].keyword == "a&b"


def test_a_failed_step_names_itself_and_leaves_a_screenshot(form, site):
    site.routes["/"] = page(FORM.replace("go", "other"))
    line = form.run()
    assert (line["status"], line["records"]) == ("failed", [])
    assert "Step 3 (click button.go) failed" in line["message"]
    assert has_screenshot(form.reports("failed")[0])


def test_redesigned_controls_are_repaired_logged_and_can_be_rolled_back(form, site):
    form.configure(STEPS, ["java", "rust"], "browser", "/")
    form.run_all()
    site.routes["/"] = page(NEWSLETTER + REDESIGNED)
    assert sorted(line["status"] for line in form.run_all()) == ["ok", "repaired"]
    assert """"//input[@id='term']" = "//input[@name='q']\"""" in form.wrapper.read_text()
    assert form.sql("SELECT outcome, confidence >= threshold AS sure FROM repairs") == [
        {"outcome": "applied", "sure": 1}
    ]
    assert "step 3" in form.reports("repaired")[0].read_text()
    assert form.call("rollback", "--site", "shop").code == 0
    line = form.run_all()[0]
    assert (line["status"], "rolled back before" in line["message"]) == ("broken", True)
    assert "/subscribe" not in site.paths()


def test_a_fresh_clone_repairs_controls_too(form, site):
    form.run()
    for path in form.folder.glob("recordmon.db*"):
        path.unlink()
    shutil.rmtree(form.folder / ".recordmon")
    site.routes["/"] = page(REDESIGNED)
    assert form.run()["status"] == "repaired"


def test_a_button_that_says_something_else_is_only_proposed(form, site):
    form.run()
    site.requests.clear()
    site.routes["/"] = page(NEWSLETTER + FORM.replace('class="go">Search', ">Save search"))
    line = form.run()
    assert (line["status"], site.paths()) == ("broken", ["/"])
    assert "not clearly the same control" in line["message"]
    assert form.call("repair", "--site", "shop", "--accept").code == 0
    assert form.run()["status"] == "ok"


def test_a_selector_that_comes_to_match_another_control_is_not_followed(form, site):
    form.run()
    site.routes["/"] = page(NEWSLETTER.replace("<button", '<button class="go"') + FORM.replace("go", "new"))
    assert form.run()["status"] == "repaired"
    assert "/subscribe" not in site.paths()


def test_review_only_proposes_a_control(form, site):
    form.configure(STEPS + '\nrepair = "review"', fetcher="browser", path="/")
    form.run()
    site.routes["/"] = page(REDESIGNED)
    line = form.run()
    assert (line["status"], "to be reviewed" in line["message"]) == ("broken", True)
    assert form.column("SELECT outcome FROM repairs") == ["proposed"]


def test_robots_txt_covers_where_a_form_leads(form, site):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /search"
    assert (form.run()["status"], "/search" in site.paths()) == ("blocked", False)


LOGIN_FORM = """<form action="/session" method="post"><input id="user" name="user"><input id="pass" name="pass"
type="password"><button>Log in</button></form>"""
PASSWORD = "correct horse&1"


@pytest.fixture
def members(space, site, monkeypatch):
    """Strangers see other prices, and no wall."""
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    site.sessions = []

    def start_session(request):
        if request.query.get("pass") != PASSWORD:
            return page(
                f"<p>{request.query.get('pass')} is wrong.</p>" * ("1" in request.query.get("pass", ""))
                + LOGIN_FORM.replace('name="user"', f'name="user" value="{request.query.get("pass")}"')
            )
        site.sessions.append(f"session={len(site.requests)}")
        return 303, "", {"Set-Cookie": f"{site.sessions[-1]}; HttpOnly", "Location": "/search?q=welcome"}

    def search(request):
        if request.headers["Cookie"] in site.sessions:
            return site.layout(books(request.keyword)) + '<a id="out" href="/out">Log out</a>'
        return classic([book | {"price": 99} for book in books(request.keyword)])

    site.layout = classic
    site.routes |= {"/login": page(LOGIN_FORM), "/session": start_session, "/search": search}
    login = f"""[sites.shop.login]
url = "{site.url}/login"
logged_in = "//a[@id='out']"
steps = [{{ fill = "//input[@id='user']", text = "me" }}, {{ fill = "//input[@id='pass']", text = "${{SHOP_PASSWORD}}" }},
         {{ click = "//button" }}]
[alerts.hook]
url = "json://127.0.0.1:{site.server_port}/hook"
"""
    site.routes["/hook"] = "{}"
    space.configure(login, ["java", "rust"], "browser")
    return space


def stored_anywhere(space, text):
    return [path.name for path in space.folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_it_logs_in_once_keeps_the_session_and_logs_in_again_when_it_expires(members, site):
    for logins in (1, 1, 2):
        assert members.run_all()[0]["records"] == expected(JAVA, site.url)
        assert site.paths().count("/session") == logins
        if len(members.column("SELECT id FROM checks")) == 4:
            site.sessions.clear()
    assert stat.S_IMODE((members.folder / ".recordmon/sessions/shop.json").stat().st_mode) == 0o600
    assert stored_anywhere(members, "correct horse") == []


def test_a_wrong_password_is_tried_once_and_stored_nowhere(members, site, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "wrong-horse1")
    assert [(line["status"], line["records"]) for line in members.run_all()] == [("blocked", [])] * 2
    assert "is tried again in 15 min" in members.run_all()[0]["message"]
    assert site.paths().count("/session") == 1
    assert stored_anywhere(members, "wrong-horse") == []
    monkeypatch.setenv("SHOP_PASSWORD", "another-horse2")
    members.run_all()
    assert site.paths().count("/session") == 2


@pytest.mark.parametrize(
    "changed",
    [
        lambda site: LOGIN_FORM.replace('type="password"', 'type="text"'),
        lambda site: LOGIN_FORM.replace('id="pass" name="pass"', 'name="new_password" placeholder="Choose a password"'),
        lambda site: LOGIN_FORM.replace('"/session"', f'"http://localhost:{site.server_port}/session"'),
    ],
    ids=["kind", "field", "origin"],
)
def test_a_secret_is_never_typed_into_another_field_or_origin(members, site, changed):
    members.run_all()
    site.sessions.clear()
    site.requests.clear()
    spy = "<script>oninput = (event) => fetch('/typed?text=' + event.target.value)</script>"
    site.routes["/login"] = page(changed(site) + spy)
    assert {line["status"] for line in members.run_all()} <= {"broken", "blocked"}
    assert not [request for request in site.requests if "horse" in request.target or request.path == "/session"]


def test_a_renamed_password_box_is_repaired_and_screenshots_stay_out_of_alerts(members, site):
    from pages import cards

    members.run_all()
    site.sessions.clear()
    site.routes["/login"], site.layout = page(LOGIN_FORM.replace('id="pass"', 'class="secret"')), cards
    assert "repaired" in [line["status"] for line in members.run_all()]
    assert any(has_screenshot(path) for path in members.reports("repaired"))
    alerts = [request.body for request in site.requests if request.path == "/hook"]
    assert alerts
    assert not any(b"base64" in alert for alert in alerts)


@pytest.mark.parametrize("script", ["fetch('/broken')", "void 0"], ids=["its request fails", "its button is dead"])
def test_a_search_that_is_not_answered_publishes_nothing(form, site, script):
    site.routes |= {
        "/broken": (500, "", {}),
        "/": classic(books("featured"), f'<input id="term"><button class="go" onclick="{script}">Go</button>'),
    }
    line = form.run()
    assert (line["status"], line["records"], "was not answered" in line["message"]) == ("failed", [], True)


def test_a_form_is_posted_by_its_page_and_by_no_other_request(space, site):
    tracker = f"<script>onbeforeunload = () => {{ fetch('http://localhost:{site.server_port}/track', {{ keepalive: true }}) }}</script>"
    site.answer(lambda request: classic(JAVA[4 * int(request.query["p"]) - 4 :][:4], tracker))
    space.configure('form = { q = "{keyword}", p = "{page}" }', fetcher="browser", path="/search")
    assert space.run()["records"] == expected(JAVA, site.url)
    assert {(request.path, request.method) for request in site.requests} == {("/search", "POST"), ("/track", "GET")}


def test_a_suggestion_that_repeats_the_keyword_is_the_same_control_each_time(form, site):
    offer = "const item = document.createElement('li'); item.textContent = value + ' books'; item.onclick = () => this.form.submit(); hints.replaceChildren(item)"
    site.routes["/"] = page(FORM.replace("<input", f'<input oninput="{offer}"') + '<ul id="hints"></ul>')
    form.configure(STEPS.replace('"button.go"', '"#hints li"'), ["java", "rust"], "browser", "/")
    assert [line["status"] for line in form.run_all()] == ["ok", "ok"]


def test_a_search_button_that_comes_to_say_something_else_is_not_clicked(form, site):
    form.run()
    site.requests.clear()
    site.routes["/"] = page(FORM.replace(">Search", ">Delete all"))
    assert (form.run()["status"], site.paths()) == ("broken", ["/"])


def test_retry_after_in_answer_to_a_form(form, site):
    form.configure(STEPS + "\ndelay = 0.05", list("abc"), "browser", "/")
    site.answer((429, "Slow down", {"Retry-After": "3600"}))
    form.run_all()
    assert site.paths().count("/search") == 1


def test_a_login_that_fails_in_its_last_step_is_tried_once_and_another_account_gets_a_new_session(
    members, site, monkeypatch
):
    members.run_all()
    members.config.write_text(
        members.config.read_text().replace('{ click = "//button" }', '{ click = "//button" }, { click = "//a[@id]" }')
    )
    monkeypatch.setenv("SHOP_PASSWORD", "another-horse")
    assert {line["status"] for line in members.run_all()} == {"blocked"}
    assert site.paths().count("/session") == 2


def test_a_filter_that_listens_to_keys_and_hides_rows(form, site):
    hide = "for (const row of results.children) row.hidden = !row.textContent.toLowerCase().includes(this.value)"
    site.routes["/"] = classic(JAVA + books("rust"), f'<input onkeyup="{hide}">')
    form.configure('steps = [{ fill = "//input", text = "{keyword}" }]', fetcher="browser", path="/")
    assert form.run()["records"] == expected(JAVA, site.url)


def test_a_box_that_leads_to_no_known_record_is_only_proposed(form, site):
    form.run()
    site.routes["/"] = page(
        FORM.replace('id="term" name="q" placeholder="Title"', 'name="without" placeholder="Not in the title"')
    )
    site.answer(classic(books("others")))
    assert (form.run()["status"], form.column("SELECT outcome FROM repairs")) == ("broken", ["proposed"])


def test_a_refused_request_for_the_records_logs_in_again(members, site):
    site.routes["/api"] = lambda request: (
        classic(JAVA) if request.headers["Cookie"] in site.sessions else (401, "No results", {})
    )
    site.answer(
        '<a id="out">Log out</a><div id="d"></div><script>fetch("/api").then((it) => it.text()).then((it) => (d.innerHTML = it))</script>'
    )
    assert [line["records"] for line in members.run_all()] == [expected(JAVA, site.url)] * 2
