"""Learning against the annotator's quality, and what ranking phrases across sites adds to discovery.

PYTHONPATH=SCORECARD:training python benchmarks/noisy_labels.py
"""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import product
from multiprocessing import Pool
from statistics import mean

import corpus_cases as corpus
from lessons import noisy_labels

from monitor.extract.records import extract
from monitor.extract.shapes import plain
from monitor.induce import creation
from monitor.induce.labels.annotators import Annotator
from monitor.induce.labels.noisy import Labels
from monitor.induce.page_index import PageIndex
from monitor.scoring import shipped_weights

PRECISIONS, RECALLS = (0.3, 0.6, 0.9), (0.1, 0.3)


def f1(found, right):
    found, right = set(map(plain, found)), set(map(plain, right))
    return 2 * len(found & right) / (len(found) + len(right))


def three_ways(case, precision, recall):
    """On the pages that are learned from: one rule from all the labels, the paper's ranking alone, and `learn`."""
    pages, annotator = list(map(corpus.page_of, case.before)), Annotator()
    annotator.add_entries(noisy_labels(case.before, "title", recall, precision, random.Random(case.name)))
    index = PageIndex(pages)
    labels = Labels(annotator, index)
    naive = labels.nodes and labels.as_nodes(
        labels.inductor.extract(labels.inductor.induce(labels.as_set(labels.nodes)))
    )
    paper = next(iter(labels.best_lists(shipped_weights()["list prior"], 8)), [])
    made = creation.create(creation.LearningTask(index, shipped_weights(), {"title": annotator}))
    learned = [row["title"] for row in index.values(made.layout) if "title" in row] if made else []
    right = [record["title"] for page in case.before for record in page.records if record["title"]]
    return f1(map(index.text, naive), right), f1(map(index.text, paper), right), f1(learned, right)


def right_share(cases, together):
    groups = defaultdict(list)
    for case in cases:
        groups[case.page.keyword if together else case.name].append(case)
    right = 0
    for group in groups.values():
        made = dict(creation.discover({case.name: [corpus.page_of(case.page)] for case in group}))
        for case in group:
            if made[case.name] and made[case.name].confidence >= creation.CONFIDENT:
                records = extract(made[case.name].layout, corpus.page_of(case.page)).records(None)
                right += corpus.scored(records, case.page, ["url"]).verdict == "right"
    return right / len(cases)


def main():
    scored = corpus.load()[0]
    cases = [replace(case, before=case.before[:2]) for case in scored if case.suite == "learn"]
    print(f"{'precision':>10}{'recall':>8}{'naive':>8}{'paper':>8}{'learn':>8}")
    with Pool() as pool:
        for precision, recall in product(PRECISIONS, RECALLS):
            scores = pool.starmap(three_ways, [(case, precision, recall) for case in cases])
            print(f"{precision:10}{recall:8}" + "".join(f"{mean(column):8.2f}" for column in zip(*scores)))
        cases = [case for case in scored if case.suite == "cross-site"]
        alone, together = pool.starmap(right_share, [(cases, False), (cases, True)])
    print(f"cross-site suite: {alone:.1%} right one site at a time, {together:.1%} together")


if __name__ == "__main__":
    main()
