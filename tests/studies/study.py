"""Prints the forecast study's tables and draws its plots.

usage: study.py TABLE_FOLDER PLOT_FOLDER [REFERENCES.tsv], after study_refit has filled the first.
The references are errors from other software, in the columns `set`, `plan` and `chosen`.
"""

import sys
from pathlib import Path

import numpy as np

import leite_brazdil
import smith_tahir
from smith_tahir import SHOWN
from tables import Rows, panels, read, save, show

MISS = "mean miss of "


def two_point_miss(rows: Rows) -> float:
    """The miss of a + b / sqrt(m) through the errors at n/8 and n/2 training rows."""
    fall = rows["early_error"] - rows["error"]
    left = np.sqrt(0.5 * rows["sample_count"] / (0.9 * rows["plan"]))
    forecast = np.clip(rows["error"] - fall * (1 - left), 0, 1)
    return float(np.mean(np.abs(forecast - rows["truth"])))


def report_accuracy(accuracy: Rows, real: Rows, plots: Path) -> None:
    groups = list(dict.fromkeys(accuracy["group"]))
    figures: dict[tuple[str, int], dict[str, float]] = {}
    for group, measure, size, value in accuracy:
        figures.setdefault((measure, size), {})[group] = value

    def mean_miss(method: str, group: str) -> float:
        return sum(figures[MISS + method, size][group] for size in SHOWN[1:])

    show("Left-out families and sealed sets, in percent", ["Measure", "n", *groups],
         [*([measure, size or "all",
             *(f"{100 * values[group]:.1f}" if group in values else "" for group in groups)]
            for (measure, size), values in figures.items()),
          ["final_error's miss over bias_line's", "300 to 1000",
           *(f"{100 * mean_miss('final_error', group) / mean_miss('bias_line', group):.1f}"
             for group in groups)]])

    misses = {measure.removeprefix(MISS): [100 * figures[measure, n]["left_out"] for n in SHOWN]
              for measure, size in figures if measure.startswith(MISS) and size == SHOWN[0]}
    misses["two points"] = [100 * two_point_miss(real[real["sample_count"] == n]) for n in SHOWN]
    del misses["best_error"]
    show("Mean miss, in points", ["Forecast", *SHOWN],
         [[method, *(f"{miss:.2f}" for miss in own)] for method, own in misses.items()])

    lines, scatter = panels(1, 2)
    for method, own in misses.items():
        lines.plot(SHOWN, own, "o-", label=method, linewidth=3 if method == "final_error" else 1)
    lines.set(xlabel="n", ylabel="mean miss, points", ylim=0)
    lines.legend(fontsize="x-small")
    rows = real[real["sample_count"] == 500]
    scatter.plot(rows["predicted"], rows["truth"], ".", markersize=2)
    scatter.axline((0, 0), slope=1, color="black", linewidth=1)
    scatter.set(xlabel="final_error at n = 500", ylabel="true final error")
    save(plots / "misses.png")


def report_rbf_svm(rows: Rows) -> None:
    def miss(column: str, size: int) -> str:
        own = rows[rows["sample_count"] == size]
        return f"{100 * np.mean(np.abs(own[column] - own['truth'])):.1f}"

    show(f"rbf_svm on {len(np.unique(rows['data_set']))} data sets: mean miss, in points",
         ["Forecast", *SHOWN],
         [[column, *(miss(column, size) for size in SHOWN)] for column in ("error", "predicted")])
    print(f"\nIts bounds hold {np.mean(rows['lower'] <= rows['truth']):.1%} (lower) and "
          f"{np.mean(rows['upper'] >= rows['truth']):.1%} (upper) of the time.")


def report_at_hand(best: Rows) -> None:
    rows = best[(best["group"] == "left_out") & (best["sample_count"] == best["plan"])]
    print(f"\nWith the samples at hand, best_error's bounds hold "
          f"{np.mean(rows['lower'] <= rows['truth']):.1%} (lower) and "
          f"{np.mean(rows['upper'] >= rows['truth']):.1%} (upper) of the time.")


def report_false_stops(best: Rows, references: Rows) -> None:
    """With the target a point above the error that other software reached at the same plan."""
    reached = {(row["set"], row["plan"]): row["chosen"] for row in references}
    stopped: dict[str, dict[tuple[str, int], bool]] = {}
    for row in best:
        error = reached.get((row["data_set"], row["plan"]))
        if error is not None:
            campaigns = stopped.setdefault(row["group"], {})
            key = row["data_set"], row["campaign"]
            is_false = bool(row["judged"] and row["lower"] > error + 0.01)
            campaigns[key] = campaigns.get(key, False) or is_false
    show("False STOPs against other software", ["Group", "Campaigns", "Ever stopped"],
         [[group, len(own), f"{np.mean(list(own.values())):.1%}"]
          for group, own in stopped.items()])


def main() -> None:
    tables, plots, *references = map(Path, sys.argv[1:])
    plots.mkdir(parents=True, exist_ok=True)
    forecasts = read(tables / "forecasts.csv")
    real = forecasts[forecasts["anchor"] == 0]
    opt_in = real["learner"] == "rbf_svm"
    report_accuracy(read(tables / "accuracy.tsv"), real[~opt_in], plots)
    best = read(tables / "best_errors.tsv")
    report_at_hand(best)
    for path in references:
        report_false_stops(best, read(path))
    report_rbf_svm(real[opt_in])
    smith_tahir.run(forecasts, plots)
    leite_brazdil.run(read(tables / "pairs.csv"), plots)


if __name__ == "__main__":
    main()
