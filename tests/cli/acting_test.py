"""Acting on a verdict without starting again, against a real server."""

import random
import unittest

from programs import Server, parts_csv


def graded_csv(kinds=("dent", "scratch"), code=True):
    """Wide parts are defective, of a kind that no feature shows. `code` repeats the label."""
    draw = random.Random(1)
    lines = ["id,side,code,width,label" if code else "id,side,width,label"]
    for row in range(200):
        bad, kind = draw.random() < 0.5, kinds[draw.random() < 0.5]
        label = kind if bad else "ok"
        cells = [f"p{row}", draw.choice("LR"), label[0], f"{draw.gauss(9 * bad, 1):.4f}", label]
        lines.append(",".join(cells if code else cells[:2] + cells[3:]))
    return "\n".join(lines) + "\n"


class ActingTest(unittest.TestCase):
    def setUp(self):
        self.cli = Server()
        self.addCleanup(self.cli.close)

    def send(self, station, text, *options):
        path = self.cli.write("parts.csv", text)
        return self.cli.json("send", station, path, "--wait", "--id", "id", *options)

    def checkpoints(self, station):
        return self.cli.json("show", station, "--wait")["checkpoints"]

    def test_views_equal_a_changed_file_and_can_be_undone(self):
        cli = self.cli
        self.send("line1", graded_csv(), "--nominal", "code")
        self.send("plain", graded_csv(("flaw", "flaw"), code=False))
        before, stored = self.checkpoints("line1"), cli.run("export", "line1").stdout
        cli.run("set", "line1", "--ignore", "code", "--merge", "Dent,scratch=mark")
        cli.run("set", "line1", "--merge", "mark=flaw")
        self.assertEqual(self.checkpoints("line1"), self.checkpoints("plain"))
        self.assertEqual(cli.run("export", "line1").stdout, stored)
        cli.run("set", "line1", "--clear", "ignore,merge")
        self.assertEqual(self.checkpoints("line1"), before)

    def test_a_view_that_makes_no_sense_is_refused(self):
        self.send("line1", graded_csv(code=False), "--good-label", "ok", "--merge", "dent=scratch")
        for option, value, code, cause in [
            ("--ignore", "side,depth", 1, 'no feature "depth"'),
            ("--ignore", "side,width", 1, "every feature"),
            ("--merge", "dent,burr=flaw", 1, 'no label "burr"'),
            ("--merge", "scratch=dent", 1, "circle"),
            ("--merge", "ok,dent=pass", 1, "good label"),
            ("--merge", "dent,scratch", 2, "A,B=C"),
        ]:
            self.assertIn(cause, self.cli.run("set", "line1", option, value, code=code).stderr)
        self.assertEqual(self.cli.json("history", "line1")["station_changes"], [])

    def test_history_and_verdicts_keep_what_happened(self):
        cli = self.cli
        self.send("line1", parts_csv(200, flipped=0.2), "--target-error", "1%")
        cli.run("set", "line1", "--target-error", "45%", "--wait")
        issued = cli.run("show", "line1").stdout.split("Verdicts so far")[1]
        self.assertRegex(issued, r"(?s)STOP.*TARGET_MET")
        cli.run("retract", "line1", "p1")
        cli.run("baseline", "line1", "--next")
        changes = cli.json("history", "line1")["station_changes"]
        self.assertEqual(
            [(change["subject"], change["old_value"], change["new_value"]) for change in changes],
            [("target_error", "0.01", "0.45"), ("baseline", "position 1", "position 201")],
        )
        self.assertRegex(cli.run("history", "line1").stdout, r"(?s)target_error.*p1.*baseline")


if __name__ == "__main__":
    unittest.main()
