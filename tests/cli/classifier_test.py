"""predict, validate and model, with the saved files run in ONNX Runtime."""

import json
import random
import subprocess
import unittest

from programs import ONNX_PYTHON, ROOT, Server, parts_csv

SAVED_LEARNERS = ["boosting", "kernel_machine", "random_forest", "bagging", "decision_tree"]
LIMITS = ["--good-label", "ok", "--max-escape"]


def mixed_csv(rows, seed, tools=40):
    """Noisy labels, missing and nominal values, and a number too fine for a float."""
    draw = random.Random(seed)
    lines = ["id,junk,clock,side,width,tool,depth,label"]
    for row in range(rows):
        clock, width, tool = draw.random(), draw.gauss(0, 1), draw.randrange(tools)
        side = draw.choice(["left", "right"])
        risk = 3 * clock + width + tool % 3 + (side == "left") + draw.gauss(0, 1)
        label = "ok" if risk < 3.5 else "dent" if width > 1 else draw.choice(["scratch", "scuff"])
        cells = [draw.random(), 1e9 + clock, side, width, f"t{tool}", draw.random()]
        cells = ["" if draw.random() < 0.15 else str(cell) for cell in cells]
        lines.append(",".join([f"{seed}-{row}", *cells, label]))
    return "\n".join(lines) + "\n"


def renamed(text):
    """The rows of parts_csv under other IDs."""
    return text.replace("\np", "\nq").replace("\nf", "\ng")


