"""Read the scorecard's JSON lines, and fail if a suite has fallen below what it has reached."""

import json
import sys

# The least share that is right, and the largest that is wrong.
FLOORS = {}


def main():
    rows = {row["suite"]: row for row in map(json.loads, sys.stdin)}
    failures = [f"{suite}: not run" for suite in FLOORS.keys() - rows.keys()]
    for suite, row in rows.items():
        right, wrong = FLOORS[suite]
        print(
            line
            := f"{suite}: {row['right']:.1%} right (floor {right:.0%}), {row['wrong']:.1%} wrong (at most {wrong:.0%})"
        )
        if row["right"] < right or row["wrong"] > wrong:
            failures.append(line)
    sys.exit("\n".join(["Below the floor:", *failures]) if failures else 0)


if __name__ == "__main__":
    main()
