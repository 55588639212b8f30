"""Leite and Brazdil's (2005) table 2 and figures 4 and 5: decision_tree against rbf_svm."""

from pathlib import Path

import numpy as np

from tables import MEASUREMENTS, Rows, panels, read, save, show

NEAREST = 3
POINTS = list(range(1, 8))


def by_characteristics(sets: Rows) -> Rows:
    """MDC: the tree's mean lead on the nearest other families, by range-scaled L1 distance."""
    rows = read(MEASUREMENTS / "characteristics.csv")
    measures = {row["data_set"]: row.tolist()[1:] for row in rows}
    scaled = np.array([measures[name] for name in sets["data_set"]])
    scaled /= np.ptp(scaled, axis=0)
    distances = np.abs(scaled[:, None] - scaled[None]).sum(axis=2)
    distances[sets["family"][:, None] == sets["family"][None]] = np.inf
    return np.asarray(sets["truth"][np.argsort(distances, axis=1)[:, :NEAREST]].mean(axis=1))


def right(leads: Rows, sets: Rows) -> float:
    return float(np.mean((leads > 0) == (sets["truth"] > 0)))


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def run(all_pairs: Rows, plots: Path) -> None:
    names = all_pairs["data_set"][all_pairs["points"] == POINTS[-1]]
    names = np.intersect1d(names, read(MEASUREMENTS / "characteristics.csv")["data_set"])
    pairs = all_pairs[np.isin(all_pairs["data_set"], names)]
    by_points = [pairs[pairs["points"] == points] for points in POINTS]
    sets = by_points[0]
    mdc = by_characteristics(sets)
    show("Leite and Brazdil's table 2 (1: decision_tree wins)", ["Data set", "MDS", "MDC", "Truth"],
         [[row["data_set"], int(row["mds"] > 0), int(lead > 0), int(row["truth"] > 0)]
          for row, lead in zip(sets, mdc)])
    tree_wins = float(np.mean(sets["truth"] > 0))
    show(f"From 91 samples, on {len(sets)} data sets", ["Commoner winner", "MDC", "MDS"],
         [[f"{share:.1%}" for share in
           (max(tree_wins, 1 - tree_wins), right(mdc, sets), right(sets["mds"], sets))]])

    times = read(MEASUREMENTS / "curve_times.csv")
    seconds = [times["seconds"][times["data_set"] == name] for name in names]
    validation = geometric_mean([own[-1] for own in seconds])
    curves = [geometric_mean([own[:points].sum() for own in seconds]) for points in POINTS]
    shares = {method: [right(rows[field], rows) for rows in by_points]
              for method, field in [("MDS", "mds"), ("A_MDS", "adapted")]}
    show("By curve points", ["Points", *POINTS],
         [*([method, *(f"{share:.1%}" for share in own)] for method, own in shares.items()),
          ["Times faster than ten-fold CV", *(f"{validation / time:.1f}" for time in curves)]])

    accuracy, time = panels(1, 2)
    for method, own in shares.items():
        accuracy.plot(POINTS, own, "o-", label=method)
    accuracy.set(xlabel="curve points", ylabel="share of right answers")
    accuracy.legend()
    time.semilogy(POINTS, curves, "o-", label="curves")
    time.axhline(validation, color="black", linestyle=":", label="ten-fold CV")
    time.set(xlabel="curve points", ylabel="CPU seconds")
    time.legend()
    save(plots / "nearest_curves.png")