class ClassifierTest(unittest.TestCase):
    def setUp(self):
        self.cli = Server()
        self.addCleanup(self.cli.close)

    def send(self, station, text, *options):
        self.cli.run("send", station, self.cli.write(f"{station}.csv", text), *options)

    def python(self, *words):
        return subprocess.check_output([ONNX_PYTHON, *words], cwd=self.cli.folder, text=True)

    def metadata(self, model):
        script = """import json, onnxruntime, sys
print(json.dumps(onnxruntime.InferenceSession(sys.argv[1]).get_modelmeta().custom_metadata_map))"""
        return json.loads(self.python("-c", script, model))

    def assert_file_agrees(self, station, rows, *learner):
        self.cli.run("model", station, "-o", "model.onnx", *learner)
        saved = self.python(ROOT / "examples" / "predict.py", "model.onnx", rows).splitlines()
        predictions = self.cli.json("predict", station, rows, *learner)["predictions"]
        self.assertEqual(len(saved), len(predictions))
        differing = sum(label != each["label"] for label, each in zip(saved, predictions))
        self.assertLessEqual(differing, len(saved) // 1000, learner)
        return set(saved)

    def test_saved_files_give_the_labels_of_predict(self):
        # The kernel machine cuts this many rows into regions.
        self.send("line", mixed_csv(3100, 1), "--id", "id", "--numeric", "clock", *LIMITS[:2])
        self.cli.run("set", "line", "--ignore", "junk", "--merge", "scratch,scuff=mark")
        rows = self.cli.write("new.csv", mixed_csv(3000, 2, tools=50))
        sizes = []
        for change in [[*LIMITS, "40%"], ["--clear", "max-escape"]]:
            self.cli.run("set", "line", *change)
            for learner in SAVED_LEARNERS:
                labels = self.assert_file_agrees("line", rows, "--learner", learner)
                self.assertEqual(labels, {"ok", "dent", "mark"})
                sizes.append((self.cli.folder / "model.onnx").stat().st_size)
        self.assertGreater(max(sizes), 4 << 20, "no file needed several messages")

        # The stored labels count as the merged one.
        predictions = self.cli.json("predict", "line", rows)["predictions"]
        truths = [line.split(",")[-1] for line in rows.read_text().splitlines()[1:]]
        truths = ["mark" if label.startswith("sc") else label for label in truths]
        wrong = sum(truth != each["label"] for truth, each in zip(truths, predictions))
        self.assertEqual(self.cli.json("validate", "line", rows)["error"]["count"], wrong)

    def test_picked_defects_do_not_make_the_classifier_reject_good_parts(self):
        def rows(count, defects, seed):
            draw = random.Random(seed)
            labels = [draw.random() < defects for _ in range(count)]
            return "id,width,label\n" + "".join(
                f"{seed}-{row},{draw.gauss(2 * bad, 1)},{'bad' if bad else 'ok'}\n"
                for row, bad in enumerate(labels))

        self.send("line", rows(700, 0.06, 1), "--id", "id")
        self.send("line", rows(500, 1, 2), "--picked")
        new = self.cli.write("new.csv", rows(2000, 0.06, 3))
        self.assert_file_agrees("line", new, "--learner", "boosting")
        result = self.cli.json("validate", "line", new, "--learner", "boosting")
        self.assertGreater(result["promise"]["prior_correction"], 0)
        # A classifier that takes the training shares for the line's errs on 12% or more.
        self.assertLess(result["error"]["count"], 0.07 * 2000)

    def test_stations_with_one_kind_of_feature_or_none_that_varies(self):
        draw = random.Random(0)
        pairs = [(draw.choice("abc"), draw.choice("xyz")) for _ in range(100)]
        texts = {
            "nominal": [f"{a},{b},{'ok' if a == 'a' or b == 'x' else 'bad'}" for a, b in pairs],
            "constant": [f"1.5,2.5,{'ok' if a != 'a' else 'bad'}" for a, _ in pairs],
        }
        for station, lines in texts.items():
            self.send(station, "\n".join(["first,second,label", *lines]))
            for learner in SAVED_LEARNERS[:3]:
                self.assert_file_agrees(station, f"{station}.csv", "--learner", learner)

    def test_the_file_states_the_bounds_of_its_own_learner(self):
        # Two Gaussians suit naive Bayes and the like, which cannot be saved.
        self.send("line", parts_csv(300, flipped=0.05), *LIMITS, "15%", "--wait")
        recommendation = self.cli.json("show", "line")["recommendation"]
        self.assertNotIn(recommendation["learner"], SAVED_LEARNERS)
        answer = self.cli.json("predict", "line", "line.csv")
        self.assertEqual(answer["learner"], recommendation["learner"])
        self.assertEqual(answer["promise"]["error"], recommendation["current_error"])
        for each in answer["predictions"]:
            passes = each["good_score"] >= recommendation["threshold"]
            self.assertEqual(each["label"] == "ok", passes)

        promise = self.cli.json("model", "line", "-o", "line.onnx")["promise"]
        self.assertIn(promise["learner"], SAVED_LEARNERS)
        about = self.metadata("line.onnx")
        self.assertEqual(
            [about[key] for key in ["station", "revision", "learner", "recommended_learner"]],
            ["line", "1", promise["learner"], recommendation["learner"]],
        )
        self.assertEqual(float(about["threshold"]), promise["threshold"])
        self.assertEqual(float(about["escape_upper_bound"]), promise["escape"]["upper"])
        self.cli.run("analyze", "line.csv", *LIMITS, "15%", "--model", "alone.onnx")
        self.assertEqual(self.metadata("alone.onnx"), about)

    def test_predict_needs_no_labels_and_keeps_the_order(self):
        self.send("line", parts_csv(200), "--id", "id")
        rows = self.cli.write("new.csv", "depth,id,width\n0.5,b,9\n,a,0\n0.5,b,0\n")
        predictions = self.cli.json("predict", "line", rows)["predictions"]
        self.assertEqual(
            [(each["id"], each["label"]) for each in predictions],
            [("b", "bad"), ("a", "ok"), ("b", "ok")],
        )
        many = self.cli.write("many.csv", parts_csv(12000, seed=1))
        predictions = self.cli.json("predict", "line", many)["predictions"]
        self.assertEqual([each["id"] for each in predictions], [f"p{i}" for i in range(12000)])

    def test_rows_to_judge_need_no_ignored_column(self):
        self.send("line", parts_csv(200), "--id", "id")
        self.cli.run("set", "line", "--ignore", "depth")
        rows = [line.split(",") for line in renamed(parts_csv(50, seed=1)).splitlines()]
        self.cli.write("new.csv", "".join(f"{row[0]},{row[1]},{row[3]}\n" for row in rows))
        predictions = self.cli.json("predict", "line", "new.csv")["predictions"]
        self.assertEqual([each["label"] for each in predictions], [row[3] for row in rows[1:]])
        self.assertEqual(len(self.cli.json("next", "line", "new.csv")["suggestions"]), 50)

    def test_the_exit_code_of_validate(self):
        self.send("line", parts_csv(300), "--id", "id", "--target-error", "5%")
        for rows, flipped, outcome, code, strict in [
            (6000, 0, "CONFIRMED", 0, 0), (20, 0, "UNDECIDED", 0, 4), (300, 0.2, "BROKEN", 3, 3),
        ]:
            path = self.cli.write("new.csv", renamed(parts_csv(rows, flipped, seed=1)))
            result = self.cli.json("validate", "line", path, code=code)
            self.assertEqual((result["outcome"], result["row_count"]), (f"OUTCOME_{outcome}", rows))
            text = self.cli.run("validate", "line", path, "--strict", code=strict).stdout
            self.assertIn(outcome, text)

        fresh = renamed(parts_csv(300, seed=1))
        path = self.cli.write("new.csv", fresh + "x" + parts_csv(300).splitlines()[7] + "\n")
        refusal = self.cli.run("validate", "line", path, code=1).stderr
        self.assertRegex(refusal, "seen 1 of the 301 rows.*row 301.*whose values.*--skip-seen")
        self.assertEqual(self.cli.json("validate", "line", path, "--skip-seen")["seen_count"], 1)

    def test_clear_errors(self):
        self.send("line", parts_csv(100))
        self.send("young", parts_csv(50))
        self.send("alike", parts_csv(100).replace("bad", "ok"), "--label", "label")
        rows = self.cli.write("new.csv", renamed(parts_csv(50, seed=1)))
        narrow = self.cli.write("narrow.csv", rows.read_text().replace("width", "height"))
        commands = {"predict": [rows], "validate": [rows], "model": ["-o", "m"]}
        for command, operands in commands.items():
            for words, cause in [
                (["young", *operands], "no checkpoint yet"),
                (["alike", *operands], "only one label"),
                (["absent", *operands], "no station"),
                (["line", *operands, "--learner", "oracle"], "oracle.*boosting"),
            ]:
                self.assertRegex(self.cli.run(command, *words, code=1).stderr, cause)
        self.assertFalse((self.cli.folder / "m").exists())
        for command in ["predict", "validate"]:
            self.assertIn('feature "width"', self.cli.run(command, "line", narrow, code=1).stderr)


if __name__ == "__main__":
    unittest.main()
