"""A person's edit of a working site costs no alert, and causes none."""

import asyncio

import pytest
from lxml import etree
from pages import books, cards, classic, page
from receivers import checks

from monitor.config import load_config
from monitor.errors import RecordmonError
from monitor.extract.wrapper import Field
from monitor.interpret.picking.picker import Click, Picker
from monitor.manage import corrections, proposals
from monitor.manage.drafts import revise
from monitor.manage.picking import Picking
from monitor.manage.site_settings import SiteSettings, change, settings_of
from monitor.pages.page import Page
from monitor.store.workspace import Workspace

JAVA = books("java")
CHEAPER = [JAVA[0] | {"price": 1.0}, *JAVA[1:]]


def edit(space, step, html=None):
    shown = Page(space.site.url, html or classic(JAVA), "java")

    async def work(workspace):
        wrapper = workspace.versions.latest("shop").wrapper
        picking = await Picking.start(Picker(shown), wrapper.layouts[0], wrapper.leave_out)
        await step(picking)
        await revise(workspace, "shop", picking.edit, "edited by hand")

    with Workspace(load_config(space.config)) as workspace:
        asyncio.run(work(workspace))


def leaving_out(book):
    def step(picking):
        elements = enumerate(picking.picker.page.root.iter(etree.Element))
        return picking.leave_out(Click(next(place for place, each in elements if each.text == book["title"])))

    return step


def told(space):
    return space.column("SELECT kind FROM changes WHERE withdrawn_at IS NULL")


@pytest.mark.parametrize(
    "step",
    [
        lambda picking: picking.rename("title", "book"),
        lambda picking: picking.rename("url", "link"),
        lambda picking: picking.rename("price", "cost"),
        lambda picking: picking.retype("price", "text"),
        leaving_out(JAVA[5]),
    ],
)
def test_what_changes_around_an_edit_is_told_and_nothing_else(space, hook, step):
    space.configure(hook.target())
    space.wrapper.write_text(space.wrapper.read_text().replace("\nurl =", "  # as printed\nurl ="))
    checks(space, JAVA)
    edit(space, step)
    checks(space, CHEAPER, CHEAPER, CHEAPER)
    assert told(space) == ["changed"]
    assert f"Changed: {JAVA[0]['title']} " in hook[-1]["message"]
    assert "# as printed" in space.wrapper.read_text()


def test_a_record_stays_left_out_through_a_redesign(space):
    checks(space, JAVA)
    edit(space, leaving_out(JAVA[5]))
    checks(space, JAVA, JAVA, cards(JAVA))
    assert (len(space.run()["records"]), told(space)) == (len(JAVA) - 1, [])
    edit(space, lambda picking: picking.take_back(JAVA[5]["title"]), cards(JAVA))
    assert len(space.run()["records"]) == len(JAVA)


def test_a_new_name_holds_in_the_layout_that_a_site_goes_back_to(space):
    checks(space, JAVA, cards(JAVA))
    edit(space, lambda picking: picking.rename("price", "cost"), cards(JAVA))
    space.site.answer(classic(CHEAPER))
    line = space.run()
    assert (line["status"], list(line["changes"]["changed"][0]["fields"])) == ("ok", ["cost"])


def test_a_field_that_a_default_condition_uses_keeps_its_name(space):
    space.config.write_text(space.config.read_text().replace("delay = 0", "delay = 0\nalert_when = [{ below = 3 }]"))
    checks(space, JAVA)
    with pytest.raises(RecordmonError, match="has to keep its name"):
        edit(space, lambda picking: picking.rename("price", "cost"))


def test_a_correction_that_is_taken_back_withdraws_nothing(space):
    checks(space, JAVA, cards(JAVA), cards(CHEAPER))

    async def there_and_back(workspace):
        repair = workspace.repairs.by_id(1)
        original = corrections.evidence_of(workspace, repair).field("price")
        refusal = workspace.repairs.by_id(await corrections.choose(workspace, repair, "price", None))
        proposals.accept(workspace, "shop", await corrections.choose(workspace, refusal, "price", original))

    with Workspace(load_config(space.config)) as workspace:
        asyncio.run(there_and_back(workspace))
    assert (space.run()["status"], space.column("SELECT withdrawn_at FROM changes")) == ("ok", [None])


def test_settings_keep_comments_and_passwords(tmp_path):
    path = tmp_path / "config.toml"
    url = "https://me:hunter2@shop.example/?q={keyword}"
    keywords = '[\n  "oak",  # for the hall\n  # "ash",\n  "elm",\n]'
    path.write_text(
        f'[sites.a]\nurl = "{url}"\nkeywords = {keywords}\nevery = "1h"  # be polite\n[sites.b]\nurl = "${{B}}{{keyword}}"\nkeywords = ["x"]\n'
    )
    shown = settings_of(load_config(path, "none"), "a").url
    assert "hunter2" not in shown
    change(path, "a", SiteSettings(url=f"{shown}&new=1", keywords=["oak", "fir"], cron="0 8 * * *"))
    change(path, "b", SiteSettings(paused=True))
    assert all(text in path.read_text() for text in ("# for the hall", '# "ash"', "# be polite", f"{url}&new=1"))
    assert load_config(path, "none").settings.sites["a"].keywords == ("oak", "fir")
    with pytest.raises(RecordmonError, match="another host"):
        change(path, "a", SiteSettings(url=shown.replace("shop.", "other.")))


def test_a_site_that_is_added_again_tells_what_changed_meanwhile(space):
    def add():
        assert space.call("add", "books", f"{space.site.url}/search?q=java", "--keyword", "java").code == 0

    add()
    space.run_all("--site", "books")
    space.call("remove", "--site", "books")
    space.site.answer(classic(CHEAPER))
    add()
    assert len(space.run_all("--site", "books")[0]["changes"]["changed"]) == 1


def test_a_lost_former_price_is_not_found_again_in_a_lower_amount(space):
    def shop(card, amounts):
        rows = (card.format(**book, amounts=amounts(book["price"], at)) for at, book in enumerate(JAVA))
        return page(f"<div>{''.join(rows)}</div>")

    old = '<li class="result"><h2><a href="/b/{id}">{title}</a></h2><p class="author">{author}</p>{amounts}</li>'
    new = '<article class="card"><h3><a href="/b/{id}">{title}</a></h3><i>{author}</i>{amounts}</article>'
    space.wrapper.write_text(space.wrapper.read_text() + 'was = { css = "del", type = "price" }\n')
    checks(
        space, shop(old, lambda p, at: f"<del>${p + 9:.2f}</del>" * (at % 2) + f'<span class="price">${p:.2f}</span>')
    )
    space.site.answer(shop(new, lambda p, at: f'<p class="a">${p / 1.19:.2f}</p><p class="b">${p:.2f}</p>'))
    space.run()

    async def correct(workspace):
        price = Field(css=".b", type="price")
        proposals.accept(
            workspace, "shop", await corrections.choose(workspace, workspace.repairs.by_id(1), "price", price)
        )

    with Workspace(load_config(space.config)) as workspace:
        asyncio.run(correct(workspace))
    assert [record["was"] for _ in range(2) for record in space.run()["records"] if record["was"]] == []
    assert told(space) == []
