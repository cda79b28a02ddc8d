"""Records that are missing because the reading went wrong must not be taken for removed."""

from monitor.check.outcome import Outcome
from monitor.config.site import Site
from monitor.induce.judgement import LAST_FEW
from monitor.store.database import Row


def doubt_completeness(outcome: Outcome, site: Site, last: Row) -> None:
    """`last` is what the search's last published check left behind."""
    if outcome.publishes and outcome.complete and (why := _doubt(outcome, site, last)):
        outcome.complete = False
        outcome.message = (
            f"Partly read: {why}. If the missing records really are gone, "
            f"say so with `recordmon run --site {outcome.site} --trust-empty`."
        )


def _doubt(outcome: Outcome, site: Site, last: Row) -> str:
    fetched, count = outcome.fetched, len(outcome.records)
    assert fetched
    missing = (last["records"] or 0) - count
    if missing > 0 and fetched.failures > last["failures"]:  # some pages always have a request that fails
        return "records are missing, and a request that the page made has failed"
    if missing <= LAST_FEW:
        return ""
    # A list does not shrink to exactly a full page by chance.
    if site.has_pages and outcome.page_size is None and last["page_size"] and last["page_size"] <= count:
        how = "next_page leads nowhere" if site.next_page else "no other follows it"
        return f"the first page is full, but {how} now"
    return "the last page is full, and the next says nothing of an end" if fetched.ends_abruptly else ""
