"""Times every command of forewarn, start-up included, on a small and a large input.

Usage: python3 tests/benchmarks/time_commands.py   (FOREWARN_PROGRAMS names the programs' folder)
"""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from programs import Server, Word  # noqa: E402

SMALL, LARGE, HUGE = 1_000, 13_000, 130_000


def measure(cli: Server, case: str, *words: Word, runs: int = 1) -> None:
    """Prints the median wall time, and the CPU time and peak memory of the last run."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        process = cli.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in ((0, 1, 2) if words[0] == "check" else (0,)):
            raise RuntimeError(f"{words} exited {process.returncode}")
    wall, cpu = 1000 * statistics.median(times), 1000 * (usage.ru_utime + usage.ru_stime)
    print(f"| `{words[0]}` | {case} | {wall:,.0f} | {cpu:,.0f} | {usage.ru_maxrss >> 10} |")


def write_wide(cli: Server) -> None:
    draw = random.Random(0)
    with (cli.folder / "wide.csv").open("w") as file:
        print(*(f"f{column}" for column in range(2000)), "label", sep=",", file=file)
        for row in range(SMALL):
            print(*(f"{draw.random():.5f}" for _ in range(2000)), row % 2, sep=",", file=file)


def time_station(cli: Server, rows: int) -> None:
    case, name, file = f"{rows:,} rows", f"s{rows}", f"{rows}.csv"
    measure(cli, case, "decompose", file)
    measure(cli, case, "analyze", file)
    measure(cli, f"{case}, `--wait`", "send", name, file, "--good-label", "good", "--wait")
    measure(cli, f"{case}, again", "send", name, file, runs=3)
    for command in ("check", "show", "report", "suspects", "verdicts", "history", "export"):
        measure(cli, case, command, name, runs=3)
    measure(cli, f"{case}, `--json`", "show", name, "--json", runs=3)
    measure(cli, case, "compare", name, "svm", "ridor", runs=3)
    measure(cli, f"{case}, new target, `--wait`", "set", name, "--target-error", "9%", "--wait")
    sample = cli.json("suspects", name, "--limit", 1)["suspects"][0]
    measure(cli, case, "relabel", name, sample["sample_id"], sample["suggested_label"])
    measure(cli, case, "retract", name, sample["sample_id"])
    measure(cli, case, "baseline", name, "--next")


def time_classifiers(cli: Server) -> None:
    """The first call of each kind trains the classifier, and later ones find it trained."""
    waiting = 100_000
    cli.run("simulate", "--samples", LARGE + waiting, "--rules", 2, "--features", 74,
            "-o", "74.csv")
    header, *lines = (cli.folder / "74.csv").read_text().splitlines()
    lines = [f"p{row},{line}\n" for row, line in enumerate(lines)]
    for rows in (SMALL, waiting):
        cli.write(f"new{rows}.csv", f"id,{header}\n" + "".join(lines[-rows:]))
    for rows in (SMALL, LARGE):
        name, case = f"c{rows}", f"{rows:,} samples of 74 features"
        cli.run("send", name, "-", "--id", "id", stdin=f"id,{header}\n" + "".join(lines[:rows]))
        cli.run("show", name, "--wait")
        measure(cli, f"{case}, first call", "predict", name, f"new{SMALL}.csv")
        measure(cli, f"{case}, first call", "model", name, "-o", "model.onnx")
        for command in ("predict", "validate", "next"):
            for new in (SMALL, waiting):
                measure(cli, f"{case}, {new:,} rows", command, name, f"new{new}.csv")


def time_bulk(cli: Server, file: str, case: str) -> None:
    measure(cli, f"{case}, reading only", "decompose", file, "--first", 10, runs=3)
    measure(cli, case, "send", "bulk", file)
    measure(cli, case, "export", "bulk")
    measure(cli, case, "backup", "copy.db", "--force")
    measure(cli, case, "delete", "bulk", "--yes")


def time_all(cli: Server) -> None:
    print("| Command | Input | Wall ms | CPU ms | MiB |\n|---|---|--:|--:|--:|")
    measure(cli, "", "--version", runs=9)
    for rows in (SMALL, LARGE, HUGE):
        options: list[Word] = ["--samples", rows, "--rules", 2, "-o", f"{rows}.csv"]
        measure(cli, f"{rows:,} rows", "simulate", *options)
    write_wide(cli)
    for rows in (SMALL, LARGE):
        time_station(cli, rows)
    measure(cli, "2 stations", "status", runs=9)
    time_classifiers(cli)
    measure(cli, "list", "token", "list", runs=3)
    measure(cli, f"{SMALL:,} rows", "calibrate", f"{SMALL}.csv")
    measure(cli, "show", "calibration", "show", runs=3)
    measure(cli, "activate", "calibration", "activate", 2)
    time_bulk(cli, f"{HUGE}.csv", f"{HUGE:,} rows")
    time_bulk(cli, "wide.csv", f"{SMALL:,} rows of 2,000 features")
    for station in range(196):
        cli.run("send", f"idle{station}", "-", stdin="x,label\n1,ok\n")
    measure(cli, "200 stations", "status", runs=9)


def main() -> None:
    cli = Server()
    try:
        time_all(cli)
    finally:
        cli.close()


if __name__ == "__main__":
    main()
