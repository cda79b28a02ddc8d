"""Cross-validation by site: one set of weights for each fold, fitted without it, and a last that has seen all."""

import zlib
from collections import defaultdict

from softmax import fit

FOLDS = 5


class Folds:
    def __init__(self, pool, start=()):
        self._pool = pool
        self.weights = [defaultdict(dict, start) for _ in range(FOLDS + 1)]

    def unseen(self, site):
        return self.weights[zlib.crc32(site[::-1].encode()) % FOLDS]

    def each(self, job, lessons):
        return self._pool.starmap(job, [(lesson, self.unseen(lesson.case.site)) for lesson in lessons], 4)

    def gathered(self, job, lessons):
        return [item for items in self.each(job, lessons) for item in items]

    def fit(self, choices, **settings):
        folds = ([choice for choice in choices if self.unseen(choice.site) is not each] for each in self.weights)
        jobs = [self._pool.apply_async(fit, (fold,), settings) for fold in folds] if choices else []
        for weights, job in zip(self.weights, jobs):
            weights.update(job.get())
