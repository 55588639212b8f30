"""Reading the study's CSV files, and printing and drawing its results."""

from pathlib import Path
from typing import Any, Iterable, Sequence

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]

MEASUREMENTS = Path(__file__).parent / "measurements"


def read(path: Path) -> Rows:
    """The file as a structured array, one field per column."""
    delimiter = "\t" if path.suffix == ".tsv" else ","
    return np.genfromtxt(path, delimiter=delimiter, names=True, dtype=None, encoding="utf-8")


def show(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    print(f"\n{title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in cells) + " |")


def panels(rows: int, columns: int) -> Any:
    return plt.subplots(rows, columns, figsize=(3.6 * columns, 3 * rows), layout="constrained")[1]


def save(path: Path) -> None:
    plt.savefig(path, dpi=90)
    plt.close()
