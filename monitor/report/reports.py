"""Rendering the templates, and keeping the results in reports/."""

import base64
import logging
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta, tzinfo
from functools import cache, partial
from itertools import count
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, StrictUndefined, TemplateError

from monitor.clock import now
from monitor.fields.registry import type_names
from monitor.report.change_entries import ChangeEntry, is_web_link, tally
from monitor.report.excerpts import differing_parts
from monitor.report.times import from_now, local_time
from monitor.report.word_changes import changed_places, is_long
from monitor.report.wrapper_report import WrapperReport
from monitor.store.files import shipped, write_whole
from monitor.store.workspace import Workspace

log = logging.getLogger(__name__)
_SCREENSHOT = re.compile(r"<figure class=\"screenshot\">.*?</figure>", re.S)


@cache
def _environment(zone: tzinfo, *folders: Path) -> Environment:
    loader = ChoiceLoader([FileSystemLoader(folder, encoding="utf-8-sig") for folder in folders])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.tests["web_link"] = is_web_link
    environment.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "tally": tally}
    environment.filters |= {"from_now": from_now, "differing_from": differing_parts}
    environment.globals |= {"is_long": is_long, "changed_places": changed_places, "type_names": type_names}
    environment.filters["local_time"] = partial(local_time, zone=zone)
    environment.globals["zone"] = zone
    return environment


class Reports:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def render(self, template: str, **context: object) -> str:
        """By the workspace's own templates where it has any, unless they fail."""
        context["now"] = now()
        zone = self._workspace.config.zone
        try:
            html = (
                _environment(zone, self._workspace.folder / "templates", shipped("templates"))
                .get_template(template)
                .render(context)
            )
        except (TemplateError, UnicodeError, TypeError) as error:
            log.error("The workspace's templates failed on %s, so the built-in ones were used: %s", template, error)
            html = _environment(zone, shipped("templates")).get_template(template).render(context)
        return self._workspace.config.secrets.hide(html)

    def fragment(self, report: WrapperReport) -> str:
        """For an alert. It leaves the machine, so it has no screenshot, which might show a logged-in page."""
        return self.render("wrapper_body.html", report=replace(report, screenshot=None), in_mail=True)

    def file_wrapper_report(self, report: WrapperReport) -> str:
        """Returns its name. The file is written once the transaction is committed."""
        name = self._free_name(report.site, report.kind)
        picture = _picture_name(name)
        if report.screenshot:
            self._write(picture, lambda: report.screenshot or b"")
        self._write(name, lambda: self.render("wrapper.html", report=replace(report, screenshot_file=picture)))
        return name

    def file_changes_report(self, site: str, keyword: str, entries: list[ChangeEntry]) -> str:
        name = self._free_name(site, "changes")
        self._write(name, lambda: self.render("changes.html", site=site, keyword=keyword, entries=entries))
        return name

    def screenshot_of(self, name: str | None) -> str | None:
        """The name of a report's picture, if it has one."""
        picture = name and _picture_name(name)
        return picture if picture and (self._workspace.reports / picture).exists() else None

    def drop_old_evidence(self) -> None:
        """Saved pages, the screenshots in their reports, and what items' pages said, which is then read again."""
        before = now() - timedelta(seconds=self._workspace.config.settings.storage.keep_evidence)
        self._workspace.items.drop(before)
        for name in self._workspace.repairs.drop_pages(before):
            path = self._workspace.reports / name
            path.with_name(_picture_name(name)).unlink(missing_ok=True)
            if path.exists():
                write_whole(path, _SCREENSHOT.sub("", path.read_text(encoding="utf-8")))

    def _free_name(self, site: str, kind: str) -> str:
        stem = f"{site}-{now():%Y%m%d-%H%M%S}-{kind.replace(' ', '-')}"
        names = (f"{stem}{f'-{number}' if number > 1 else ''}.html" for number in count(1))
        return next(name for name in names if not (self._workspace.reports / name).exists())

    def _write(self, name: str, content: Callable[[], str | bytes]) -> None:
        """A report that cannot be written does not cost the check."""

        def write() -> None:
            try:
                write_whole(self._workspace.reports / name, content())
            except OSError as error:
                log.error("The report %s was not written: %s", name, error)

        self._workspace.db.after_commit(write)


def _picture_name(report: str) -> str:
    return f"{report.removesuffix('.html')}.jpg"
