"""Read the scorecard's JSON lines, and fail if a suite has fallen below what it has reached.

Every floor is for pages that the shipped weights were fitted on, or that the rules were tuned on. They catch a fall,
and say nothing of other sites.
"""

import json
import sys

# The least share that is right, and the largest that is wrong.
FLOORS = {
    "steady": (0.98, 0.0),
    "no-records": (0.99, 0.0),
    "drift": (0.85, 0.02),
    "same-results": (0.89, 0.02),
    "redesign-search": (0.7, 0.02),
    "all-keywords": (0.75, 0.025),
    "redesign-listing": (0.89, 0.025),
    "redesign-detail": (0.78, 0.046),
    "learn": (0.83, 0.065),
    "discover": (0.77, 0.097),
    "cross-site": (0.86, 0.03),
    "price-text": (0.98, 0.003),
    "product-price": (0.88, 0.075),
    "in-stock": (0.85, 0.04),
    "sold-out": (1, 0),
    "next-page": (0.85, 0.115),
    "last-page": (0.86, 0.14),
    "search-box": (0.94, 0.02),
    "no-search-box": (0.97, 0.03),
    **dict.fromkeys(("add-search", "add-home", "add-product", "add-empty", "one-hit", "later"), (0.96, 0)),
    "switch": (0.98, 0),
    "switch-later": (0.96, 0),
}
# The least and the most for each total of life.py.
LIFE = {
    "precision": (0.995, 1),
    "recall": (0.995, 1),
    "wrong_values": (0, 0),
    "needless_rewrites": (0, 0),
    "alarms": (0, 2),
    "needed_help": (0, 0),
}


def findings(rows):
    """Each is a line to print, and whether it holds."""
    suites = {row["suite"]: row for row in rows if "suite" in row}
    for suite, (right, wrong) in FLOORS.items():
        if (row := suites.get(suite)) is None:
            yield f"{suite}: not run", False
            continue
        line = f"{suite}: {row['right']:.1%} right (floor {right:.0%}), {row['wrong']:.1%} wrong (at most {wrong:.1%})"
        yield line, row["right"] >= right and row["wrong"] <= wrong
    life = next((row for row in rows if "recall" in row), {})
    for name, (least, most) in LIFE.items():
        total = life.get(name)
        yield f"life {name}: {total} (from {least} to {most})", total is not None and least <= total <= most


def main():
    found = list(findings([json.loads(line) for line in sys.stdin]))
    print("On pages that were seen in fitting or tuning:")
    print("\n".join(line for line, _ in found))
    failures = [line for line, holds in found if not holds]
    sys.exit("\n".join(["Below the floor:", *failures]) if failures else 0)


if __name__ == "__main__":
    main()
