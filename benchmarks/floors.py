"""Read the scorecard's JSON lines, and fail if a suite has fallen below what it has reached."""

import json
import sys

# The least share that is right, and the largest that is wrong.
FLOORS = {
    "steady": (0.96, 0.02),
    "no-records": (0.98, 0.016),
    "drift": (0.87, 0.035),
    "same-results": (0.83, 0.025),
    "redesign-search": (0.61, 0.046),
    "all-keywords": (0.62, 0.07),
    "redesign-listing": (0.87, 0.037),
    "redesign-detail": (0.81, 0.035),
    "learn": (0.8, 0.065),
    "discover": (0.64, 0.1),
    "cross-site": (0.84, 0.03),
}


def main():
    rows = {row["suite"]: row for row in map(json.loads, sys.stdin)}
    failures = [f"{suite}: not run" for suite in FLOORS.keys() - rows.keys()]
    for suite, row in rows.items():
        right, wrong = FLOORS[suite]
        print(
            line
            := f"{suite}: {row['right']:.1%} right (floor {right:.0%}), {row['wrong']:.1%} wrong (at most {wrong:.1%})"
        )
        if row["right"] < right or row["wrong"] > wrong:
            failures.append(line)
    sys.exit("\n".join(["Below the floor:", *failures]) if failures else 0)


if __name__ == "__main__":
    main()
