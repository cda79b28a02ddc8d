"""Cross-validation by site: one set of models for each fold, fitted without it, and a last that has seen all."""

import multiprocessing
import zlib
from itertools import chain

from monitor.scoring import Models
from training.models import fit

FOLDS = 5
_calls = []  # that the workers inherit, which is quicker than sending them


def fold_of(site):
    return zlib.crc32(site[::-1].encode()) % FOLDS


def in_parallel(job, calls):
    """Return what the job gives for each tuple of arguments."""
    _calls[:] = [(job, arguments) for arguments in calls]
    with multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(_call, range(len(_calls)), chunksize=1)


def _call(number):
    job, arguments = _calls[number]
    return job(*arguments)


class Folds:
    def __init__(self):
        self.models = [Models() for _ in range(FOLDS + 1)]

    def unseen(self, site):
        """Return the models that have not been fitted on the site."""
        return self.models[fold_of(site)]

    def each(self, job, lessons):
        return in_parallel(job, [(lesson, self.unseen(lesson.site)) for lesson in lessons])

    def gathered(self, job, lessons):
        return list(chain.from_iterable(self.each(job, lessons)))

    def fit(self, choices, settings):
        """Fit the models of these choices, and print how often they are right on real sites that are new to them."""
        folds = ([choice for choice in choices if fold_of(choice.site) != left_out] for left_out in range(FOLDS + 1))
        for models, fitted in zip(self.models, in_parallel(fit, [(fold, settings) for fold in folds])):
            models.update(fitted)
        for kind in sorted({choice.kind for choice in choices}):
            real = [each for each in choices if each.kind == kind and not each.site.startswith("made-up")]
            possible = sum(any(choice.right) for choice in real)
            print(
                f"{kind}: {sum(map(self.chooses_rightly, real))} right, of {possible} possible and {len(real)}",
                flush=True,
            )

    def chooses_rightly(self, choice):
        scores = self.unseen(choice.site)[choice.kind].scores(choice.options)
        return any(choice.right) and choice.right[scores.index(max(scores))]
