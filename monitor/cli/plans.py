"""What `add` and `preview` share: finding out how an address would be watched, and saying so."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.drafting import show_choices, show_draft
from monitor.fields.text import PlainText

if TYPE_CHECKING:
    from monitor.interpret.labels.annotators import Annotator
    from monitor.manage.new_site import NewSite, Plan

Keywords = Annotated[list[str] | None, typer.Option("--keyword", help="What to search for. Repeat it to watch more.")]
FetcherOption = Annotated[Literal["browser", "http", "auto"] | None, typer.Option(help="[default: the config's]")]
LocaleOption = Annotated[str | None, typer.Option(help="How the site writes numbers and dates, such as de or en-GB.")]
TextOption = Annotated[bool, typer.Option("--text", help="Watch the page's main text, and no records.")]
_MOST_LEFT_OUT = 6


def plan_for(
    new: "NewSite",
    seen: Sequence[str] = (),
    examples: Mapping[str, "Annotator"] | None = None,
    single: bool = False,
    text: bool = False,
) -> "Plan":
    import asyncio

    from monitor.cli import output
    from monitor.config import load_config
    from monitor.config.settings import Browser
    from monitor.fetch.fetcher import Fetcher
    from monitor.fetch.local import LocalBackend
    from monitor.manage.scouting import Scout

    browser = load_config(new.path).settings.browser if new.path.exists() else Browser()

    async def scout() -> "Plan":
        async with Fetcher(LocalBackend(browser, keeps_sessions=False)) as fetcher:
            return await Scout(fetcher, new, seen=seen, examples=examples or {}, single=single, text=text).plan()

    with output.progress("Looking"):
        return asyncio.run(scout())


def show_plan(plan: "Plan", as_given: "NewSite") -> None:
    import shlex

    from monitor.cli import output

    draft, config = plan.draft, plan.new.config()
    site = config.settings.sites[plan.new.name]
    options = [f"--{name}={each}" for name, each in as_given.settings.items() if each]
    command = ["add", as_given.name, as_given.url, *(f"--keyword={each}" for each in as_given.keywords), *options]
    if draft.refusal:
        output.say(output.safe(draft.site, "bold"), config.secrets.hide(f"has no new wrapper: {draft.refusal}."))
        show_choices(draft, command)
        return
    if plan.learned_from:
        output.say(f"The search finds too little to learn from, so this is what one for “{plan.learned_from}” gives.")
    if draft.wrapper:
        show_draft(draft)
    else:
        output.say("The search finds too little to learn from. The wrapper is learned when more results come.")
    pages = f"up to {site.max_pages} pages" if site.has_pages else "one page"
    what = {"item": "one item", "text": "the text"}.get(draft.kind or "", f"{pages} of a list")
    searches = f", for {', '.join(f'“{each}”' for each in site.keywords)}" if site.keywords else ""
    how = " by its search box" if site.steps else " by its form" if site.form else ""
    output.say(config.secrets.hide(f"Watches {what} at {site.url}{how}{searches}."))
    if draft.wrapper:
        output.say(
            "Fields:",
            ", ".join(
                f"{name} ({each.type})" if not each.is_a(PlainText) else name
                for name, each in draft.wrapper.fields.items()
            ),
        )
    if draft.next_page:
        output.say(f"More pages are followed by next_page = {draft.next_page}")
    if draft.left_out:
        output.say("Left out: values such as", ", ".join(f"“{text[:40]}”" for text in draft.left_out[:_MOST_LEFT_OUT]))
        learn = ["recordmon", "learn", "--site", draft.site, "--example", f"extra={draft.left_out[0]}"]
        output.say("  To watch one too, under a name of your choice:", shlex.join(learn))
    show_choices(draft, [*command, "--force"])
    for kind, what, option in (("item", "one item", "--single"), ("text", "a text", "--text")):
        if kind != draft.kind and kind in draft.likely_kinds:
            output.say(f"The page may also be {what}:", shlex.join(["recordmon", *command, "--force", option]))
