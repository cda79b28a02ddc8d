"""Gathering, from the store and the config, what a decision is made from."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from pydantic import TypeAdapter

from monitor.changes.diff import Known
from monitor.changes.noise import Noise
from monitor.check.outcome import Options
from monitor.config.secrets import Secrets
from monitor.config.site import Site
from monitor.extract.wrapper import title_field
from monitor.interpret.control_repair import Control
from monitor.store.control_signatures import signature_key
from monitor.store.database import as_json
from monitor.store.rows import SearchState
from monitor.store.versions import Version, load_signatures
from monitor.store.workspace import Workspace
from monitor.store.wrapper_text import parse_wrapper
from monitor.verify.company import MOST_PAGES
from monitor.verify.gathering import Archive, Proposal
from monitor.verify.inputs import History, Memory

_MOST_TITLES = 2000
_MOST_PROPOSALS = 20


def memory_of(workspace: Workspace, version: Version, site: Site, options: Options) -> Memory:
    name = version.site
    is_asked_for = options.by_hand and site.repair == "off"
    return Memory(
        wrapper=version.wrapper,
        signatures=workspace.versions.signatures(version),
        site=name,
        controls=known_controls(workspace, name, site),
        threshold=site.threshold,
        repair="accept" if options.accept else "auto" if is_asked_for else site.repair,
        locale=site.locale,
        key=site.key,
        paging="link" if site.next_page else "other" if site.has_pages else "",
        reads_items=site.follow is not None and name == site.follow.wrapper,
        has_login=site.login is not None,
        trusts=options.trust_empty or options.accept or options.saved_page is not None,
        rolled_back=workspace.versions.rolled_back(name),
        rejected=workspace.repairs.rejected(name),
        refused=workspace.repairs.refusals(name),
        can_refetch=options.saved_page is None,
    )


def archive_of(workspace: Workspace, version: Version, site: Site) -> Archive:
    name, layouts = version.site, version.wrapper.layouts
    healthy = {each.record.expression: workspace.healthy_pages.of(name, each) for each in layouts}
    proposals = workspace.repairs.proposals(name)
    proposed = (workspace.repairs.page_of(each.id) for each in proposals[: MOST_PAGES - 1])
    return Archive(
        {record: page for record, page in healthy.items() if page},
        list(filter(None, proposed)),
        list(islice(_titles_elsewhere(workspace, name, site), _MOST_TITLES)),
        [
            Proposal(each.id, each.keyword, parse_wrapper(each.wrapper).layouts[0], signature)
            for each in proposals[:_MOST_PROPOSALS]
            for signature in load_signatures(each.signatures or "[]")
        ],
    )


def _titles_elsewhere(workspace: Workspace, name: str, site: Site) -> Iterator[str]:
    """What other sites give for the same keywords."""
    for other, settings in workspace.config.settings.sites.items():
        for keyword in set(settings.keywords) & set(site.keywords) if other != name else ():
            yield from filter(
                None, (each.record.raw.get("title") for each in workspace.records.in_view(other, keyword))
            )


def history_of(
    workspace: Workspace, version: Version, site: Site, keyword: str, known: Sequence[Known], is_troubled: bool
) -> History:
    state = workspace.log.search(version.site, keyword)
    is_compared = is_in_scope(state, site, workspace.config.secrets)
    # The page of one item keeps its name, so that is found even after the item has gone.
    last = known or workspace.records.namesakes(version.site, "page", keyword)
    return History(
        known=[each.record for each in known if not each.misses],
        missed=[each.record for each in known if each.misses],
        last_title=(last and last[0].record.raw.get(title_field(version.wrapper.fields))) or "",
        count=state.records if is_compared else None,
        has_worked=state.records is not None,
        page_size=state.page_size if is_compared else None,
        failures=state.failures,
        was_redirected=None if state.redirected is None or not is_compared else bool(state.redirected),
        noise=noise_of(state),
        doubt=state.doubt,
        doubt_checks=state.doubt_checks,
        is_reread=bool(state.reread),
        is_troubled=is_troubled,
    )


def scope_of(site: Site, secrets: Secrets) -> str:
    """Whatever decides which records are in view, how they are read or what makes them the same. No secret does."""
    url, *query = map(secrets.masked, (site.url, *site.query))
    settings = [url, site.has_pages and site.max_pages, site.key, site.locale, *query]
    return f"{zlib.crc32(as_json(settings).encode()):08x}"


def is_in_scope(state: SearchState, site: Site, secrets: Secrets) -> bool:
    """The scopes that 0.2.0 stored were made with the secrets in them."""
    return state.scope in (scope_of(site, secrets), scope_of(site, Secrets("")))


def noise_of(state: SearchState) -> Noise:
    return _codec().validate_json(state.noise) if state.noise else Noise()


def dump_noise(noise: Noise) -> str | None:
    return None if noise == Noise() else _codec().dump_json(noise).decode()


@cache
def _codec() -> TypeAdapter[Noise]:
    return TypeAdapter(Noise)


def known_controls(workspace: Workspace, name: str, site: Site) -> dict[str, Control]:
    """For each of the config's selectors, the one that is in use, and its signature."""
    steps = (*site.steps, *(site.login.steps if site.login else ()))
    selectors = {str(each): each for each in (site.next_page, *(step.control for step in steps)) if each}
    owner = workspace.config.settings.owners.get(name, name)
    if not (selectors and (version := workspace.versions.latest(owner))):
        return {}
    signatures = workspace.controls.of(owner)
    replaced = version.wrapper.controls
    return {
        key: Control(replaced.get(key, selector), signatures.get(signature_key(key, replaced.get(key))))
        for key, selector in selectors.items()
    }
