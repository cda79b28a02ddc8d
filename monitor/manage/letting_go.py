"""A person's word that a site no longer shows a field. Hold the site's lock."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.check.versioning import adopt, announce
from monitor.errors import UsageError, did_you_mean
from monitor.report.wrapper_report import version_report
from monitor.signature.layout import signature_for
from monitor.store.versions import Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import rewritten


def let_go(workspace: Workspace, site: str, names: Sequence[str]) -> Version:
    """They keep their signatures, so that they are known if they return."""
    before = adopt(workspace, site)
    first = before.wrapper.layouts[0]
    for name in set(names) - first.fields.keys():
        raise UsageError(f"{site} has no field {name!r}{did_you_mean(name, first.fields)}")
    gone = {name: first.fields[name].as_lost(gone=True) for name in names}
    layout = first.with_fields(gone)
    if all(field.lost for field in layout.fields.values()):
        raise UsageError("at least one field has to stay")
    signatures = workspace.versions.signatures(before)
    if old := signature_for(first, signatures):
        fields = {name: replace(was, selector=layout.fields[name]) for name, was in old.fields.items()}
        signatures = [replace(old, fields=fields), *signatures]
    text = rewritten(before.text, before.wrapper.with_layouts([layout, *before.wrapper.fallback]))
    with workspace.db.transaction():
        version = workspace.versions.add(site, text, "edited by hand", signatures)
        announce(workspace, version, version_report(workspace, before, version))
    return version
