"""Makes up the cast housings of docs/first-campaign.md, and stands in for their inspector.

usage: housings.py write         writes the campaign's files into the current folder
       housings.py inspect FILE  fills in the last column of a file that `forewarn next` wrote
"""

import csv
import random
import sys

COLUMNS = ["serial", "wall_mm", "pore_mm2", "bore_um", "melt_c", "cavity", "result"]
FILES = {
    "week1.csv": range(1, 301),
    "waiting.csv": range(301, 3301),
    "week2.csv": range(3301, 4001),
    "week3.csv": range(4001, 5001),
}


def housing(number: int) -> list[str]:
    """A housing leaks if its pores are too large for its wall, or its bore is far off."""
    draw = random.Random(number)
    wall, pore, bore = draw.gauss(3, 0.25), draw.expovariate(2), draw.gauss(0, 10)
    melt, cavity = draw.gauss(690, 8), draw.choice("ABCD")
    leaks = pore + draw.gauss(0, 0.05) > wall - 2 or abs(bore + draw.gauss(0, 0.5)) > 17
    values = [f"{wall:.3f}", f"{pore:.3f}", f"{bore:.1f}", f"{melt:.1f}", cavity]
    return [f"H{number:04}", *values, "leak" if leaks else "ok"]


def write(name: str, rows: list[list[str]]) -> None:
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_campaign() -> None:
    for name, numbers in FILES.items():
        rows = [housing(number) for number in numbers]
        if name == "waiting.csv":
            rows = [[*row[:-1], ""] for row in rows]
        write(name, [COLUMNS, *rows])


def inspect(name: str) -> None:
    with open(name, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    write(name, [header, *([*row[:-1], housing(int(row[0][1:]))[-1]] for row in rows)])


match sys.argv[1:]:
    case ["write"]:
        write_campaign()
    case ["inspect", name]:
        inspect(name)
    case _:
        sys.exit(__doc__)
