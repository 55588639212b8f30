"""Campaigns that label what `next` suggests."""

import csv
import io
import random
import re
import statistics
import unittest

from programs import Cli, Server

HEADER = "serial,x,y,noise,label"


def parts(count, seed, defect_share=0.5):
    """By ID: the values, and a label that turns at x + y = 0 but for a few."""
    draw = random.Random(seed)
    rows = {}
    for number in range(count):
        centre = 1 if draw.random() < defect_share else -1
        values = [draw.gauss(centre, 0.7), draw.gauss(centre, 0.7), draw.random()]
        rows[f"S{seed}-{number}"] = values, "bad" if centre == 1 else "ok"
    return rows


def table(rows, ids=None, labelled=True):
    return "\n".join([HEADER] + [
        ",".join([each, *(f"{value:.4f}" for value in rows[each][0]),
                  rows[each][1] if labelled else ""])
        for each in (rows if ids is None else ids)]) + "\n"


def fill_in(sheet, rows):
    header, *lines = sheet.read_text().splitlines()
    filled = [line + rows[line.split(",")[0]][1] for line in lines]
    sheet.write_text("\n".join([header, *filled]) + "\n")


class NextTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cli = Server()
        cls.pool = parts(3000, seed=1)
        cls.cli.write("pool.csv", table(cls.pool, labelled=False))

    @classmethod
    def tearDownClass(cls):
        cls.cli.close()

    def start(self, station, *options, count=200, defect_share=0.5):
        self.cli.run("send", station, "-", "--id", "serial", *options,
                     stdin=table(parts(count, 0, defect_share)))

    def origins(self, station):
        rows = csv.DictReader(io.StringIO(self.cli.run("export", station).stdout))
        return {row["forewarn:id"]: row.get("forewarn:origin", "") for row in rows}

    def test_the_station_remembers_what_it_picked_and_suggests_no_row_twice(self):
        self.start("loop", "--good-label", "ok", "--max-escape", "5%")
        asked = {}
        for _ in range(2):
            batch = self.cli.json("next", "loop", "pool.csv", "--id", "serial")["suggestions"]
            self.assertEqual([each["picked"] for each in batch], ([True] * 4 + [False]) * 20)
            asked |= {each["id"]: each["picked"] for each in batch}
            self.cli.stop_server()
            self.cli.start_server()
            labelled = table(self.pool, [each["id"] for each in batch])
            self.cli.run("send", "loop", "-", stdin=labelled)
        self.assertEqual(len(asked), 200)
        origins = self.origins("loop")
        self.assertEqual({each: origins[each] == "picked" for each in asked}, asked)
        shown = self.cli.json("show", "loop", "--wait")
        self.assertEqual(shown["checkpoints"][-1]["picked_count"], 160)

        distance = {picked: statistics.median(abs(sum(self.pool[each][0][:2]))
                                              for each in asked if asked[each] == picked)
                    for picked in (True, False)}
        self.assertLess(distance[True], distance[False] / 2)

        self.cli.run("send", "copy", "-", stdin=self.cli.run("export", "loop").stdout)
        self.assertEqual(self.origins("copy"), origins)

    def test_rows_that_the_picks_left_over_do_not_test(self):
        self.start("rest")
        self.cli.run("next", "rest", "pool.csv")
        self.cli.write("all.csv", table(self.pool, list(self.pool)[:1000]))
        self.assertIn("has seen", self.cli.run("validate", "rest", "all.csv", code=1).stderr)
        self.cli.run("send", "rest", "all.csv")
        origins = self.origins("rest")
        fair = sum(not origins[each] for each in list(self.pool)[:1000])
        self.assertTrue(150 < fair < 250, fair)

        self.cli.run("send", "rest", "all.csv", "--not-picked", "--correct")
        self.assertEqual(set(self.origins("rest").values()), {""})

    def test_the_draws_do_not_depend_on_the_classifier(self):
        draws = []
        for station, share in (("even", 0.5), ("rare", 0.2)):
            self.start(station, "--good-label", "ok", "--max-escape", "5%", defect_share=share)
            batch = self.cli.json("next", station, "pool.csv")["suggestions"]
            draws.append([each["id"] for each in batch if not each["picked"]])
        self.assertEqual(draws[0], draws[1])

    def test_an_escape_limit_makes_it_hunt_for_defects(self):
        rare = parts(4000, seed=2, defect_share=0.03)
        self.cli.write("rare.csv", table(rare, labelled=False))
        self.start("hunt", "--good-label", "ok", "--max-escape", "5%", count=400, defect_share=0.03)
        batch = self.cli.json("next", "hunt", "rare.csv")["suggestions"]
        self.assertGreater(sum(rare[each["id"]][1] == "bad" for each in batch), 20)

    def test_a_sheet_goes_back_with_no_options_and_a_small_pool_is_used_up(self):
        self.start("sheet")
        few = list(self.pool)[:30]
        self.cli.write("few.csv", table(self.pool, few, labelled=False))
        self.cli.run("next", "sheet", "few.csv", "-o", "sheet.csv")
        fill_in(self.cli.folder / "sheet.csv", self.pool)
        self.assertEqual(self.cli.json("send", "sheet", "sheet.csv")["accepted_count"], 30)
        left = self.cli.json("next", "sheet", "few.csv")
        self.assertEqual((left["suggestions"], left["known_count"]), ([], 30))

    def test_refusals_name_the_cause(self):
        def refusal(*words, **options):
            return self.cli.run(*words, code=1, **options).stderr

        self.start("young", count=50)
        self.assertIn("no checkpoint", refusal("next", "young", "pool.csv"))
        self.start("spotless", count=100, defect_share=0)
        self.assertIn("one label", refusal("next", "spotless", "pool.csv"))

        def without_ids(text):
            return "\n".join(line.split(",", 1)[1] for line in text.splitlines()) + "\n"

        self.cli.run("send", "plain", "-", stdin=without_ids(table(parts(100, 0))))
        self.assertIn("--id", refusal("next", "plain", "-", stdin=without_ids(table(self.pool))))
        self.assertIn("noise", refusal("next", "plain", "-", "--id", "serial",
                                       stdin="serial,x,y\nA,1,2\nB,2,1\n"))
        self.assertIn("1,000", self.cli.run("next", "plain", "pool.csv", "--count", 1001,
                                            code=2).stderr.replace("1000", "1,000"))
        self.cli.run("next", "plain", "pool.csv", "--id", "serial")
        self.assertIn("--not-picked",
                      refusal("send", "plain", "-", stdin=without_ids(table(parts(20, 5)))))


