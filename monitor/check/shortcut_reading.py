"""The work that shortcuts do on pages and responses, in the sandbox."""

from monitor.check.proof import dump_samples, load_samples
from monitor.derive.derivation import Derivation, derivation_of, sample_of, with_sample
from monitor.derive.script_inputs import ScriptInputs, script_inputs
from monitor.digests import digest
from monitor.verify.decision import decide
from monitor.verify.inputs import Fetched, Memory
from monitor.verify.search import Search
from monitor.verify.verdict import Verdict


def decide_plain(search: Search, memory: Memory, before: ScriptInputs) -> tuple[Verdict, ScriptInputs]:
    (verdict,) = decide([search], memory).verdicts
    return verdict, script_inputs(search.fetched.pages, before)


def learn_from_visit(
    stored: str | None, fetched: Fetched, verdict: Verdict, basis: int, locale: str | None
) -> tuple[str | None, Derivation | None]:
    """The samples to store in place of these, and what they prove. A visit that no list explains ends them all."""
    resources = fetched.resources or ()
    bodies = {each.url: each.json for each in resources if each.json}
    settings = {
        url: digest(repr([basis, *sorted((each.url, each.digest) for each in resources if each.url != url)]))
        for url in bodies
    }
    sample = sample_of(bodies, settings, verdict.records)
    if not (sample and verdict.layout):
        return None, None
    samples = with_sample(load_samples(stored), sample)
    return dump_samples(samples), derivation_of(samples, verdict.layout, fetched.pages[0], locale)
