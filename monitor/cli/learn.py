"""`recordmon learn`."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.drafting import (
    Examples,
    Force,
    SavedPages,
    Single,
    add_fields,
    annotators_from,
    conclude,
    learned_draft,
)
from monitor.cli.options import ConfigOption, SiteOption, open_workspace

if TYPE_CHECKING:
    from monitor.store.workspace import Workspace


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
        if example and not (dictionary or pattern or single) and _adds_fields(workspace, site, annotators, force):
            add_fields(workspace, site, annotators, page)
            return
        require_no_wrapper(workspace, site, force)
        draft = learned_draft(workspace, site, annotators, page, single or is_item)
        raise typer.Exit(0 if conclude(workspace, draft, "learned", force) else 1)


def _adds_fields(workspace: "Workspace", site: str, names: Collection[str], force: bool) -> bool:
    """Examples of titles ask for another list. Those of a field that the wrapper has need --force."""
    from monitor.extract.wrapper import title_field

    if not workspace.versions.path(site).exists() or "title" in names:
        return False
    wrapper = workspace.versions.sync(site).wrapper
    is_new = force or wrapper.fields.keys().isdisjoint(names)
    return is_new and not wrapper.pending and title_field(wrapper.fields) not in names
