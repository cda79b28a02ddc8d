"""Each search's spells of trouble."""

from monitor.store.database import Database
from monitor.store.rows import Incident


class Incidents:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, site: str) -> dict[str, Incident]:
        """The open ones, by keyword."""
        found = self._db.each_as(Incident, "SELECT * FROM incidents WHERE site = ? AND closed_at IS NULL", site)
        return {incident.keyword: incident for incident in found}

    def all_open(self) -> list[Incident]:
        sql = "SELECT * FROM incidents INDEXED BY open_incidents WHERE closed_at IS NULL"
        return list(self._db.each_as(Incident, sql))

    def save(self, incident: Incident) -> None:
        if incident.id:
            self._db.update("incidents", **vars(incident))
        else:
            self._db.add("incidents", incident)
