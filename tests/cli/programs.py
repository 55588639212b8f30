"""Runs the real forewarn and forewarn-server for tests and benchmarks."""

import fcntl
import json
import os
import pty
import random
import re
import sqlite3
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path
from typing import Any, Callable, Optional, Union

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("FOREWARN_PROGRAMS", ROOT / "build" / "bin")).resolve()
# `./run test` installs it.
ONNX_PYTHON = ROOT / "build" / "onnxruntime" / "bin" / "python"
# Settings that random labels miss under any calibration.
HOPELESS = ["--target-error", "2%", "--planned-samples", "400"]
Word = Union[str, Path, int]


def wait_until(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + 120
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


def parts_csv(rows: int, flipped: float = 0, seed: int = 0) -> str:
    """Parts that are bad when wide, with IDs. Flipped labels have IDs that begin with f."""
    draw = random.Random(seed)
    lines = ["id,width,depth,label"]
    for row in range(rows):
        bad, flip = draw.random() < 0.5, draw.random() < flipped
        lines.append(
            f"{'f' if flip else 'p'}{row},{draw.gauss(9 * bad, 1):.4f},{draw.random():.4f},"
            f"{'bad' if bad != flip else 'ok'}"
        )
    return "\n".join(lines) + "\n"


def grouped_csv() -> str:
    """400 parts in eight blocks of one label: too many for a file that was sorted."""
    header, *rows = parts_csv(400, flipped=0.02).splitlines()
    batches = [rows[start:start + 100] for start in range(0, 400, 100)]
    ordered = [sorted(batch, key=lambda row: row.split(",")[-1]) for batch in batches]
    return "\n".join([header, *sum(ordered, [])]) + "\n"


class Cli:
    """forewarn, run in a folder of its own and with none of the user's settings."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="forewarn-")
        self.folder = Path(self._folder.name)
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("FOREWARN_", "NO_COLOR"))
        }
        # Never the default address, where somebody's real server may be.
        self.environment.update(TERM="xterm", FOREWARN_SERVER=f"unix:{self.folder}/none")

    def close(self) -> None:
        self._folder.cleanup()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    def start(self, *words: Word, **options: Any) -> subprocess.Popen:
        command = [str(word) for word in (PROGRAMS / "forewarn", *words)]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **options)

    def run(self, *words: Word, code: int = 0, stdin: str = "") -> subprocess.CompletedProcess:
        """Fails unless the exit code is the one given."""
        pipe = subprocess.PIPE
        process = self.start(*words, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")
        output, errors = process.communicate(stdin)
        if process.returncode != code:
            raise AssertionError(f"{words} exited {process.returncode}:\n{output[:999]}{errors}")
        return subprocess.CompletedProcess(process.args, code, output, errors)

    def json(self, *words: Word, **options: Any) -> Any:
        return json.loads(self.run(*words, "--json", **options).stdout)

    def complete(self, *words: str) -> list[str]:
        """What bash offers for the last word, after any errors."""
        script = """source <("$1" completion); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _forewarn; printf '%s\\n' "${COMPREPLY[@]}" """
        command = ["bash", "-c", script, "bash", str(PROGRAMS / "forewarn"), *words]
        offers = subprocess.check_output(
            command, cwd=self.folder, env=self.environment, text=True, stderr=subprocess.STDOUT
        )
        return offers.splitlines()

    def start_board(self) -> tuple[subprocess.Popen, str]:
        """The process and its address."""
        board = self.start(
            "board", "--port", 0, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert board.stdout is not None
        return board, board.stdout.readline().strip()

    def start_on_terminal(self, *words: Word, rows: int = 0, columns: int = 0) -> "Terminal":
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        process = self.start(*words, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        return Terminal(process, ours)


class Terminal:
    """The user's side of a program that runs on a terminal."""

    def __init__(self, process: subprocess.Popen, descriptor: int) -> None:
        self.process = process
        self.descriptor = descriptor

    def read(self, until: Optional[str] = None) -> str:
        """What it prints, up to a text or else to its end."""
        seen = b""
        while until is None or until.encode() not in seen:
            try:
                seen += os.read(self.descriptor, 65536)
            except OSError:
                self.process.wait()
                os.close(self.descriptor)
                break
        return seen.decode(errors="replace")


class Server(Cli):
    """A Cli with a server of its own, on a free loopback port."""

    def __init__(self, *flags: str, shell: str = 'exec "$@"') -> None:
        """The shell's command line can set limits, and must end by running its arguments."""
        super().__init__()
        self.address = "127.0.0.1:0"
        self.shell = shell
        self.start_server(*flags)

    def log(self) -> str:
        return (self.folder / "server.log").read_text()

    def start_server(self, *flags: str, database: str = "forewarn.db") -> None:
        log = self.folder / "server.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                ["bash", "-c", self.shell, "bash", str(PROGRAMS / "forewarn-server")]
                + ["--listen", self.address, "--db", database, *flags],
                cwd=self.folder,
                env=self.environment,
                stdout=output,
                stderr=output,
            )

        def listening() -> Optional[re.Match[str]]:
            assert self.process.poll() is None, self.log()
            return re.search(r"listening on (\S+)\s", self.log())

        found = wait_until(listening, "a server")
        self.address = self.environment["FOREWARN_SERVER"] = found[1]

    def stop_server(self) -> None:
        self.process.kill()
        self.process.wait()

    def copy_stations(self, originals: dict[str, str]) -> None:
        """Gives each new name a copy of a station, which takes no training. Restarts the server."""
        self.stop_server()
        database = sqlite3.connect(self.folder / "forewarn.db")
        database.execute("CREATE TEMP TABLE copies (new INTEGER, new_name TEXT, old INTEGER)")
        last_id = database.execute("SELECT max(id) FROM stations").fetchone()[0]
        database.executemany(
            "INSERT INTO copies SELECT ?, ?, id FROM stations WHERE name = ?",
            [(new, *names) for new, names in enumerate(originals.items(), last_id + 1)],
        )
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            key = "id" if table == "stations" else "station_id"
            if key in columns:
                changed = {"id": "new", "name": "new_name"} if key == "id" else {key: "new"}
                values = ", ".join(changed.get(name, f't."{name}"') for name in columns)
                database.execute(
                    f"INSERT OR IGNORE INTO {table} SELECT {values} "
                    f"FROM copies CROSS JOIN {table} AS t ON t.{key} = old"
                )
        database.commit()
        database.close()
        self.start_server()

    def close(self) -> None:
        self.stop_server()
        super().close()
