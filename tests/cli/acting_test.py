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

    def test_a_leak_needs_a_review_until_it_is_ignored_or_confirmed(self):
        cli = self.cli
        leaky = graded_csv(("flaw", "flaw"))
        sent = self.send("line1", leaky, "--nominal", "code", "--target-error", "20%")
        self.assertEqual(sent["verdict"], "VERDICT_NEEDS_REVIEW")
        self.assertIn("--confirm=code", cli.run("show", "line1").stdout)
        for change, verdict in [
            (["--ignore", "code"], "VERDICT_TARGET_MET"),
            (["--clear", "ignore"], "VERDICT_NEEDS_REVIEW"),
            (["--confirm", "code"], "VERDICT_TARGET_MET"),
        ]:
            self.assertEqual(cli.json("set", "line1", "--wait", *change)["verdict"], verdict)
        self.send("line1", leaky, "--ignore", "code")
        self.assertEqual(cli.json("show", "line1")["settings"]["ignore"], {"features": ["code"]})

    def test_every_view_says_which_features_matter(self):
        cli = self.cli
        self.send("line1", parts_csv(200, flipped=0.1))
        for words in (["show", "line1"], ["report", "line1"], ["analyze", "parts.csv"]):
            self.assertRegex(cli.run(*words).stdout, r"(?s)relies on.*add nothing.*: depth.*width")
        cli.run("set", "line1", "--ignore", "depth", "--wait")
        ranking = cli.json("show", "line1")["feature_ranking"]
        self.assertEqual([entry["feature"] for entry in ranking["features"]], ["width"])

    def test_a_tidied_record_waits_for_fresh_samples(self):
        cli = self.cli
        for station, flipped, verdict in [("fixed", 0, True), ("same", 0.1, False)]:
            header, *rows = parts_csv(400, flipped=0.1).splitlines()
            self.send(station, "\n".join([header, *rows]), "--target-error", "6%")
            wrong = [row.split(",")[0] for row in rows if row.startswith("f")]
            cli.run("retract", station, "--wait", *wrong)
            tidied = cli.json("show", station)
            self.assertEqual(tidied["verdict"], "VERDICT_NEEDS_REVIEW")
            self.assertIn("REASON_RESTS_ON_CORRECTIONS", [r["code"] for r in tidied["reasons"]])
            fresh = parts_csv(600, flipped=flipped, seed=1).splitlines()[401:]
            after = self.send(station, "\n".join([header, *fresh]))
            self.assertEqual(after["verdict"] == "VERDICT_TARGET_MET", verdict, after["message"])

    def test_no_detour_gets_a_tidied_record_its_verdict(self):
        header, *rows = parts_csv(400, flipped=0.1).splitlines()
        self.send("line1", "\n".join([header, *rows]), "--target-error", "6%")
        wrong = [row for row in rows if row.startswith("f")]
        marked = self.send("line1", "\n".join([header, *wrong]), "--picked", "--correct")
        self.assertEqual(marked["verdict"], "VERDICT_NEEDS_REVIEW", marked["message"])
        copies = ["again-" + row for row in rows if row not in wrong]
        again = self.send("line1", "\n".join([header, *copies]))
        self.assertEqual(again["verdict"], "VERDICT_NEEDS_REVIEW", again["message"])

    def test_corrections_for_other_reasons_change_no_verdict(self):
        self.send("line1", parts_csv(400), "--target-error", "6%")
        self.cli.run("retract", "line1", "--wait", *[f"p{row}" for row in range(100, 200)])
        self.cli.run("relabel", "line1", "--wait", "p1", "ok", "p2", "bad")
        self.assertEqual(self.cli.json("show", "line1")["verdict"], "VERDICT_TARGET_MET")
        self.send("line2", parts_csv(400), "--target-error", "6%")
        renamed = self.send("line2", parts_csv(400).replace("bad", "scratch"), "--correct")
        self.assertEqual(renamed["verdict"], "VERDICT_TARGET_MET")

    def test_a_reviewed_sheet_changes_only_what_was_edited(self):
        cli = self.cli
        text = parts_csv(300, flipped=0.05).replace("\nf", "\n=f")
        self.send("line1", text, "--target-error", "4%", "--merge", "bad=flaw")
        cli.run("analyze", "parts.csv", "--id", "id", "--merge", "bad=flaw", "--suspects", "s.csv")
        sheet = (cli.folder / "s.csv").read_text()
        listed = cli.run("suspects", "line1", "--csv", "--file", "parts.csv", "--id", "id")
        self.assertEqual(sheet, listed.stdout)
        header, *rows = sheet.splitlines()
        self.assertEqual(len(rows), text.count("=f"))
        self.assertEqual(cli.json("relabel", "line1", "--file", "s.csv")["changed_count"], 0)

        edited = next(row for row in rows if row.split(",")[1] == "flaw")
        cli.write("s.csv", sheet.replace(edited, edited.replace("flaw", "OK")).replace(",", ";"))
        self.assertEqual(cli.json("relabel", "line1", "--file", "s.csv")["changed_count"], 1)
        marked = [row + (",bad" if row.split(",")[1] == "ok" else ",") for row in rows]
        cli.write("s.csv", "\n".join([header + ",new_label", *marked]))
        changed = cli.json("relabel", "line1", "--file", "s.csv")["changed_count"]
        self.assertEqual(changed, sum(row.endswith(",bad") for row in marked))
        cli.write("s.csv", "id,label\np1,ok\np1,bad\n")
        self.assertIn("line 3", cli.run("relabel", "line1", "--file", "s.csv", code=1).stderr)


if __name__ == "__main__":
    unittest.main()
