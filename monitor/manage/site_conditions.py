"""Adding and removing the conditions under which a site's changes are announced."""

from monitor.config.condition import Condition
from monitor.errors import UsageError
from monitor.manage.config_file import ConfigFile, require_no_variable
from monitor.manage.fields_in_use import fields_of
from monitor.store.workspace import Workspace


def require_usable(workspace: Workspace, site: str, condition: Condition) -> None:
    require_no_variable(condition)
    if condition.name == Condition().name:
        raise UsageError("that would hold for every change; fill in at least one part")
    if not condition.kinds:
        raise UsageError("choose at least one kind of change")
    if not condition.applies_to(fields_of(workspace, site)):
        raise UsageError("the site has no field of the kind that this condition needs")
    if condition.below is not None and condition.above is not None and condition.below <= condition.above:
        raise UsageError("nothing is both below the one amount and above the other")


def add(workspace: Workspace, site: str, condition: Condition) -> None:
    require_usable(workspace, site, condition)
    _rewrite(workspace, site, condition.name, condition)


def remove(workspace: Workspace, site: str, name: str) -> None:
    _rewrite(workspace, site, name, None)


def _rewrite(workspace: Workspace, site: str, without: str, more: Condition | None) -> None:
    """Those that the site has had from [defaults] become its own, so far as it has their fields."""
    file = ConfigFile(workspace.config.path)
    config, fields = file.require_valid(), fields_of(workspace, site)
    present = config.settings.sites[config.site_names([site])[0]].alert_when
    kept = [each.name != without and each.applies_to(fields) for each in present]
    added = [] if more is None else [more.model_dump(mode="json", exclude_unset=True)]
    file.revise_list(("sites", site), "alert_when", config.tables[site].get("alert_when", []), kept, added)
    file.save()
