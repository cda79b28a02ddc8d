"""`recordmon add`."""

from typing import Annotated, Literal

import typer

from monitor.cli.drafting import Examples, Force, Single, annotators_from, conclude, discovered_drafts, learned_draft
from monitor.cli.options import ConfigOption, config_path, open_workspace
from monitor.errors import UsageError


def add(
    name: Annotated[str, typer.Argument(help="A name for the site.")],
    url: Annotated[str, typer.Argument(help="The address of a search, as the browser shows it.")],
    keyword: Annotated[
        list[str] | None, typer.Option(help="What that search was for. Repeat it to watch more.")
    ] = None,
    example: Examples = None,
    single: Single = False,
    fetcher: Annotated[Literal["browser", "http", "auto"] | None, typer.Option(help="[default: the config's]")] = None,
    locale: Annotated[
        str | None, typer.Option(help="How the site writes numbers and dates, such as de or en-GB.")
    ] = None,
    force: Force = False,
    config: ConfigOption = None,
) -> None:
    """Start watching a site: find its records, and write its config entry and wrapper."""
    from monitor.cli import output
    from monitor.manage.drafts import require_no_wrapper
    from monitor.manage.new_site import NewSite

    annotators = annotators_from([], [], example or [])
    if single and not annotators:
        raise UsageError("--single needs an --example of each field")
    new = NewSite(config_path(config), name, url, keyword or [], {"fetcher": fetcher, "locale": locale})
    if not force:
        new.require_new("pass --force to replace its address and wrapper")
    with open_workspace(new.config()) as workspace:
        require_no_wrapper(workspace, name, force)
        draft = (
            learned_draft(workspace, name, annotators, None, single)
            if annotators
            else next(iter(discovered_drafts(workspace, [name], None)))
        )
        if not conclude(workspace, draft, "learned" if annotators else "discovered", force):
            raise typer.Exit(1)
        new.save(draft.next_page)
        if draft.next_page:
            output.say(f"The list has more pages, which are followed by next_page = {draft.next_page}")
        output.say(f"Added {name} to {new.path}. `recordmon run` checks it now, and `recordmon serve` keeps checking.")
