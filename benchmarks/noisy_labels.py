"""Learning against the annotator's quality.

PYTHONPATH=PAGES/scorecard:. python benchmarks/noisy_labels.py PAGES
"""

import random
import sys
from dataclasses import replace
from itertools import product
from multiprocessing import Pool
from pathlib import Path
from statistics import mean

from scorecard_cases import page_of, scorecard_cases

from monitor.extract.shapes import plain
from monitor.interpret import creation
from monitor.interpret.labels.noisy import Labels
from monitor.interpret.page_index import PageIndex
from monitor.scoring import Models, shipped
from training.first_lessons import noisy_labels

PRECISIONS, RECALLS = (0.3, 0.6, 0.9), (0.1, 0.3)


def f1(found, right):
    found, right = set(map(plain, found)), set(map(plain, right))
    return 2 * len(found & right) / (len(found) + len(right))


def three_ways(case, precision, recall):
    """On the pages that are learned from: one rule from all the labels, the paper's ranking alone, and `learn`."""
    pages = list(map(page_of, case.before))
    right = [record["title"] for page in case.before for record in page.records if record["title"]]
    annotator = noisy_labels(pages, right, recall, precision, random.Random(case.name))
    index = PageIndex(pages)
    labels = Labels(annotator, index)
    naive = labels.nodes and labels.as_nodes(
        labels.inductor.extract(labels.inductor.induce(labels.as_set(labels.nodes)))
    )
    paper = next(iter(labels.best_lists(shipped("list prior").weights, 8)), [])
    made = creation.create(creation.LearningTask(index, Models(), {"title": annotator}))
    learned = [row["title"] for row in index.values(made.layout) if "title" in row] if made else []
    return f1(map(index.text, naive), right), f1(map(index.text, paper), right), f1(learned, right)


def main():
    scored = scorecard_cases(Path(sys.argv[1]))
    cases = [replace(case, before=case.before[:2]) for case in scored if case.suite == "learn"]
    print(f"{'precision':>10}{'recall':>8}{'naive':>8}{'paper':>8}{'learn':>8}")
    with Pool() as pool:
        for precision, recall in product(PRECISIONS, RECALLS):
            scores = pool.starmap(three_ways, [(case, precision, recall) for case in cases])
            print(f"{precision:10}{recall:8}" + "".join(f"{mean(column):8.2f}" for column in zip(*scores)))


if __name__ == "__main__":
    main()
