"""Checks that includes run one way through the folders, and that each target declares its own.

Usage: layout_test.py TARGETS_FILE, which CMake writes with a line for each target.
"""

import re
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder may include those before it, as docs/architecture.md says.
FOLDERS = [
    "common", "proto", "storage",
    "server/table", "server/learners", "server/estimation", "server/measure", "server/forecast",
    "server/verdict", "server/calibration", "server/model", "server/stations", "server/rpc",
    "server",
    "client/station", "client/files", "client/views", "client/simulator", "client/cli",
    "examples", "tests",
]

# The beginning of a library's headers, and a part of its name on a link line.
LIBRARIES = {
    "absl/": "absl::", "boost/": "Boost", "CLI/": "CLI11", "csv.h": "csv", "Eigen/": "Eigen",
    "expat.h": "EXPAT", "zip.h": "zip",
    "fmt/": "fmt", "gmock/": "GTest", "gtest/": "GTest", "httplib.h": "httplib", "hwy/": "hwy",
    "libsvm/": "svm", "nlohmann/": "nlohmann", "openssl/": "OpenSSL", "prometheus/": "prometheus",
    "re2/": "re2", "spdlog/": "spdlog", "SQLiteCpp/": "SQLiteCpp", "sqlite3.h": "SQLite3",
    "onnx/": "onnx", "utf8proc.h": "utf8proc", "zlib.h": "ZLIB",
}


@dataclass
class Target:
    name: str
    folder: Path
    sources: list
    links: list


def read_targets(path):
    targets = []
    for line in Path(path).read_text().splitlines():
        name, folder, sources, links = line.split("\t")
        paths = [(Path(folder) / source).resolve() for source in sources.split(";")]
        targets.append(Target(name, Path(folder), paths, links.split(";")))
    return targets


def includes(path):
    return re.findall(r'^#include [<"](.*)[>"]', path.read_text(), flags=re.MULTILINE)


def rank(path):
    return next((i for i, name in enumerate(FOLDERS) if path.is_relative_to(ROOT / name)), None)


def product_files(suffix):
    return [path for name in ("common", "proto", "storage", "server", "client")
            for path in (ROOT / name).rglob("*" + suffix)]


class LayoutTest(unittest.TestCase):
    targets = []

    def owners(self, header):
        """The targets with the header's source file, or else those of the nearest folder.

        The tests' helpers that are only headers belong to no target.
        """
        if header.endswith(".pb.h"):
            proto = Path(header).name.split(".")[0] + ".proto"
            return [t for t in self.targets if proto in (source.name for source in t.sources)]
        path = ROOT / header
        found = [t for t in self.targets if path.with_suffix(".cc") in t.sources]
        for folder in [] if header.startswith("tests/support/") else path.parents:
            found = found or [t for t in self.targets if t.folder == folder]
        return found

    def files(self, target):
        sources = [path for path in target.sources
                   if path.suffix == ".cc" and rank(path) is not None]
        headers = [path for path in target.folder.rglob("*.h")
                   if self.owners(str(path.relative_to(ROOT))) == [target]]
        return sources + headers

    def test_includes_run_one_way(self):
        upward = [f"{path.relative_to(ROOT)} includes {header}"
                  for path in product_files(".h") + product_files(".cc")
                  for header in includes(path)
                  if (ROOT / header).exists() and rank(ROOT / header) > rank(path)]
        self.assertEqual(upward, [])

    def test_targets_declare_what_they_include(self):
        missing = set()
        for target in self.targets:
            for header in {header for path in self.files(target) for header in includes(path)}:
                if (ROOT / header).exists() or header.endswith(".pb.h"):
                    names = [owner.name for owner in self.owners(header)]
                    if names and not set(names) & {target.name, *target.links}:
                        missing.add(f"{target.name} needs {names[0]}")
                for prefix, library in LIBRARIES.items():
                    if header.startswith(prefix) and not any(library in x for x in target.links):
                        missing.add(f"{target.name} needs {library}")
        self.assertFalse(missing, "\n".join(["", *sorted(missing)]))


if __name__ == "__main__":
    LayoutTest.targets = read_targets(sys.argv.pop(1))
    unittest.main()
