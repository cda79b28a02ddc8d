"""`recordmon add`."""

from typing import Annotated

import typer

from monitor.cli.drafting import Examples, Force, Single, annotators_from
from monitor.cli.options import ConfigOption, config_path, open_workspace, show_report
from monitor.cli.plans import FetcherOption, Keywords, LocaleOption, TextOption, plan_for, show_plan


def add(
    name: Annotated[str, typer.Argument(help="A name for the site.")],
    url: Annotated[
        str, typer.Argument(help="A search's results, a list, an item, a feed, JSON, a text, or a search box's page.")
    ],
    keyword: Keywords = None,
    example: Examples = None,
    single: Single = False,
    text: TextOption = False,
    fetcher: FetcherOption = None,
    locale: LocaleOption = None,
    force: Force = False,
    config: ConfigOption = None,
) -> None:
    """Start watching a site: find its records, and write its config entry and wrapper."""
    import asyncio
    from dataclasses import replace

    from monitor.cli import output
    from monitor.manage.drafts import add_site, require_no_wrapper, seen_elsewhere
    from monitor.manage.new_site import NewSite

    examples = annotators_from([], [], example or [])
    new = NewSite(config_path(config), name, url, keyword or [], {"fetcher": fetcher, "locale": locale})
    if not force:
        new.require_new("pass --force to replace its address and wrapper")
    with open_workspace((replace(new, keywords=[]) if new.lacks_keyword else new).config()) as workspace:
        require_no_wrapper(workspace, name, force)
        plan = plan_for(new, seen_elsewhere(workspace, [name], "title"), examples, single, text)
        if plan.draft.refusal:
            show_plan(plan, new)
            raise typer.Exit(1)
        version = asyncio.run(add_site(workspace, plan, "learned" if examples else "discovered", force))
        show_plan(plan, new)
        output.say(f"Wrote {workspace.versions.path(name)}")
        show_report(workspace, version)
        output.say(f"Added {name} to {new.path}. `recordmon run` checks it now, and `recordmon serve` keeps checking.")
