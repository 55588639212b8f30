"""The report in headless Chromium, on screens and on paper."""

import base64
import hashlib
import os
import random
import re
import shutil
import subprocess
import unittest

from browser import MARKUP, SCREENS, BrowserTest
from programs import parts_csv

LONG_LABEL = "scratch_on_the_sealing_face_longer_than_two_millimetres_" * 2
LONG_NAME = "Operator of the second shift, at the end of the third line in the north hall"
LIMITS = ["--good-label", "ok", "--max-escape", "20%", "--max-overkill", "30%"]
A4_INCHES = {"paperWidth": 8.27, "paperHeight": 11.69}
A4_HEIGHT_POINTS = 842
# The width of A4 less the margins, in pixels.
PAPER_WIDTH = 703


def awkward_csv():
    """Long texts in every column, parts labelled twice, a broken row, and a change at row 400."""
    draw = random.Random(0)
    lines = ["id,part,operator,time,width,depth,label"]
    for row in range(600):
        kind = draw.randrange(3)
        width = draw.gauss(4 * kind + (2.5 if row >= 400 else 0), 1)
        label = ("ok", LONG_LABEL, MARKUP)[kind if draw.random() > 0.08 else draw.randrange(3)]
        lines.append(
            f'<b>{"0123456789" * 4}-{row},P{row - (row % 50 == 1)},"{LONG_NAME} {row % 3}",'
            f"2024-03-{1 + row // 24:02}T{row % 24:02}:00:00Z,"
            f"{width:.3f},{draw.random():.3f},{label}"
        )
    lines.append("broken,P,A,2024-03-27T00:00:00Z,inf,1,ok")
    return "\n".join(lines) + "\n"


