"""Fit the models in monitor/weights on a folder of labelled pages.

Each model is fitted once without each fold of the sites, and once on all. A page always meets the models that have not
seen its site, so the figures that are printed are cross-validated.
"""

import argparse
import gc
from pathlib import Path

from training.controls import fit_controls
from training.first_look import fit_first_look
from training.folds import Folds
from training.item_pages import fit_item_pages
from training.models import write
from training.next_pages import fit_next_pages
from training.repairs import fit_repairs

# A part uses the shipped models of those before it.
PARTS = {
    "items": fit_item_pages,
    "paging": fit_next_pages,
    "controls": fit_controls,
    "first-look": fit_first_look,
    "repairs": fit_repairs,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, help="the folder of labelled pages")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--folds", type=Path, help="keep each fold's models in this folder")
    args = parser.parse_args()
    gc.set_threshold(50_000)
    folds = Folds()
    PARTS[args.part](args.pages, folds)
    write(folds.models[-1])
    for number, models in enumerate(folds.models[:-1] if args.folds else ()):
        (args.folds / str(number)).mkdir(parents=True, exist_ok=True)
        write(models, args.folds / str(number))


if __name__ == "__main__":
    main()
