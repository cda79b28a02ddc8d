"""`set`, `pause`, `resume` and `remove` change the config as its owner would have."""

import pytest

from monitor.config import load_config
from monitor.config.condition import Condition
from monitor.manage import site_conditions
from monitor.store.workspace import Workspace

BEFORE = """# Ours.
[defaults]
every = "2h"  # for all

"""
AFTER = """
# The other one.
[sites.other]
url = "https://other.example/"

[alerts.a]
url = "json://hook.example/"
sites = ["shop"]
"""
SHOPS = {
    "a table": '[sites.shop]\nurl = "https://shop.example/?q={keyword}"  # mine\nkeywords = ["java"]\n',
    "with tables in it": '[sites.shop]\nurl = "https://shop.example/?q={keyword}"  # mine\nkeywords = ["java"]\n'
    '[sites.shop.headers]\nX-A = "b"\n[[sites.shop.alert_when]]\nbelow = 5\n',
    "inline": '[sites]\nshop = { url = "https://shop.example/?q={keyword}", keywords = ["java"] }  # mine\n',
    "dotted": '[sites]\nshop.url = "https://shop.example/?q={keyword}"  # mine\nshop.keywords = ["java"]\n',
    "apart from its own table": '[sites.shop]\nurl = "https://shop.example/?q={keyword}"  # mine\nkeywords = ["java"]\n'
    '[web]\nport = 0\n[sites.shop.headers]\nX-A = "b"\n',
}


@pytest.mark.parametrize("style", SHOPS)
def test_comments_and_other_sites_stay_however_the_site_is_written(space, style):
    space.config.write_text(BEFORE + SHOPS[style] + AFTER)
    before = load_config(space.config).settings
    edits = [("set", "--cron", "0 8 * * *", "--keyword", "go", "--keyword", "c"), ("pause",), ("set", "--every", "5m")]
    for verb, *more in edits:
        assert space.call(verb, "--site", "shop", *more).code == 0
    with Workspace(load_config(space.config)) as workspace:
        workspace.versions.sync("shop")
        for amount in (7, 9):
            site_conditions.add(workspace, "shop", Condition(below=amount))
        site_conditions.remove(workspace, "shop", Condition(below=7).name)
    wanted = {"every": 300, "keywords": ("go", "c"), "paused": True}
    wanted["alert_when"] = (*before.sites["shop"].alert_when, Condition(below=9))
    assert (
        load_config(space.config).settings.sites["shop"].model_dump()
        == before.sites["shop"].model_copy(update=wanted).model_dump()
    )
    text = space.config.read_text()
    assert (text.startswith(BEFORE), text.endswith(AFTER), "# mine" in text) == (True, True, True)
    assert space.call("remove", "--site", "shop").code == 0
    after = load_config(space.config).settings
    assert (after.sites, after.alerts["a"].former_sites) == ({"other": before.sites["other"]}, ("shop",))
    assert after.alerts["a"].wants("changes", "shop") and not after.alerts["a"].wants("changes", "other")
    assert "# The other one.\n[sites.other]" in space.config.read_text()
    assert space.config.read_text().startswith(BEFORE.strip())


def test_a_paused_site_is_not_checked_and_a_removed_one_can_be_added_again(space, site):
    space.run()
    space.call("pause", "--site", "shop")
    done = space.call("run")
    assert (done.code, "is paused" in done.err, len(site.requests), "paused" in space.call("status").out) == (
        0,
        True,
        1,
        True,
    )
    space.call("resume", "--site", "shop")
    assert space.run()["status"] == "ok"
    space.call("remove", "--site", "shop")
    assert space.call("add", "shop", f"{site.url}/search?q=java", "--keyword", "java").code == 0
    assert (space.run()["status"], space.column("SELECT number FROM versions")) == ("ok", [1, 2])


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--every", "soon"], "not a duration"),
        (["--every", "1h", "--cron", "* * * * *"], "not both"),
        (["--url", "https://thief.example/?q=java"], "has secrets"),
        (["--keyword", "${HOME}"], "settings file itself"),
        (["--url", "ftp://a/java"], "cannot be used"),
    ],
)
def test_a_refused_change_leaves_the_file_alone(space, options, why):
    space.configure('headers = { Authorization = "${KEY}" }')
    text = space.config.read_text()
    done = space.call("set", "--site", "shop", *options)
    assert (done.code > 0, why in done.err, space.config.read_text()) == (True, True, text)
