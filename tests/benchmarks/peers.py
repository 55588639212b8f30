"""Times oneDAL, ranger and scikit-learn on the folds left by `learner_benchmark weka`.

usage: peers.py WORK_FOLDER

The peers get their input ready-made and are timed on fitting and predicting only: missing values
are filled in, and nominal values are codes for the trees and scaled indicators for the rest.
"""

import math
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, Iterator

import numpy as np
from sklearn import ensemble, naive_bayes, neighbors, preprocessing, svm, tree
from sklearnex import ensemble as onedal_ensemble
from sklearnex import neighbors as onedal_neighbors
from sklearnex import svm as onedal_svm


@dataclass
class Result:
    seconds: float
    error: float


class Job:
    """A job folder as described in tests/weka/weka.h."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        header, data = (folder / "data.arff").read_text().split("@data\n")
        nominal = np.array([line.endswith("}") for line in header.splitlines()[1:-1]])
        rows = np.genfromtxt(data.splitlines(), delimiter=",")
        rows = np.where(np.isnan(rows), np.nanmedian(rows, axis=0).round(6), rows)
        np.savetxt(folder / "filled.csv", rows, delimiter=",")
        self.labels = rows[:, -1].astype(int)
        self.coded = np.ascontiguousarray(rows[:, :-1])
        columns = [
            preprocessing.label_binarize(column.astype(int), classes=np.unique(column.astype(int)))
            if is_nominal else preprocessing.minmax_scale(column)[:, None]
            for column, is_nominal in zip(self.coded.T, nominal)]
        self.scaled = np.hstack(columns).astype(float)
        self.binned = np.floor(preprocessing.minmax_scale(self.coded) * 9).astype(int)
        halves = [np.array(line.split(), dtype=int)
                  for line in (folder / "splits.txt").read_text().splitlines()]
        self.splits = list(zip(halves[::2], halves[1::2]))

    def run(self, model: Any, features: Any) -> Result:
        folds = [(features[train], self.labels[train], features[test], self.labels[test])
                 for train, test in self.splits]
        model.fit(*folds[0][:2]).predict(folds[0][2])
        if type(model).__module__.startswith("sklearnex"):
            assert hasattr(model, "_onedal_estimator"), "oneDAL handed the work to scikit-learn"
        start = time.process_time()
        wrong = [model.fit(x, y).predict(test_x) != test_y for x, y, test_x, test_y in folds]
        return Result(time.process_time() - start, float(np.concatenate(wrong).mean()))

    def run_ranger(self) -> Result:
        script = Path(__file__).with_name("ranger.R")
        seconds, error = subprocess.check_output(["Rscript", script, self.folder]).split()
        return Result(float(seconds), float(error))


def run_peers(job: Job) -> Iterator[tuple[str, str, Result]]:
    """Yields our learner's name, a peer's name and its result."""
    tried = int(math.log2(job.coded.shape[1])) + 1
    entropy_tree = tree.DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    yield "random_forest", "ranger", job.run_ranger()
    for learner, model, features in [
        ("random_forest",
         onedal_ensemble.RandomForestClassifier(100, max_features=tried, n_jobs=1), job.coded),
        ("naive_bayes", naive_bayes.GaussianNB(), job.coded),
        ("decision_tree", entropy_tree, job.coded),
        ("nearest_neighbor", neighbors.KNeighborsClassifier(1), job.scaled),
        ("nearest_neighbor", onedal_neighbors.KNeighborsClassifier(1, n_jobs=1), job.scaled),
        ("bagging", ensemble.BaggingClassifier(entropy_tree, 10), job.coded),
        ("adaboost", ensemble.AdaBoostClassifier(n_estimators=10), job.coded),
        ("bayes_net", naive_bayes.CategoricalNB(alpha=0.5, min_categories=10), job.binned),
        ("svm", svm.SVC(kernel="linear"), job.scaled),
        ("svm", onedal_svm.SVC(kernel="linear", n_jobs=1), job.scaled),
    ]:
        library = "oneDAL" if type(model).__module__.startswith("sklearnex") else "scikit-learn"
        yield learner, f"{library} {type(model).__name__}", job.run(model, features)


def print_forests(ours: dict[str, Result], peers: dict[str, dict[str, Result]]) -> None:
    print(f"| Set | Forewarn | {' | '.join(peers)} | Speed-up over the faster |")
    print("|---|--:|--:|--:|--:|")
    ratios = []
    for name, result in ours.items():
        theirs = [results[name] for results in peers.values()]
        ratios.append(min(each.seconds for each in theirs) / result.seconds)
        cells = [f"{each.seconds:.3f} s, {each.error:.1%} error" for each in [result, *theirs]]
        print(f"| {name} | {' | '.join(cells)} | {ratios[-1]:.1f}× |")
    print(f"| Geometric mean | | | | **{geometric_mean(ratios):.1f}×** |\n")


def print_peer(learner: str, peer: str, ours: dict[str, Result], theirs: dict[str, Result]) -> None:
    ratios = {name: theirs[name].seconds / ours[name].seconds for name in ours}
    least = min(ratios, key=lambda name: ratios[name])
    errors = [f"{fmean(each.error for each in side.values()):.1%}" for side in (ours, theirs)]
    print(f"| `{learner}` | {peer} | {geometric_mean(ratios.values()):.1f}× "
          f"| {ratios[least]:.1f}× ({least}) | {' | '.join(errors)} |")


def main(work: Path) -> None:
    folders: dict[str, Path] = {}
    ours: dict[str, dict[str, Result]] = defaultdict(dict)
    for line in (work / "ours.tsv").read_text().splitlines():
        name, folder, learner, seconds, error = line.split("\t")
        folders[name] = work / folder
        ours[learner][name] = Result(float(seconds), float(error))
    peers: dict[str, dict[str, dict[str, Result]]] = defaultdict(lambda: defaultdict(dict))
    for name, path in folders.items():
        for learner, peer, result in run_peers(Job(path)):
            peers[learner][peer][name] = result

    print_forests(ours["random_forest"], peers.pop("random_forest"))
    print("| Learner | Peer | Speed-up, geometric mean | Least | Our mean error | The peer's |")
    print("|---|---|--:|--:|--:|--:|")
    for learner, results in peers.items():
        for peer, theirs in results.items():
            print_peer(learner, peer, ours[learner], theirs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
