"""What needs a person: what has happened, what to do about it, and the evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from monitor.extract.records import LOST
from monitor.manage.corrections import can_be_corrected
from monitor.report.standing import Standing
from monitor.store.rows import Backlog, Repair
from monitor.store.workspace import Workspace
from monitor.verify.signals import SETTLING
from monitor.web.service import Service, site_path
from monitor.web.wording import for_people

_SHOW = "Show the records"


@dataclass(frozen=True)
class Button:
    label: str
    path: str
    form: Mapping[str, str] | None = None  # what it posts; without one it is a link


@dataclass(frozen=True)
class Trouble:
    state: str
    subject: str
    what: str
    advice: str
    buttons: Sequence[Button]
    evidence: Mapping[str, str] = field(default_factory=dict)  # links, by their labels
    since: str | None = None
    detail: str = ""  # for whoever edits the files


def of_daemon(service: Service) -> Iterator[Trouble]:
    workspace = service.workspace
    if service.trouble:
        advice = "See that its disk is not full, and start it again if this stays."
        yield Trouble("failed", "recordmon itself", for_people(service.trouble), advice, [Button("Look again", "/")])
    for wrapper, why in service.refused_edits.items():
        what = "It has been edited, and now has a mistake. Checks go on as they were before the edit"
        if wrapper is None:
            button = Button("Undo the edit", "/restore", {})
            advice = "Mend the file, or undo the edit. A copy of it is kept."
            what += ", but recordmon would not start again."
            yield Trouble("refused", "The settings file", what, advice, [button], detail=why)
        elif wrapper in workspace.config.settings.owners and (version := workspace.versions.latest(wrapper)):
            form = {"wrapper": wrapper, "to": str(version.number), "seen": str(version.number)}
            advice = "Mend the file, or undo the edit. A copy of it is kept."
            buttons = [Button("Undo the edit", "/rollback", form)]
            yield Trouble("refused", f"The wrapper file of {wrapper}", f"{what}.", advice, buttons, detail=why)
    for backlog in workspace.outbox.waiting():
        if backlog.error or backlog.target not in workspace.config.settings.alerts:
            yield _undelivered(workspace, backlog)


def _undelivered(workspace: Workspace, backlog: Backlog) -> Trouble:
    subject = f"{backlog.alerts} alert{'s' * (backlog.alerts != 1)} to {backlog.target}"
    path = f"/alerts/{quote(backlog.target)}"
    if backlog.target not in workspace.config.settings.alerts:
        what, advice = "That target has been removed.", "Add one of that name again to get them, or discard them."
        buttons = [Button("Add a target", "/alerts"), Button("Discard them", f"{path}/remove", {})]
    else:
        what = for_people(backlog.error)
        advice = "They are kept, and tried again. If the target's address or password has changed, add it anew."
        buttons = [Button("Send a test", f"{path}/test", {}), Button("Targets", "/alerts")]
    return Trouble("undelivered", subject, what, advice, buttons, since=backlog.since)


def of_site(workspace: Workspace, site: Standing) -> Trouble | None:
    if not any(site["urgency"]):
        return None
    name = site["site"]
    wrappers = workspace.config.settings.sites[name].wrappers(name)
    reports = (each.report for wrapper in wrappers for each in workspace.incidents.of(wrapper).values())
    repair = next(filter(None, map(workspace.repairs.by_report, filter(None, reports))), None)
    evidence = {"Checks": site_path(name, "/checks")}
    if repair and repair.report:
        evidence["Report"] = f"/reports/{quote(repair.report)}"
    if repair and repair.page_id:
        evidence["Saved page"] = f"/repairs/{repair.id}/page.txt"
    trouble = _advised(workspace, site, repair)
    is_about_selectors = trouble.state == "proposed" or trouble.buttons[0].label == _SHOW
    what = trouble.what if is_about_selectors else f"{trouble.what} {for_people(site['message'])}".strip()
    detail = site["message"] if ".toml" in (site["message"] or "") else ""
    return replace(trouble, what=what, evidence=evidence, since=site["trouble_since"], detail=detail)


def _advised(workspace: Workspace, site: Standing, repair: Repair | None) -> Trouble:
    name, keyword = site["site"], site["keyword"] or ""
    state = "proposed" if site["proposal"] else "overdue" if site["overdue"] else site["state"]
    again, settings = (
        Button("Check again", site_path(name, "/check"), {}),
        Button("Settings", site_path(name, "/settings")),
    )
    is_on_saved_page = repair and can_be_corrected(workspace, workspace.repairs.current(repair))
    pick = f"/repairs/{repair.id}/pick" if repair and is_on_saved_page else site_path(name, "/pick")
    doubt = workspace.log.search(name, keyword).doubt
    match state:
        case "proposed":
            what, advice = "The site has changed, and a repair is waiting.", "See whether it reads the right values."
            buttons = [Button("Review", f"/repairs/{site['proposal']['number']}")]
        case "broken" if doubt:
            what = "The results look so unlike the last ones that they are held back."
            advice = "Wait for more checks, or" if doubt in SETTLING else "Look at the site, and"
            advice += " say so if they are right."
            buttons = [Button("They are right", site_path(name, "/check"), {"trust": "yes"}), again]
        case "broken":
            what = "The site has changed, and its records were not found again, so nothing is published."
            advice, buttons = (
                "Click on one of them, and recordmon finds the rest.",
                [Button(_SHOW, pick, {})],
            )
        case "degraded" if lost := _lost_fields(workspace, name, keyword):
            what, advice = (
                "The records lack a value.",
                "Click on it if the page still shows it, or say that it is gone.",
            )
            gone = (Button(f"{each} is gone", site_path(name, "/gone"), {"field": each}) for each in lost[:3])
            buttons = [Button("Show where it is", pick, {}), *gone]
        case "blocked":
            what = "The site does not let recordmon in, so nothing is published."
            advice, buttons = "This often passes. If it stays, check less often or pause the site.", [settings, again]
        case "failed":
            what = "The page could not be fetched."
            advice, buttons = (
                "It is tried again by itself. If the site has moved, change its address.",
                [again, settings],
            )
        case "overdue":
            what, advice, buttons = "A check was due and has not ended.", "Start one now.", [again]
        case "rolled back":
            what, advice, buttons = "The wrapper was rolled back.", "See what a check makes of it.", [again]
        case _:
            what = "Only a part of the results is read, so none counts as removed."
            advice, buttons = "This often passes. If it stays, read fewer pages.", [again, settings]
    return Trouble(state, name, what, advice, buttons)


def _lost_fields(workspace: Workspace, name: str, keyword: str) -> list[str]:
    version, state = workspace.versions.latest(name), next(iter(workspace.listings.current(name, keyword)), None)
    if version is None or state is None:
        return []
    needed = (each for each, field in version.wrapper.fields.items() if not (field.gone or field.optional))
    return [each for each in needed if state.record.notes.get(each) == LOST]
