"""What `add`, `discover` and `learn` share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import (
    read_page,
    show_report,
)
from monitor.errors import PageError, UsageError

if TYPE_CHECKING:
    from monitor.config.site import Site
    from monitor.interpret.labels.annotators import Annotator
    from monitor.pages.page import Page
    from monitor.store.versions import Cause
    from monitor.store.workspace import Workspace
    from monitor.verify.drafting import Draft

Force = Annotated[bool, typer.Option("--force", help="Replace a wrapper that exists.")]
Single = Annotated[bool, typer.Option("--single", help="Each page is about one item, and is not a list.")]
Examples = Annotated[
    list[str] | None, typer.Option("--example", metavar="FIELD=TEXT", help="One value as the page shows it.")
]
SavedPages = Annotated[
    list[Path] | None,
    typer.Option("--page", exists=True, dir_okay=False, help="A saved page, in place of fetches. Repeatable."),
]
_LARGEST_DICTIONARY = 100_000_000


def annotators_from(dictionaries: list[str], patterns: list[str], examples: list[str]) -> dict[str, "Annotator"]:
    from monitor.interpret.labels.annotators import Annotator

    annotators: dict[str, Annotator] = {}
    for option, values in (("--dictionary", dictionaries), ("--example", examples), ("--pattern", patterns)):
        for given in values:
            name, _, value = (part.strip() for part in given.partition("="))
            if not (name and value):
                raise UsageError(f"{option} {given}: write the field's name, then =, then the {option[2:]}")
            annotator = annotators.setdefault(name, Annotator())
            if option == "--dictionary":
                annotator.add_dictionary(_read_dictionary(Path(value).expanduser()), header=name)
            elif option == "--example":
                annotator.add_example(value)
            else:
                try:
                    annotator.patterns.append(re.compile(value))
                except re.error as error:
                    raise UsageError(f"--pattern {given}: {error}") from None
    return annotators


def _read_dictionary(path: Path) -> str:
    from charset_normalizer import from_path

    if not path.is_file() or path.stat().st_size > _LARGEST_DICTIONARY:
        raise UsageError(f"{path} is not a file of up to {_LARGEST_DICTIONARY // 1_000_000} MB")
    text = str(from_path(path).best() or "")
    if not text.strip():
        raise UsageError(f"{path} holds no text; save it as plain text or CSV, one entry a line")
    return text


def _pages(
    workspace: "Workspace", sites: Mapping[str, "Site"], saved: Sequence[Path] | None
) -> Mapping[str, "list[Page] | PageError"]:
    import asyncio
    from itertools import cycle

    from monitor.cli import output
    from monitor.fetch.fetcher import Fetcher
    from monitor.fetch.local import LocalBackend
    from monitor.manage.drafts import fetch_samples
    from monitor.pages.page import Page

    async def of_site(fetcher: Fetcher, name: str) -> list[Page] | PageError:
        try:
            return await fetch_samples(workspace, fetcher, workspace.config, name)
        except PageError as error:
            return error

    async def of_all() -> dict[str, list[Page] | PageError]:
        async with Fetcher(LocalBackend(workspace.config.settings.browser)) as fetcher:
            return dict(zip(sites, await asyncio.gather(*(of_site(fetcher, name) for name in sites))))

    if saved:
        ((name, site),) = sites.items()
        return {
            name: [
                Page(site.url_for(keyword), read_page(path), keyword)
                for path, keyword in zip(saved, cycle(site.searches))
            ]
        }
    with output.progress("Fetching"):
        return asyncio.run(of_all())


def learned_draft(
    workspace: "Workspace", name: str, annotators: dict[str, "Annotator"], saved: Sequence[Path] | None, single: bool
) -> "Draft":
    from monitor.check.waiting import circumstances
    from monitor.cli import output
    from monitor.interpret import creation
    from monitor.interpret.labels.annotators import Annotator
    from monitor.manage.drafts import seen_elsewhere
    from monitor.verify.drafting import Draft, try_out

    for field in list(annotators) or ["title"]:
        if values := seen_elsewhere(workspace, [name], field):
            annotators.setdefault(field, Annotator()).add_entries(values)
    if not annotators:
        raise UsageError("give --dictionary, --pattern or --example: no other site has titles to learn from yet")
    site = workspace.config.settings.sites[workspace.config.owner_of(name)]
    pages = _pages(workspace, {name: site}, saved)[name]
    if isinstance(pages, PageError):
        return Draft(name, str(pages))
    try:
        with output.progress("Learning"):
            return try_out(circumstances(name, site), pages, creation.learn(pages, annotators, single, site.locale))
    except creation.Unlabelled as error:
        return Draft(name, str(error))


def add_fields(
    workspace: "Workspace", name: str, annotators: dict[str, "Annotator"], saved: Sequence[Path] | None
) -> None:
    import asyncio

    from monitor.cli import output
    from monitor.extract.records import extract
    from monitor.interpret import creation
    from monitor.manage.drafts import revise
    from monitor.verify.corrected import Edit

    site = workspace.config.settings.sites[workspace.config.owner_of(name)]
    pages = _pages(workspace, {name: site}, saved)[name]
    if isinstance(pages, PageError):
        raise pages
    layout = workspace.versions.sync(name).wrapper.layouts[0]
    fields = creation.further(pages, layout, annotators, site.locale)
    version = asyncio.run(revise(workspace, name, Edit(layout, layout.with_fields(fields)), "learned"))
    output.show_records(extract(version.wrapper, pages[0]).records(site.locale))
    output.say(f"Added {', '.join(fields)} to {workspace.versions.path(name)}")
    show_report(workspace, version)


def discovered_drafts(workspace: "Workspace", names: list[str], saved: Sequence[Path] | None) -> Iterable["Draft"]:
    from monitor.check.waiting import circumstances
    from monitor.cli import output
    from monitor.interpret.creation_tasks import discovery_tasks
    from monitor.manage.drafts import seen_elsewhere
    from monitor.verify.drafting import Draft, discovered

    sites = {name: workspace.config.settings.sites[name] for name in names}
    fetched = _pages(workspace, sites, saved)
    pages = {name: each for name, each in fetched.items() if isinstance(each, list)}
    yield from (Draft(name, str(error)) for name, error in fetched.items() if name not in pages)
    with output.progress("Discovering", len(pages)) as advance:
        for name, task in discovery_tasks(pages, seen_elsewhere(workspace, names, "title")):
            yield discovered(circumstances(name, sites[name]), pages[name], task)
            advance()


def conclude(workspace: "Workspace", draft: "Draft", cause: "Cause", force: bool) -> bool:
    """Show the records and, unless there is a refusal, write the wrapper."""
    import asyncio

    from monitor.cli import output
    from monitor.manage.drafts import install

    if draft.refusal:
        output.say(
            output.safe(draft.site, "bold"), workspace.config.secrets.hide(f"has no new wrapper: {draft.refusal}.")
        )
        show_choices(draft, ["learn", "--site", draft.site])
        return False
    version = asyncio.run(install(workspace, draft, cause, force))
    show_draft(draft)
    output.say(f"Wrote {workspace.versions.path(draft.site)}")
    show_report(workspace, version)
    return True


def show_draft(draft: "Draft") -> None:
    from monitor.cli import output

    count = len(draft.records)
    output.say(
        output.safe(draft.site, "bold"), f"{count} record{'s' * (count != 1)}, confidence {draft.confidence:.2f}"
    )
    output.show_records(draft.records)


def show_choices(draft: "Draft", command: Sequence[str]) -> None:
    """Show the likeliest lists that the draft has not taken, each with the command that takes it."""
    import shlex

    from monitor.cli import output

    for each in draft.other_lists:
        examples = [each.titles[0], each.titles[-1]]
        output.say(f"The page also has a list of {each.size}:", " · ".join(title[:50] for title in each.titles[:3]))
        output.say(" ", shlex.join(["recordmon", *command, *(f"--example=title={title}" for title in examples)]))
    if draft.wrapper and draft.refusal:
        output.say("For anything else, give a few values of each field with --example FIELD=TEXT.")
        output.say("For a page about one item, add --single.")
