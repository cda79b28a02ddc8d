"""The tables of `status` and `history`."""

from monitor.cli.output import say, table
from monitor.clock import now
from monitor.report.standing import Standing, state_of
from monitor.report.times import local_time
from monitor.store.rows import Check, LoggedChange, Repair
from monitor.store.versions import Version
from monitor.store.workspace import Workspace


def show_status(workspace: Workspace, searches: list[Standing]) -> None:
    header = ["site", "keyword", "status", "records", "last check", "next", "wrapper"]
    header += ["shortcut"] * any(row["shortcut"] for row in searches)
    table(header, (_search(row)[: len(header)] for row in searches))
    troubles = ((row["site"], row["message"]) for row in searches if row["message"] and row["status"] != "empty")
    for site, message in dict.fromkeys(troubles):
        say(f"{site}: {message}")
    for site, proposal in {row["proposal"]["wrapper"]: row["proposal"] for row in searches if row["proposal"]}.items():
        say(f"{site}: a repair is waiting. See {proposal['report']}, then: recordmon repair --site {site} --accept")
    for waiting in workspace.outbox.waiting():
        why = waiting.error or f"due {local_time(waiting.due_at) or 'soon'}"
        if not (target := workspace.config.settings.alerts.get(waiting.target)):
            why = "the target is no longer in the config"
        elif target.is_quiet_at(now()):
            why = "held until its quiet hours end"
        say(f"{waiting.alerts} alert(s) to {waiting.target} waiting since {local_time(waiting.since)}: {why}.")


def show_history(workspace: Workspace, site: str, limit: int) -> None:
    changes = list(workspace.records.changes(site, newest=limit))[::-1]
    tables = {
        "wrapper versions": list(map(_version, workspace.versions.history(site, limit))),
        "repair attempts": list(map(_repair, workspace.repairs.newest(site, limit))),
        "checks": list(map(_check, workspace.log.checks(site, limit))),
        "record changes": list(map(_change, changes)),
    }
    for title, rows in tables.items():
        if rows:
            table(list(rows[0]), (list(row.values()) for row in rows), f"{site}: {title}")
            say()
    if not any(tables.values()):
        say(f"{site} has no history yet.")


def _search(row: Standing) -> list[object]:
    due = "overdue" if row["overdue"] else local_time(row["due_at"]) or "now" * (row["state"] != "paused")
    version = row["version"] and f"v{row['version']}"
    return [
        row["site"],
        row["keyword"],
        row["state"],
        row["records"],
        local_time(row["checked_at"]),
        due,
        version,
        row["shortcut"],
    ]


def _version(version: Version) -> dict[str, object]:
    cause = version.cause + f" to {version.restores}" * bool(version.restores) + " (undone)" * bool(version.undone_at)
    return {"version": version.number, "when": local_time(version.created_at), "cause": cause, "report": version.report}


def _repair(repair: Repair) -> dict[str, object]:
    return {
        "number": repair.id,
        "when": local_time(repair.created_at),
        "keyword": repair.keyword,
        "outcome": repair.outcome,
        "confidence": None if repair.confidence is None else f"{repair.confidence:.2f}",
        "times": repair.attempts,
        "report": repair.report,
    }


def _check(check: Check) -> dict[str, object]:
    return {
        "when": local_time(check.started_at),
        "keyword": check.keyword,
        "status": state_of(check),
        "records": check.records,
        "message": check.message,
    }


def _change(change: LoggedChange) -> dict[str, object]:
    return {
        "when": local_time(change.at),
        "keyword": change.keyword,
        "change": change.kind,
        "record": change.name,
        "fields": "; ".join(f"{name}: {old} → {new}" for name, (old, new) in change.differences.items()),
    }
