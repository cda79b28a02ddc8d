"""`recordmon preview`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.drafting import show_draft
from monitor.cli.options import ConfigOption, JsonOption, config_path, read_page
from monitor.cli.pipes import say_json
from monitor.cli.plans import FetcherOption, Keywords, LocaleOption, plan_for, show_plan
from monitor.errors import RecordmonError

if TYPE_CHECKING:
    from monitor.manage.new_site import NewSite, Plan

_NAME = "site"
_NO_ADDRESS = "https://saved.invalid/"


def preview(
    pages: Annotated[list[str], typer.Argument(metavar="URL|FILE...", help="Addresses, or saved pages.")],
    keyword: Keywords = None,
    fetcher: FetcherOption = None,
    locale: LocaleOption = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Show what `add` would find, and write nothing."""
    from monitor.manage.new_site import NewSite
    from monitor.verify.drafting import summary

    has_failed = False
    for given in pages:
        new = NewSite(config_path(config), _NAME, given, keyword or [], {"fetcher": fetcher, "locale": locale})
        try:
            plan = plan_for(new) if given.lower().startswith(("http://", "https://")) else _of_saved(new, locale)
        except (RecordmonError, OSError) as error:
            from monitor.cli import output

            has_failed = True
            output.err.print(output.safe(f"recordmon: {given}: {error}"), soft_wrap=True)
            if as_json:
                say_json({"page": given, **summary(None, None), "message": str(error)})
            continue
        if as_json:
            say_json({"page": given, **summary(plan.draft, plan.page)})
        elif plan.page.url == _NO_ADDRESS:
            _show_without_address(given, plan)
        else:
            show_plan(plan, new if given == plan.new.url else replace(plan.new, settings={}))
    raise typer.Exit(int(has_failed))


def _show_without_address(given: str, plan: "Plan") -> None:
    from monitor.cli import output

    if plan.draft.refusal:
        output.say(output.safe(given, "bold"), f"would be refused: {plan.draft.refusal}.")
    else:
        show_draft(replace(plan.draft, site=given))


def _of_saved(new: "NewSite", locale: str | None) -> "Plan":
    from monitor.manage.new_site import Plan
    from monitor.pages.page import Page
    from monitor.verify.drafting import Circumstances, for_any_address

    saved = Page(_NO_ADDRESS, read_page(Path(new.url)), next(iter(new.keywords), ""))
    page = replace(saved, url=saved.base, source=saved.root)
    draft = for_any_address(Circumstances(_NAME, locale, can_click=True), [page])
    settings = {"next_page": draft.next_page and draft.next_page.xpath}
    return Plan(replace(new, url=page.url.replace("{", "%7B"), keywords=[], settings=settings), draft, page)
