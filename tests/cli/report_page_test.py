"""The report in headless Chromium."""

import unittest

from browser import MARKUP, BrowserTest
from programs import parts_csv


class ReportTest(BrowserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cli = cls.cli
        samples = parts_csv(300, flipped=0.05).replace("bad", MARKUP).replace("\nf", "\n<b>")
        options = ["--id", "id", "--good-label", "ok", "--target-error", "30%", "--wait"]
        cli.run("send", MARKUP, "-", *options, stdin=samples)

    def test_the_report_stands_alone(self):
        self.cli.run("report", MARKUP, "-o", "report.html")
        self.browser.get_log("browser")
        self.browser.get((self.cli.folder / "report.html").as_uri())
        self.assertEqual(self.texts("h1"), [MARKUP])
        self.assertEqual(self.texts(".verdict strong"), ["TARGET MET"])
        self.assertLessEqual({"Escapes and overkill", "Suspect labels"}, set(self.texts("h2")))
        self.assertIn(MARKUP, self.texts("td"))
        self.assertEqual(self.texts("td b, script"), [])
        self.assertEqual(self.texts("text.target"), ["target 30%"])
        self.assertEqual(len(self.texts("polygon.band")), 1)
        self.assertEqual(len(self.texts("polygon.bias")), 12)
        self.assertEqual(len(self.texts("circle.other")), 11)
        fetched = self.browser.execute_script("return performance.getEntriesByType('resource')")
        self.assertEqual(fetched, [])
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_analyze_writes_the_same_page(self):
        self.cli.write("housings.csv", parts_csv(100, flipped=0.1))
        self.cli.run("analyze", "housings.csv", "--report", "housings.html")
        self.browser.get((self.cli.folder / "housings.html").as_uri())
        self.assertEqual(self.texts("h1"), ["housings"])
        self.assertEqual(len(self.texts("svg")), 3)
        self.assertRegex(" ".join(self.texts("td")), r"line \d+")


if __name__ == "__main__":
    unittest.main()
