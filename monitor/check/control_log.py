"""What a check learns of its site's controls: their signatures, their repairs and the steps that failed."""

from dataclasses import replace

from monitor import sandbox
from monitor.check.outcome import IN_REVIEW, Outcome
from monitor.check.versioning import file_report
from monitor.config.site import Site
from monitor.extract.notices import LOGIN_WALL
from monitor.extract.wrapper import Wrapper
from monitor.fetch.job import NEXT_PAGE, Fetched, SeenControl
from monitor.fetch.page_queries import wall_of
from monitor.induce.control_repair import UNSURE, ControlRepair
from monitor.report.wrapper_report import SelectorRow, WrapperReport, command_for
from monitor.store.control_signatures import signature_key
from monitor.store.database import as_json
from monitor.store.versions import EditedMeanwhile, Version
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import rewritten, selector_text


async def give_up(outcome: Outcome, fetched: Fetched, site: Site, has_worked: bool) -> None:
    """The outcome of a search whose step failed."""
    outcome.fetched, outcome.message = fetched, f"{fetched.stuck[:1].upper()}{fetched.stuck[1:]}."
    wall = await sandbox.run(wall_of, fetched.pages[0])
    if any(each.mend and each.mend.objection for each in fetched.seen_controls):
        outcome.status, outcome.seen_controls = "broken", [each for each in fetched.seen_controls if each.mend]
    elif fetched.cause == "login":
        outcome.status = "blocked"
    elif wall and not (wall == LOGIN_WALL and site.login):
        outcome.status = "blocked"
        outcome.remark(f"The page is {wall}.")
    else:
        outcome.status = "broken" if has_worked and fetched.cause == "control" else "failed"


def doubt_controls(outcome: Outcome, wrapper: Wrapper, are_strangers: bool) -> bool:
    """Any other field or form could also lead to "no results", or to records. If that may be so, a person decides."""
    assert outcome.fetched
    steps = (each for each in outcome.fetched.seen_controls if each.name != NEXT_PAGE)
    mends = [(each, each.mend) for each in steps if each.mend and wrapper.controls.get(each.key) != each.mend.selector]
    if not (mends and (outcome.status == "empty" or are_strangers)):
        return False
    outcome.status, outcome.message = "broken", "A step's control has changed."
    outcome.records, outcome.attempt = [], None
    outcome.seen_controls = [
        replace(each, mend=replace(mend, objection="it led to no known record")) for each, mend in mends
    ]
    return True


def believe_controls(outcome: Outcome, wrapper: Wrapper) -> None:
    """A control is known to be the right one only once the records that it led to have verified."""
    assert outcome.fetched

    def is_believed(sighting: SeenControl) -> bool:
        mend = sighting.mend
        if mend is None:
            return True
        if wrapper.controls.get(sighting.key) == mend.selector:  # another search has made the same repair
            return False
        if sighting.name != NEXT_PAGE:
            return True
        # Nothing is wrong with a last page, and a new link has proved itself only by leading to another.
        return not outcome.complete if mend.objection else outcome.complete and outcome.page_size is not None

    if not outcome.publishes:
        return
    outcome.seen_controls = list(
        {each.key: each for each in filter(is_believed, outcome.fetched.seen_controls)}.values()
    )


def record_controls(
    workspace: Workspace, site: Site, outcome: Outcome, version: Version
) -> tuple[Version | None, WrapperReport | None]:
    """Returns the wrapper's new version, and the report that an incident's alert is to carry."""
    mends = [(each, each.mend) for each in outcome.seen_controls if each.mend]
    if outcome.publishes and any(not mend.objection for _, mend in mends):
        mends = [(each, mend) for each, mend in mends if not mend.objection]
    newer, unsent = None, None
    if mends or (outcome.fetched and outcome.fetched.stuck):
        newer, unsent = _log_repair(workspace, site, outcome, version, mends)
    replaced = (newer or version).wrapper.controls
    for each in outcome.seen_controls:
        if each.signature and (each.mend is None or replaced.get(each.key) == each.mend.selector):
            workspace.controls.store(version.site, signature_key(each.key, replaced.get(each.key)), each.signature)
    return newer, unsent


def _log_repair(
    workspace: Workspace, site: Site, outcome: Outcome, version: Version, mends: list[tuple[SeenControl, ControlRepair]]
) -> tuple[Version | None, WrapperReport | None]:
    assert outcome.fetched
    controls = version.wrapper.controls | {each.key: mend.selector for each, mend in mends}
    text = rewritten(version.text, version.wrapper.model_copy(update={"controls": controls})) if mends else None
    reason, newer = next((_reason(mend, site) for _, mend in mends if mend.objection), ""), None
    if text and not reason:
        try:
            newer = workspace.versions.add(version.site, text, "repaired", workspace.versions.signatures(version))
        except EditedMeanwhile:
            reason = "the wrapper file was edited meanwhile"
    problems = [
        f"The selector of {each.name} {mend.problem}; “{mend.label}” stands in its place." for each, mend in mends
    ]
    report = WrapperReport(
        version.site,
        "repaired" if newer else "proposal" if mends else outcome.status,
        [SelectorRow(each.name, _in_use(version, each.key), selector_text(mend.selector)) for each, mend in mends],
        keyword=outcome.keyword,
        url=outcome.fetched.pages[0].url,
        problems=problems or [outcome.message],
        reason=reason,
        threshold=site.threshold,
        confidence=min((mend.confidence for _, mend in mends), default=None),
        after=outcome.records,
        screenshot=outcome.fetched.screenshot,
    )
    row = {
        "site": version.site,
        "keyword": outcome.keyword,
        "outcome": "applied" if newer else "proposed" if mends else "no candidate",
        "problems": as_json(report.problems),
        "confidence": report.confidence,
        "threshold": site.threshold,
        "wrapper": text,
        "signatures": "[]",
        "from_version_id": version.id,
        "to_version_id": newer and newer.id,
    }
    logged, is_new = workspace.log.add_repair(row, outcome.fetched.pages[0])
    report.command = command_for(workspace, logged, version) if mends else ""
    outcome.report = (
        file_report(workspace, logged, newer, report) if is_new else workspace.report_path(logged["report"])
    )
    if newer:
        outcome.status = "repaired" if outcome.status == "ok" else outcome.status
        outcome.remark(" ".join(problems))
    elif mends:
        outcome.remark(f"“{mends[-1][1].label}” may be its successor, but {reason}.")
    return newer, report if is_new and not newer else None


def _reason(mend: ControlRepair, site: Site) -> str:
    return IN_REVIEW if mend.objection == UNSURE and mend.confidence >= site.threshold else mend.objection


def _in_use(version: Version, key: str) -> str:
    return selector_text(version.wrapper.controls[key]) if key in version.wrapper.controls else f'"{key}"'
