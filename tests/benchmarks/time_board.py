"""Times a refresh of the board, as a browser asks for it, with up to 10,000 judged stations.

Usage: python3 tests/benchmarks/time_board.py   (FOREWARN_PROGRAMS names the programs' folder)
"""

import http.client
import statistics
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from programs import HOPELESS, Server, parts_csv  # noqa: E402

STATIONS = (40, 2_000, 10_000)
RUNS = 21


def refresh(address: str, path: str) -> float:
    """Milliseconds until the whole page is there."""
    start = time.perf_counter()
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers={"Accept-Encoding": "gzip, deflate, br"})
    response = connection.getresponse()
    response.read()
    connection.close()
    if response.status != 200:
        raise RuntimeError(f"the board answered {response.status}")
    return 1000 * (time.perf_counter() - start)


def time_board(cli: Server) -> None:
    limits = ["--good-label", "ok", "--max-escape", "1%", "--max-overkill", "5%"]
    cli.run("send", "welds", "-", *HOPELESS, *limits, "--wait", stdin=parts_csv(100, flipped=0.4))
    cli.run("send", "seals", "-", "--target-error", "20%", "--wait", stdin=parts_csv(100))
    print("| Stations | Median ms | Slowest ms | Filtered by name, median ms |\n|--:|--:|--:|--:|")
    present = 2
    for count in STATIONS:
        copies = range(present, count)
        cli.copy_stations({f"Line {n}": "seals" if n % 2 else "welds" for n in copies})
        present = count
        cli.run("show", f"Line {count - 1}", "--wait")
        board, address = cli.start_board()
        try:
            times = [refresh(address, "/") for _ in range(RUNS)]
            filtered = [refresh(address, "/?name=line+7") for _ in range(RUNS)]
        finally:
            board.kill()
        print(f"| {count:,} | {statistics.median(times):,.0f} | {max(times):,.0f} | "
              f"{statistics.median(filtered):,.0f} |")


def main() -> None:
    cli = Server()
    try:
        time_board(cli)
    finally:
        cli.close()


if __name__ == "__main__":
    main()
