"""Times how soon verdicts and acks come: live, after changes, and beside other stations.

Usage: python3 -m tests.benchmarks.time_verdicts [--file CSV] [CASE...]

FOREWARN_PROGRAMS names the programs' folder. Any build will do, since the calls are those of the
first release. Wall times need an idle machine; CPU times do not.
"""

import argparse
import csv
import math
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.cli.programs import Cli, Server, Word
from tests.compatibility.released_api import Api, v1

LARGE = 20_000
BATCH = 800


@dataclass
class Data:
    features: list[dict[str, Any]]
    samples: list[Any]

    @staticmethod
    def of(header: list[str], rows: list[list[str]]) -> "Data":
        """The label is the last column. A column is nominal unless it holds only numbers."""
        def number(text: str) -> float:
            return math.nan if text in ("", "?") else float(text)

        numeric, nominal = [], []
        for column in range(len(header) - 1):
            try:
                for row in rows:
                    number(row[column])
                numeric.append(column)
            except ValueError:
                nominal.append(column)
        return Data(
            [{"name": header[column], "type": v1.FEATURE_TYPE_NUMERIC} for column in numeric]
            + [{"name": header[column], "type": v1.FEATURE_TYPE_NOMINAL} for column in nominal],
            [v1.Sample(id=str(index), label=row[-1],
                       numbers=[number(row[column]) for column in numeric],
                       categories=[row[column] for column in nominal])
             for index, row in enumerate(rows)])


class Service:
    """A server of its own, whose CPU time can be read."""

    def __init__(self, threads: int = 2) -> None:
        self.server = Server("--self-signed", "--threads", str(threads))
        token = (self.server.folder / "admin.token").read_text().strip()
        self.api = Api(self.server.address, self.server.folder, token)

    def close(self) -> None:
        self.api.channel.close()
        self.server.close()

    def cpu(self) -> float:
        # This is the clock that clock_getcpuclockid(3) gives, which Python does not wrap.
        return time.clock_gettime((~self.server.process.pid << 3) | 2)

    @contextmanager
    def timed(self, what: str) -> Iterator[None]:
        cpu, wall = self.cpu(), time.monotonic()
        yield
        report(what, f"{self.cpu() - cpu:.2f} s of CPU, {time.monotonic() - wall:.2f} s")

    def create(self, station: str, data: Data, rows: int) -> None:
        self.api.call("CreateStation", station=station, features=data.features,
                      settings={"target_error": 0.1, "planned_samples": 2 * LARGE})
        self.add(station, data.samples[:rows])

    def add(self, station: str, samples: list[Any]) -> None:
        for start in range(0, len(samples), BATCH):
            batch = {"station": station, "samples": samples[start:start + BATCH]}
            ack = self.api.call("AddSamples", batch=batch).ack
            assert not ack.rejections, ack.rejections[0].reason

    def relabel(self, station: str, data: Data, row: int) -> None:
        sample = data.samples[row]
        label = next(other.label for other in data.samples if other.label != sample.label)
        self.api.call("CorrectSamples", station=station,
                      corrections=[{"sample_id": sample.id, "label": label}])

    def await_verdict(self, station: str, patience: float = math.inf) -> bool:
        """False if the time ran out. Polls, since a wait would also cover the history."""
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            summary = next(each for each in self.api.call("ListStations").stations
                           if each.name == station)
            assert not summary.failure, summary.failure
            if summary.checkpoint_state == v1.CHECKPOINT_STATE_CURRENT:
                return True
            time.sleep(0.02)
        return False


