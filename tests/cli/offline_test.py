"""The commands that need no server, the help and the manuals."""

import gzip
import re
import subprocess
import unittest

from programs import PROGRAMS, Cli, grouped_csv, parts_csv, wait_until

SHARE = PROGRAMS.parent / "share"


class OfflineTest(unittest.TestCase):
    def setUp(self):
        self.cli = Cli()
        self.addCleanup(self.cli.close)
        self.file = self.cli.write("parts.csv", parts_csv(300, flipped=0.1))

    def test_decompose_is_the_same_on_any_threads_and_input(self):
        result = self.cli.json("decompose", self.file, "--threads", 1)
        self.assertEqual((result["sample_count"], len(result["learners"])), (300, 10))
        for learner in result["learners"]:
            self.assertAlmostEqual(learner["error"], learner["bias"] + learner["variance"])
            self.assertTrue(0.05 < learner["error"] < 0.3, learner)
        packed = self.cli.folder / "parts.csv.gz"
        packed.write_bytes(gzip.compress(self.file.read_bytes()))
        self.assertEqual(self.cli.json("decompose", packed, "--threads", 2), result)
        self.assertEqual(self.cli.json("decompose", "-", stdin=self.file.read_text()), result)

    def test_each_option_of_decompose_counts(self):
        command = ["decompose", "--learners", "svm,nearest_neighbor", self.file]
        variants = ["", "--method kohavi", "--seed 1", "--repeats 4", "--first 200"]
        variants += ["--shuffle", "--shuffle --seed 1"]
        variants += ["--training-size 50", "--training-size 50 --overlap 50%"]
        results = [self.cli.json(*command, *variant.split())["learners"] for variant in variants]
        self.assertEqual([entry["learner"] for entry in results[0]], ["svm", "nearest_neighbor"])
        self.assertEqual(len({result[1]["error"] for result in results}), len(variants))
        refusal = self.cli.run("decompose", self.file, "--learners", "tree", code=1)
        self.assertIn("decision_tree", refusal.stderr)

    def test_analyze_says_how_it_read_and_gives_every_checkpoint(self):
        run = self.cli.run("analyze", self.file, "--first", 100)
        for phrase in ["300 rows", '"label", 2 classes', "2 numeric", "id (serial numbers)"]:
            self.assertIn(phrase, run.stderr)
        for phrase in ["●", "░", "random_forest"]:
            self.assertIn(phrase, run.stdout)
        station = self.cli.json("analyze", self.file, "--target-error", "45 %")
        self.assertEqual([c["sample_count"] for c in station["checkpoints"]], [100, 200, 300])
        self.assertEqual(station["settings"]["target_error"], 0.45)
        self.assertEqual(station["verdict"], "VERDICT_TARGET_MET")
        learner = station["checkpoints"][0]["learners"][0]
        for forecast in (learner["bias_line"], learner["final_error"]):
            self.assertTrue(forecast["lower"] <= forecast["predicted"] <= forecast["upper"])

    def test_analyze_advises_only_what_works_without_a_station(self):
        header, *rows = parts_csv(600).splitlines()
        swapped = [row.replace("ok", "x").replace("bad", "ok").replace("x", "bad")
                   for row in rows[500:]]
        text = "\n".join([header, *rows[:500], *swapped])
        shown = self.cli.run("analyze", "-", "--target-error", "10%", stdin=text).stdout
        self.assertIn("from line 502 on", " ".join(shown.split()))
        self.assertNotRegex(shown, "forewarn (baseline|suspects|relabel|set)")

    def test_blocks_of_labels_are_pointed_out(self):
        command = ["decompose", "-", "--learners", "naive_bayes", "--first", 40, "--json"]
        kept = self.cli.run(*command, stdin=grouped_csv())
        self.assertIn("pass --shuffle", kept.stderr)
        self.assertIn('"error":0,', kept.stdout)
        self.assertNotIn("pass --", self.cli.run(*command, "--shuffle", stdin=grouped_csv()).stderr)
        self.assertNotIn("shuffle", self.cli.run(*command, stdin=parts_csv(400)).stderr)

    def test_a_dry_run_needs_no_server(self):
        self.cli.write("[plant]", parts_csv(500, flipped=0.1))
        stored = self.cli.json("calibrate", "--dry-run", "[plant]")
        self.assertIn("[plant]", stored["calibration"]["data_sets"])
        self.assertTrue(stored["calibration"]["accuracy"])

    def test_an_interrupted_command_leaves_no_file(self):
        words = ["analyze", "-", "--report", "page.html"]
        with self.cli.start(*words, stdin=subprocess.PIPE) as process:
            wait_until(lambda: list(self.cli.folder.glob("page*")), "the unfinished page")
            process.terminate()
            process.wait()
        self.assertEqual(list(self.cli.folder.glob("page*")), [])

    def test_awkward_tables_give_a_result(self):
        tables = {
            "one class": [f"{row * 7 % 31},ok" for row in range(100)],
            "identical rows": ["1,ok"] * 100,
            "a lone sample": [f"{row * 7 % 31}e30,{row == 9}" for row in range(100)],
            "no values": [f"NA,{row % 3}" for row in range(100)],
        }
        for name, rows in tables.items():
            for command in ("decompose", "analyze"):
                with self.subTest(name=name, command=command):
                    run = self.cli.run(command, "-", "--json", stdin="\n".join(["x,label", *rows]))
                    self.assertIn('"sample_count":100', run.stdout)
                    self.assertNotIn("NaN", run.stdout)

    def test_simulated_samples_read_back(self):
        samples = self.cli.run("simulate", "--samples", 50, "--features", 74).stdout
        run = self.cli.run("decompose", "-", "--learners", "naive_bayes", stdin=samples)
        self.assertIn("50 rows", run.stderr)
        self.assertIn("74 numeric", run.stderr)

    def test_mistakes_say_what_to_do(self):
        mistakes = [
            (2, "0.05 or 5%", ["analyze", self.file, "--target-error", 5]),
            (2, "whole number", ["analyze", self.file, "--planned-samples", "2.5"]),
            (2, 'no command "analyse"', ["analyse", self.file]),
            (2, 'no option "--target"', ["analyze", self.file, "--target", "5%"]),
            (2, "put -- before", ["retract", "line1", "-x"]),
            (2, "needs quotes", ["analyze", self.file, "--label", "Defect", "type"]),
            (2, "forewarn show --help", ["show"]),
            (1, "No such file", ["analyze", "absent.csv"]),
            (1, "labels are", ["analyze", self.file, "--good-label", "fine"]),
            (1, "overwrite", ["analyze", self.file, "--report", self.file]),
            (1, "cannot write", ["simulate", "-o", "absent/parts.csv"]),
            (1, "cannot write", ["simulate", "-o", "/dev/full"]),
        ]
        for code, phrase, words in mistakes:
            run = self.cli.run(*words, code=code)
            self.assertIn(phrase, run.stderr)
            self.assertEqual(run.stdout, "")

    def test_every_command_has_an_example_and_a_clean_man_page(self):
        self.assertRegex(self.cli.run("--version").stdout, r"^forewarn \d+\.\d+\.\d+\n$")
        self.assertEqual(self.cli.run("help", "set").stdout, self.cli.run("set", "-h").stdout)
        for name in re.findall(r"^  ([a-z]+)  ", self.cli.run("--help").stdout, re.M):
            self.assertRegex(self.cli.run(name, "--help").stdout, f"Example:\n  forewarn .*{name}")
            self.assertTrue((SHARE / "man1" / f"forewarn-{name}.1").exists(), name)
        pages = sorted((SHARE / "man1").iterdir())
        self.assertGreater(len(pages), 25)
        for page in pages:
            groff = subprocess.run(["groff", "-man", "-ww", "-Tutf8", page], capture_output=True)
            self.assertEqual(groff.stderr, b"", page)
            self.assertIn(b"EXAMPLE", re.sub(b".\b", b"", groff.stdout), page)

    def test_completion(self):
        self.assertEqual(self.cli.complete("ca"), ["calibrate", "calibration"])
        self.assertEqual(self.cli.complete("--server", "a", ":", "1", "token", "c"), ["create"])
        self.assertEqual(self.cli.complete("send", "--max-e"), ["--max-escape"])
        self.assertEqual(self.cli.complete("decompose", "--method", ""), ["webb", "kohavi"])
        self.assertEqual(self.cli.complete("send", "--seed", "1", "line1", "pa"), ["parts.csv"])
        self.assertEqual(self.cli.complete("analyze", "--decimal", "=", "c"), ["comma"])
        self.assertEqual(self.cli.complete("analyze", "--decimal", "="), ["point", "comma"])
        self.assertEqual(self.cli.complete("send", "hall", ":", "2", "pa"), ["parts.csv"])


if __name__ == "__main__":
    unittest.main()