class AnalyzeTest(unittest.TestCase):
    def test_waiting_rows_are_ranked_and_come_back_as_picked(self):
        cli = Cli()
        self.addCleanup(cli.close)
        pool = parts(1000, seed=1)
        waiting = table(pool, labelled=False).split("\n", 1)[1]
        cli.write("parts.csv", table(parts(150, 0)) + waiting)
        options = ["parts.csv", "--id", "serial", "--good-label", "ok", "--max-escape", "5%"]
        cli.run("analyze", *options, "--next", "first.csv", "--count", 50)
        fill_in(cli.folder / "first.csv", pool)
        result = cli.json("analyze", *options, "--add", "first.csv", "--next", "second.csv")
        self.assertEqual(result["sample_count"], 200)
        self.assertEqual(result["checkpoints"][-1]["picked_count"], 40)
        first, second = (set(re.findall(r"S1-\d+", (cli.folder / name).read_text()))
                         for name in ("first.csv", "second.csv"))
        self.assertEqual((len(first), len(second), first & second), (50, 100, set()))


class PaceTest(unittest.TestCase):
    def test_the_time_left_follows_from_the_samples_times(self):
        cli = Cli()
        self.addCleanup(cli.close)
        header, *lines = table(parts(240, 0)).splitlines()
        cli.write("timed.csv", "\n".join([f"time,{header}"] + [
            f"2024-03-{1 + row // 24:02} {row % 24:02}:00:00,{line}"
            for row, line in enumerate(lines)]) + "\n")
        options = ["analyze", "timed.csv", "--id", "serial", "--planned-samples", 1200]
        open_ended = cli.json(*options)
        self.assertAlmostEqual(open_ended["samples_per_day"], 24)
        self.assertAlmostEqual(open_ended["days_left"], 40)
        met = cli.json(*options, "--target-error", "20%")
        self.assertAlmostEqual(met["days_saved"], 40)
        self.assertIn("saves 960 labels", met["message"])


if __name__ == "__main__":
    unittest.main()
