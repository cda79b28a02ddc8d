"""The tables of `status` and `history`."""

import json

from monitor.cli.output import say, table
from monitor.report.times import local_time
from monitor.store.database import Row
from monitor.store.workspace import Workspace


def show_status(workspace: Workspace, searches: list[Row]) -> None:
    header = ["site", "keyword", "status", "records", "last check", "next", "wrapper"]
    header += ["shortcut"] * any(row["shortcut"] for row in searches)
    table(header, (_search(row)[: len(header)] for row in searches))
    troubles = ((row["site"], row["message"]) for row in searches if row["message"] and row["status"] != "empty")
    for site, message in dict.fromkeys(troubles):
        say(f"{site}: {message}")
    for site, proposal in {row["proposal"]["wrapper"]: row["proposal"] for row in searches if row["proposal"]}.items():
        say(f"{site}: a repair is waiting. See {proposal['report']}, then: recordmon repair --site {site} --accept")
    for waiting in workspace.outbox.waiting():
        why = waiting["error"] or f"due {local_time(waiting['due_at']) or 'soon'}"
        if waiting["target"] not in workspace.config.settings.alerts:
            why = "the target is no longer in the config"
        say(f"{waiting['alerts']} alert(s) to {waiting['target']} waiting since {local_time(waiting['since'])}: {why}.")


def show_history(workspace: Workspace, site: str, limit: int) -> None:
    changes = list(workspace.records.changes(site, newest=limit))[::-1]
    tables = {
        "wrapper versions": list(map(_version, workspace.versions.history(site, limit))),
        "repair attempts": list(map(_repair, workspace.log.repairs(site, limit))),
        "checks": list(map(_check, workspace.log.checks(site, limit))),
        "record changes": list(map(_change, changes)),
    }
    for title, rows in tables.items():
        if rows:
            table(list(rows[0]), (list(row.values()) for row in rows), f"{site}: {title}")
            say()
    if not any(tables.values()):
        say(f"{site} has no history yet.")


def _search(row: Row) -> list[object]:
    due = "overdue" if row["overdue"] else local_time(row["due_at"]) or "now"
    version = row["version"] and f"v{row['version']}"
    return [
        row["site"],
        row["keyword"],
        row["status"],
        row["records"],
        local_time(row["checked_at"]),
        due,
        version,
        row["shortcut"],
    ]


def _version(row: Row) -> Row:
    cause = row["cause"] + f" to {row['restores']}" * bool(row["restores"]) + " (undone)" * bool(row["undone_at"])
    return {"version": row["number"], "when": local_time(row["created_at"]), "cause": cause, "report": row["report"]}


def _repair(row: Row) -> Row:
    confidence = None if row["confidence"] is None else f"{row['confidence']:.2f}"
    when = {"number": row["id"], "when": local_time(row["created_at"]), "keyword": row["keyword"]}
    return when | {
        "outcome": row["outcome"],
        "confidence": confidence,
        "times": row["attempts"],
        "report": row["report"],
    }


def _check(row: Row) -> Row:
    return {"when": local_time(row["started_at"])} | {
        key: row[key] for key in ("keyword", "status", "records", "message")
    }


def _change(row: Row) -> Row:
    fields = json.loads(row["fields"] or "{}").items()
    differences = "; ".join(f"{name}: {each['before']} → {each['after']}" for name, each in fields)
    when = {"when": local_time(row["at"]), "keyword": row["keyword"]}
    return when | {"change": row["kind"], "record": row["name"], "fields": differences}
