"""Smith and Tahir's (2007) figures 1 to 5: how well early bias predicts the final error."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tables import MEASUREMENTS, Rows, panels, read, save, show

SIZES = list(range(100, 1001, 100))
SHOWN = [100, 300, 500, 1000]
ESTIMATORS = ["hold-out", "cross-validation"]


class Line(NamedTuple):
    slope: float
    intercept: float
    fitted_r_squared: float
    unseen_r_squared: float
    # The share of final errors that are no lower than the bias, which the paper takes for a floor.
    floor_holds: float


def r_squared(first: Rows, second: Rows) -> float:
    return float(np.corrcoef(first, second)[0, 1] ** 2)


def fit_line(bias: Rows, final: Rows, fitted: Rows, unseen_groups: list[Rows]) -> Line:
    """Each unseen group is forecast by a line through the fitted rows outside it."""
    slope, intercept = np.polyfit(bias[fitted], final[fitted], 1)
    forecasts = [np.polyval(np.polyfit(bias[fitted & ~group], final[fitted & ~group], 1),
                            bias[group]) for group in unseen_groups]
    truths = [final[group] for group in unseen_groups]
    return Line(slope, intercept, r_squared(bias[fitted], final[fitted]),
                r_squared(np.concatenate(forecasts), np.concatenate(truths)),
                float(np.mean(final >= bias)))


def run(forecasts: Rows, plots: Path) -> None:
    hold_out = {(row["data_set"], row["sample_count"]): row
                for row in read(MEASUREMENTS / "hold_out_bias.csv")}
    # The paper's learners, on the data sets that have both estimates.
    learners = next(iter(hold_out.values())).dtype.names
    first = forecasts[(forecasts["campaign"] == 0) & np.isin(forecasts["learner"], learners)
                      & np.isin(forecasts["data_set"], [name for name, _ in hold_out])]
    sources = {"simulated": first[first["family"] == "simulated"],
               "real": first[first["anchor"] == 0]}
    table = []
    for source, all_rows in sources.items():
        axes = panels(2, 4)
        for e, estimator in enumerate(ESTIMATORS):
            lines = {}
            for size in SIZES:
                rows = all_rows[all_rows["sample_count"] == size]
                final = rows["complete_error"]
                bias = rows["bias"] if estimator == "cross-validation" else np.array(
                    [hold_out[row["data_set"], size][row["learner"]] for row in rows])
                if source == "simulated":
                    unseen = [np.char.startswith(rows["data_set"], "simulated_4")]
                    fitted = ~unseen[0]
                else:
                    unseen = [rows["family"] == family for family in np.unique(rows["family"])]
                    fitted = np.ones(len(rows), dtype=bool)
                line = lines[size] = fit_line(bias, final, fitted, unseen)
                if size in (SIZES[0], SIZES[-1]):
                    axis = axes[0, 2 * e + (size == SIZES[-1])]
                    axis.plot(bias[fitted], final[fitted], ".", markersize=3)
                    axis.axline((0, line.intercept), slope=line.slope, color="black")
                    axis.set(title=f"{estimator}, n = {size}", xlabel="bias", ylabel="final error")
            for index, name in enumerate(["slope", "intercept", "R², fitted", "R², unseen"]):
                axes[1, index].plot(SIZES, [lines[size][index] for size in SIZES], label=estimator)
                axes[1, index].set(title=name, xlabel="n")
            for index, name in enumerate(Line._fields):
                table.append([source, estimator, name,
                              *(f"{lines[size][index]:.2f}" for size in SHOWN)])
        axes[1, 0].legend()
        save(plots / f"bias_line_{source}.png")
    show("Smith and Tahir", ["Data", "Estimator", "Figure", *SHOWN], table)
