"""Error and CPU time of other libraries, on the folds of `challenger_study --train`."""

import argparse
import csv
import gzip
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# Takes the training features, their classes and the test features. Returns the test classes.
Peer = Callable[[Array, Array, Array], Array]

MASK = 2**64 - 1


def shuffle(rows: list[list[str]]) -> None:
    """The order that Random(1).Shuffle in common/random.h gives."""
    state = 1
    for i in range(len(rows), 1, -1):
        state = (state + 0x9E3779B97F4A7C15) & MASK
        bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
        other = ((bits ^ bits >> 31) >> 32) * i >> 32
        rows[i - 1], rows[other] = rows[other], rows[i - 1]


def encode(column: tuple[str, ...]) -> Array:
    """Standardised numbers, or an indicator for each category."""
    try:
        numbers = np.array([float(text or "nan") for text in column])
    except ValueError:
        return np.array(np.array(column)[:, None] == np.unique(column), dtype=float)
    scaled = (numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1)
    return np.array(np.nan_to_num(scaled)[:, None])


def read_set(path: Path, count: int) -> tuple[Array, Array]:
    with gzip.open(path, "rt") as file:
        rows = list(csv.reader(file))[1:]
    shuffle(rows)
    *columns, labels = zip(*rows[:count])
    features = np.hstack([encode(column) for column in columns])
    return features, np.unique(labels, return_inverse=True)[1]


def classes_of(scores: Array) -> Array:
    return np.array(scores > 0.5 if scores.ndim == 1 else scores.argmax(axis=1))


def make_xgboost(rounds: int) -> Peer:
    import xgboost

    def run(train: Array, labels: Array, test: Array) -> Array:
        options = {"tree_method": "hist", "grow_policy": "lossguide", "max_leaves": 31,
                   "max_depth": 0, "eta": 0.1, "nthread": 1, "objective": "binary:logistic"}
        if labels.max() > 1:
            options |= {"objective": "multi:softprob", "num_class": labels.max() + 1}
        model = xgboost.train(options, xgboost.DMatrix(train, labels, nthread=1), rounds)
        return classes_of(model.predict(xgboost.DMatrix(test, nthread=1)))
    return run


def make_lightgbm(rounds: int) -> Peer:
    import lightgbm

    def run(train: Array, labels: Array, test: Array) -> Array:
        options = {"objective": "binary", "num_threads": 1, "verbose": -1, "force_col_wise": True}
        if labels.max() > 1:
            # Without a ridge, steps for rare classes can diverge.
            options |= {"objective": "multiclass", "num_class": labels.max() + 1, "lambda_l2": 0.1}
        model = lightgbm.train(options, lightgbm.Dataset(train, labels), rounds)
        return classes_of(model.predict(test, num_threads=1))
    return run


def make_libsvm(_rounds: int) -> Peer:
    from sklearn.svm import SVC

    def run(train: Array, labels: Array, test: Array) -> Array:
        return np.array(SVC(C=10, gamma="scale").fit(train, labels).predict(test))
    return run


PEERS = {"xgboost": make_xgboost, "lightgbm": make_lightgbm, "libsvm": make_libsvm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--take", required=True, help="sets, separated by commas")
    parser.add_argument("--train", type=int, required=True, help="training rows")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=150)
    args = parser.parse_args()
    peer = PEERS[args.peer](args.rounds)
    tested = min(max(args.train, 500), 2000)
    lines = []
    for name in args.take.split(","):
        features, labels = read_set(args.corpus / f"{name}.csv.gz", args.train + tested)
        if len(labels) < args.train + tested:
            parser.error(f"{name} has too few rows")
        errors = []
        start = time.process_time()
        for _ in range(args.folds):
            predicted = peer(features[tested:], labels[tested:], features[:tested])
            errors.append(100 * np.mean(predicted != labels[:tested]))
            features, labels = np.roll(features, -tested, axis=0), np.roll(labels, -tested)
        lines.append((np.mean(errors), 1000 * (time.process_time() - start) / args.folds))
        print(f"{name}\t{lines[-1][0]:.2f}\t{lines[-1][1]:.2f}")
    error, milliseconds = np.array(lines).T
    print(f"mean of {len(lines)}\t{error.mean():.2f}\t{np.exp(np.log(milliseconds).mean()):.2f}")


if __name__ == "__main__":
    main()