def report(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def command_cpu(cli: Cli, *words: Word) -> float:
    process = cli.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, words
    return usage.ru_utime + usage.ru_stime


def time_live(data: Data, _: Path) -> None:
    """The mean of the five checkpoints around each size."""
    cpu = []
    for size in (1000, 10_000):
        with closing(Service()) as service:
            service.create("live", data, size - 300)
            service.api.wait("live")
            start = service.cpu()
            for first in range(size - 300, size + 200, 100):
                service.add("live", data.samples[first:first + 100])
                service.api.wait("live")
            cpu.append((service.cpu() - start) / 5)
    report("100 more samples at 10,000, against at 1,000",
           f"{cpu[1]:.3f} / {cpu[0]:.3f} s of CPU = {cpu[1] / cpu[0]:.1f}×")


def time_relabel(data: Data, _: Path) -> None:
    with closing(Service()) as service:
        with service.timed(f"From sending {LARGE:,} samples to a current verdict"):
            service.create("large", data, LARGE)
            service.await_verdict("large")
        with service.timed("… and from there to the whole history"):
            service.api.wait("large")
        with service.timed("From one early relabel in them to a current verdict"):
            service.relabel("large", data, 10)
            service.await_verdict("large")


def time_embeddings(_: Data, __: Path) -> None:
    """Three classes in 16 hidden dimensions, spread over 512 values with noise."""
    draw = random.Random(0)
    rows, width, depth = 10_000, 512, 16
    centres = [[draw.gauss(0, 0.6) for _ in range(depth)] for _ in range(3)]
    mix = [(draw.randrange(depth), draw.randrange(depth), draw.gauss(0, 1)) for _ in range(width)]
    samples = []
    for row in range(rows):
        label = draw.randrange(len(centres))
        hidden = [draw.gauss(mean, 1) for mean in centres[label]]
        samples.append(v1.Sample(id=str(row), label=f"class {label}", numbers=[
            hidden[a] + weight * hidden[b] + draw.gauss(0, 0.5) for a, b, weight in mix]))
    data = Data([{"name": f"e{column}", "type": v1.FEATURE_TYPE_NUMERIC}
                 for column in range(width)], samples)
    with closing(Service()) as service:
        with service.timed(f"From sending {rows:,} embeddings to a current verdict"):
            service.create("embeddings", data, rows)
            service.await_verdict("embeddings")


def time_analyze(_: Data, file: Path) -> None:
    lines = file.read_text().splitlines(keepends=True)
    with closing(Cli()) as cli:
        small, large = (
            command_cpu(cli, "analyze", cli.write("head.csv", "".join(lines[:rows + 1])))
            for rows in (LARGE // 10, LARGE))
    report(f"`analyze`, {LARGE:,} rows against {LARGE // 10:,}",
           f"{large:.2f} / {small:.2f} s of CPU = {large / small:.1f}×")


def time_corrections(data: Data, _: Path) -> None:
    with closing(Service()) as service:
        service.create("corrected", data, 2000)
        service.api.wait("corrected")
        start = time.time()
        for row in range(200):
            time.sleep(max(0, start + row / 10 - time.time()))
            service.relabel("corrected", data, row)
        end = time.time()
        with service.timed("From the last of 200 corrections in 2,000 samples to the verdict"):
            service.await_verdict("corrected")
        verdicts = service.api.call("ListVerdicts", station="corrected", page_size=1000).verdicts
    times = [each.time.ToMilliseconds() / 1000 for each in verdicts]
    times = [start, *(each for each in times if start < each < end), end]
    gap = max(later - earlier for earlier, later in zip(times, times[1:]))
    report("Verdicts while they arrive, 0.1 s apart",
           f"{len(times) - 2}, at most {gap:.1f} s apart")


def time_neighbours(data: Data, _: Path) -> None:
    """Random labels of many classes and missing values make a small table slow."""
    draw = random.Random(0)
    slow = Data.of(
        [f"f{column}" for column in range(61)],
        [[str(draw.random()) if draw.random() < 0.5 else "" for _ in range(60)]
         + [f"class {draw.randrange(20)}"] for _ in range(2000)])

    patience = 15

    def delays(slow_stations: int) -> Iterator[float]:
        with closing(Service()) as service:
            for station in range(slow_stations):
                service.create(f"slow {station}", slow, 1000 if station % 2 else 2000)
            service.create("small", data, 0)
            for first in range(0, 1000, 100):
                time.sleep(0.5)
                service.add("small", data.samples[first:first + 100])
                start = time.monotonic()
                if not service.await_verdict("small", patience):
                    yield math.inf
                    return
                yield time.monotonic() - start

    alone, beside = list(delays(0)), list(delays(4))
    longest = max(slowed - usual for usual, slowed in zip(alone, beside))
    report("Longest delay of a small station's ten verdicts by four slow stations, on two threads",
           f"{longest:.2f} s" if longest < math.inf else f"over {patience} s")


def time_acks(data: Data, _: Path) -> None:
    """A new seed makes a station load its table again, and each has a thread to do so."""
    stations = [f"loading {station}" for station in range(24)]
    with closing(Service(threads=len(stations))) as service:
        for station in stations:
            service.create(station, data, 10_000)
        service.create("acked", data, 0)
        times = []
        for row in range(90):
            if row % 10 == 0:
                for station in stations:
                    service.api.call("UpdateStation", station=station, settings={"seed": row + 1})
            start = time.monotonic()
            service.add("acked", data.samples[row:row + 1])
            times.append(1000 * (time.monotonic() - start))
            time.sleep(0.02)
    report("One-sample ack while 24 stations load their tables",
           f"{statistics.median(times):.1f} ms, at most {max(times):.0f} ms")


def time_start(_: Data, __: Path) -> None:
    with closing(Cli()) as cli:
        cpu = statistics.median(command_cpu(cli, "--version") for run in range(51))
    report("`forewarn --version`", f"{1000 * cpu:.1f} ms of CPU")


CASES: dict[str, Callable[[Data, Path], None]] = {
    "live": time_live, "relabel": time_relabel, "analyze": time_analyze,
    "corrections": time_corrections, "neighbours": time_neighbours, "acks": time_acks,
    "embeddings": time_embeddings, "start": time_start,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--file", type=Path, help=f"a CSV file of at least {LARGE:,} rows, with a "
                        "header and the label last (default: simulated samples)")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(unknown)}")
    with closing(Cli()) as cli:
        file = options.file or cli.folder / "simulated.csv"
        if not options.file:
            cli.run("simulate", "--samples", LARGE, "--rules", 2, "-o", file)
        header, *rows = csv.reader(file.read_text().splitlines())
        if len(rows) < LARGE:
            parser.error(f"{file} has fewer than {LARGE:,} rows")
        data = Data.of(header, rows[:LARGE])
        print("| Case | Measured |\n|---|--:|")
        for case in options.cases or CASES:
            CASES[case](data, file)


if __name__ == "__main__":
    main()