class ReportTest(BrowserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cli.write("awkward.csv", awkward_csv())
        columns = ["--id", "id", "--part", "part", "--operator", "operator"]
        cls.cli.run("analyze", "awkward.csv", *columns, *LIMITS, "--report", "awkward.html")
        cls.cli.write("parts.csv", parts_csv(300, flipped=0.05))
        cls.cli.run("send", MARKUP, "parts.csv", "--id", "id", "--target-error", "30%", "--wait")

    def open(self, name):
        self.browser.get((self.cli.folder / name).as_uri())

    def open_report(self, station, *options):
        self.cli.run("report", station, "-o", "report.html", *options)
        self.open("report.html")

    def facts(self):
        return dict(zip(self.texts("dt"), self.texts("dd.value")))

    def rows(self, title):
        """The cells of the table under a heading."""
        return self.evaluate(
            "[...[...document.querySelectorAll('h3')].find(e => e.textContent === arguments[0])"
            ".parentElement.querySelectorAll('tbody tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))",
            title,
        )

    def fingerprint(self):
        return dict(self.rows("The data"))["Fingerprint"]

    def test_the_report_stands_alone_and_leads_with_what_a_manager_needs(self):
        self.browser.get_log("browser")
        self.open_report(MARKUP, "--file", "parts.csv")
        self.assertEqual(self.texts("h1"), [MARKUP])
        self.assertEqual(self.texts(".verdict strong"), ["TARGET MET"])
        self.assertEqual(self.texts("h2"), ["Mistakes", "Causes", "Record", "All learners"])
        facts = self.facts()
        self.assertEqual(facts["Labels saved"], "4,700")
        learners = {row[0]: row[1] for row in self.rows("Learners, lowest final error first")}
        self.assertEqual(learners[facts["Learner"] + " (recommended)"], facts["Final error"])
        self.assertEqual(self.texts("text.target"), ["target 30%"])
        self.assertEqual(len(self.texts("polygon.bias")), 12)

        suspects = self.rows("Suspect labels")
        self.assertEqual(len(suspects), self.cli.json("suspects", MARKUP)["suspect_count"])
        for sample_id, *_, line in suspects:
            self.assertEqual(int(line), int(sample_id[1:]) + 2)
        self.assertIn("may just be a hard part", "".join(self.texts("section p")))

        self.assertEqual(self.evaluate("performance.getEntriesByType('resource')"), [])
        self.assertEqual(self.browser.get_log("browser"), [])
        self.check_screens("report")

    def test_limits_lead_and_awkward_texts_fit_every_screen(self):
        self.open("awkward.html")
        self.assertEqual(list(self.facts())[:2], ["Escapes now", "Overkill now"])
        self.assertEqual(self.texts("h3")[0], "Escapes against overkill")
        self.assertEqual(self.texts("text.target"), ["escape limit 20%", "overkill limit 30%"])
        for _, parts, _, *answers in self.rows("Confusion table"):
            self.assertAlmostEqual(sum(map(int, answers)), int(parts), delta=2)
        change = self.evaluate("document.querySelector('polyline.change').points[0].x")
        self.assertAlmostEqual(change, 100 * 400 / 600, delta=5)
        self.assertIn(MARKUP, self.texts("td"))
        self.assertEqual(self.texts("td b, script"), [])

        self.assertEqual([row[:2] for row in self.rows("Rows left out")], [["602", "broken"]])
        data = dict(self.rows("The data"))
        self.assertEqual(data["Labelled"], "2024-03-01 00:00 UTC to 2024-03-25 23:00 UTC")
        self.assertRegex(data["Distinct parts"], "^588 ")
        self.check_screens("awkward")
        self.resize(*SCREENS["phone"])
        self.assertLessEqual(self.evaluate("document.documentElement.scrollWidth"), 390)

    def test_paper_holds_every_column_and_has_no_gaps(self):
        self.open("awkward.html")
        pdf = self.cli.folder / "awkward.pdf"
        printed = self.browser.execute_cdp_cmd("Page.printToPDF", A4_INCHES)
        pdf.write_bytes(base64.b64decode(printed["data"]))
        if folder := os.environ.get("SCREENSHOTS"):
            shutil.copy(pdf, folder)
        words = subprocess.check_output(["pdftotext", "-bbox", pdf, "-"], text=True)
        pages = words.split("<page ")[1:]
        for word in ("Threshold", "escapes", "curve", "training"):
            self.assertIn(f">{word}<", pages[0])
        for page in pages[:-1]:
            bottom = max(map(float, re.findall(r'yMax="([\d.]+)"', page)))
            self.assertGreater(bottom, A4_HEIGHT_POINTS / 2)

        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.setEmulatedMedia", {"media": ""})
        self.resize(PAPER_WIDTH, 1000)
        self.assert_readable("paper")
        table = "document.querySelector('.scroll')"
        self.assertEqual(self.evaluate(f"{table}.scrollHeight - {table}.clientHeight"), 0)

    def test_the_record_follows_the_samples_and_not_their_ids(self):
        header, *rows = (line.partition(",")[2] for line in parts_csv(120).splitlines())
        self.cli.write("housings.csv", "\n".join([header, *rows]) + "\n")
        self.cli.run("analyze", "housings.csv", "--report", "housings.html")
        self.open("housings.html")
        self.assertIn("Read 120 rows from housings.csv", "".join(self.texts("section p")))
        original = self.fingerprint()
        self.cli.run("send", "audited", "-", "--id", "id", "--wait", stdin=parts_csv(120))
        self.open_report("audited")
        self.assertEqual(self.fingerprint(), original)
        self.assertCountEqual(
            self.rows("How its files are read"), [["id", "id"], ["label", "label"]]
        )

        self.cli.run("retract", "audited", "p7", "--reason", "blurred")
        self.cli.run("set", "audited", "--target-error", "25%", "--wait")
        self.open_report("audited")
        self.assertNotEqual(self.fingerprint(), original)
        self.assertEqual(dict(self.rows("The data"))["Retracted"], "1")
        self.assertEqual([row[1] for row in self.rows("Changes")], ["p7", "(target_error)"])
        self.assertEqual(self.rows("Verdicts so far")[0][1], "KEEP_LABELLING")

    def test_a_fingerprint_never_changes_between_versions(self):
        self.cli.run("send", "pinned", "-", stdin="width,label\n1.5,ok\n2,bad\n")
        self.open_report("pinned")
        columns = [f"forewarn:{name}" for name in "id part operator lot time origin".split()]
        text = (",".join(columns) + ",width,label\n,,,,,,1.5,ok\n,,,,,,2,bad\n").encode()
        self.assertEqual(self.fingerprint(), hashlib.sha256(text).hexdigest())

    def test_too_early_shows_no_rates(self):
        good = parts_csv(300).replace("bad", "ok").replace("ok", "bad", 1)
        self.cli.run("send", "new", "-", "--planned-samples", 200, "--wait", stdin=good)
        self.open_report("new")
        self.assertEqual(self.texts(".verdict strong"), ["TOO EARLY"])
        self.assertEqual(self.facts()["Samples"], "300 (plan 200)")
        self.assertNotIn("%", self.texts("main")[0])
        self.assertNotIn("%", self.cli.run("show", "new").stdout)


if __name__ == "__main__":
    unittest.main()
