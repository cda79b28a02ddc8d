"""`recordmon learn`."""

from typing import Annotated

import typer

from monitor.cli.drafting import Examples, Force, SavedPages, Single, annotators_from, conclude, learned_draft
from monitor.cli.options import ConfigOption, SiteOption, open_workspace


def learn(
    site: SiteOption,
    dictionary: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=FILE", help="Likely values, one a line.")
    ] = None,
    pattern: Annotated[list[str] | None, typer.Option(metavar="FIELD=REGEX", help="What values look like.")] = None,
    example: Examples = None,
    page: SavedPages = None,
    single: Single = False,
    force: Force = False,
    config: ConfigOption = None,
) -> None:
    """Write a site's wrapper from labels that may be few and partly wrong."""
    from monitor.manage.drafts import require_no_wrapper

    annotators = annotators_from(dictionary or [], pattern or [], example or [])
    with open_workspace(config) as workspace:
        is_item = workspace.config.owner_of(site) != site
        require_no_wrapper(workspace, site, force)
        draft = learned_draft(workspace, site, annotators, page, single or is_item)
        raise typer.Exit(0 if conclude(workspace, draft, "learned", force) else 1)
