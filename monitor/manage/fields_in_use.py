"""The fields that a site's settings rely on, which an edit must not take away."""

from monitor.check.site_run import check_field_names
from monitor.errors import RecordmonError, UsageError
from monitor.extract.wrapper import Field, Layout
from monitor.store.workspace import Workspace


def fields_of(workspace: Workspace, name: str) -> dict[str, Field]:
    """Those of the site's list, and of its items' pages."""
    site = workspace.config.settings.sites[name]
    versions = filter(None, map(workspace.versions.latest, site.wrappers(name)))
    return {each: field for version in versions for each, field in version.wrapper.fields.items()}


def require_fields_in_use(workspace: Workspace, wrapper: str, layout: Layout) -> None:
    """Each check would fail without them."""
    owner, present = workspace.config.owner_of(wrapper), workspace.versions.latest(wrapper)
    fields = fields_of(workspace, owner)
    for name in present.wrapper.fields if present else ():
        others = {each: field for each, field in fields.items() if each != name}
        successor = {name: layout.fields[name]} if name in layout.fields else {}
        if _will_do(workspace, owner, fields) and not _will_do(workspace, owner, others | successor):
            raise RecordmonError(f"the site's conditions or settings use {name}, so it has to keep its name and type")


def _will_do(workspace: Workspace, name: str, fields: dict[str, Field]) -> bool:
    site = workspace.config.settings.sites[name]
    try:
        check_field_names(workspace.config, name, fields)
    except UsageError:
        return False
    present = fields_of(workspace, name)
    in_force = (each for each in site.alert_when if each.applies_to(present))  # which may come from [defaults]
    return all(each.applies_to(fields) for each in in_force) and (site.follow is None or site.follow.field in fields)
