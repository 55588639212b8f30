"""Workbooks, the order of rows, and what a station remembers about its files."""

import datetime
import math
import random
import unittest

import openpyxl

from programs import HOPELESS, Server, parts_csv


def with_column(text, name, cell):
    header, *rows = text.splitlines()
    return "\n".join([f"{name},{header}", *(f"{cell(i)},{row}" for i, row in enumerate(rows))])


class FilesTest(unittest.TestCase):
    def setUp(self):
        self.cli = Server()
        self.addCleanup(self.cli.close)

    def send(self, text, *options, code=0):
        path = self.cli.write("parts.csv", text)
        return self.cli.run("send", "line1", path, *options, code=code)

    def samples(self):
        return [stored["sample"] for stored in self.cli.json("export", "line1")["samples"]]

    def test_a_workbook_gives_its_values(self):
        book = openpyxl.Workbook()
        sheet = book.active
        sheet["B1"] = "Line 4"
        sheet.append([None, "taken", "lot", "width", "wet", "label", "notes"])
        sheet.append([None, datetime.datetime(2024, 3, 1, 21), "L1", 1.234, True, "ok"])
        sheet.append([None, datetime.date(2024, 3, 2), None, "#DIV/0!", False, "a&b", "deep"])
        sheet.append([None, datetime.date(2024, 3, 3), "L2", 1e6, True, "ok"])
        sheet.merge_cells("C3:C4")
        book.create_sheet("empty")
        book.save(self.cli.folder / "parts.xlsx")
        self.cli.run("send", "line1", "parts.xlsx")
        self.assertEqual(
            [(s["time"], s["lot"], s["numbers"], s["categories"], s["label"])
             for s in self.samples()],
            [("2024-03-01T21:00:00Z", "L1", [1.234], ["TRUE"], "ok"),
             ("2024-03-02T00:00:00Z", "L1", ["NaN"], ["FALSE"], "a&b"),
             ("2024-03-03T00:00:00Z", "L2", [1e6], ["TRUE"], "ok")],
        )
        sheet["D5"] = "=1+1"
        book.save(self.cli.folder / "parts.xlsx")
        self.assertIn('"D5"', self.cli.run("send", "line1", "parts.xlsx", code=1).stderr)

    def test_a_workbooks_numbers_do_not_take_the_decimal_mark_of_its_texts(self):
        book = openpyxl.Workbook()
        book.active.append(["a", "b", "label"])
        book.active.append([1.234, "2,5", "ok"])
        book.save(self.cli.folder / "parts.xlsx")
        self.cli.run("send", "line1", "parts.xlsx")
        self.assertEqual(self.samples()[0]["numbers"], [1.234, 2.5])

    def test_a_workbook_with_several_tables_asks_once(self):
        book = openpyxl.Workbook()
        for sheet, label in ((book.active, "old"), (book.create_sheet("March run"), "new")):
            sheet.append(["width", "label"])
            sheet.append([2.5, label])
        sheet.append([3.5, "new"])
        path = self.cli.folder / "parts.xlsx"
        book.save(path)
        for options, phrase in (([], "--sheet 'March run'"), (["--sheet", "3"], "no such sheet")):
            self.assertIn(phrase, self.cli.run("send", "line1", path, *options, code=1).stderr)
        self.cli.run("send", "line1", path, "--sheet", "march run")
        self.cli.run("send", "line1", path)
        self.assertEqual([sample["label"] for sample in self.samples()], ["new"] * 2)
        path.write_bytes(path.read_bytes()[:900])
        self.assertIn("cut short", self.cli.run("send", "line1", path, code=1).stderr)

    def test_later_files_need_no_options(self):
        options = ["--id", "id", "--operator", "who"]
        self.send(with_column(parts_csv(30), "who", lambda i: "ab"[i % 2]), *options)
        sent = self.send(with_column(parts_csv(40), "who", lambda i: "ab"[i % 2]))
        self.assertIn("10 new, 30 already there", sent.stdout)
        self.assertEqual((self.samples()[39]["id"], self.samples()[39]["operator"]), ("p39", "b"))

    def test_a_new_column_becomes_a_feature_and_is_filled_in(self):
        self.send(with_column(parts_csv(30), "tool", lambda i: ""))
        text = with_column(parts_csv(40), "tool", lambda i: f"T{i % 3}")
        sent = self.send(with_column(text, "gloss", lambda i: i * i % 7))
        self.assertIn("10 new, 30 already there (30 filled in)", sent.stdout)
        self.assertEqual(
            [(sample["numbers"][2], sample["categories"]) for sample in self.samples()],
            [(i * i % 7, [f"T{i % 3}"]) for i in range(40)],
        )
        self.assertIn("gloss, tool", self.cli.run("history", "line1").stdout)
        self.assertIn("0 new, 30 already there.", self.send(parts_csv(30)).stdout)

    def test_a_stop_names_the_doubtful_column(self):
        text = with_column(parts_csv(300, flipped=0.5), "reading", lambda i: f"x={i * 37 % 301}")
        shown = self.cli.json("analyze", self.cli.write("parts.csv", text), *HOPELESS)
        self.assertEqual(shown["verdict"], "VERDICT_STOP")
        self.assertIn("column reading.", shown["message"])

    def test_defects_at_the_end_get_a_question(self):
        extra = [row for row in parts_csv(100, seed=1).splitlines() if row.endswith("bad")][:40]
        text = parts_csv(50) + "\n".join(extra)
        self.assertRegex(self.send(text, code=1).stderr, r"picked by hand\?.*--picked-from [45]\d")
        self.assertEqual(self.cli.json("status")["stations"], [])
        self.assertIn("90 new", self.cli.run("send", "live", "parts.csv", "--keep-order").stdout)
        self.send(text, "--picked-from", 52)
        picked = [sample.get("origin") == "ORIGIN_PICKED" for sample in self.samples()]
        self.assertEqual(picked, [False] * 50 + [True] * 40)
        self.assertIn("90 already there", self.send(text).stdout)

    def test_a_last_spell_of_failures_is_not_taken_for_a_sorted_file(self):
        def file(heat):
            rng = random.Random(1)
            rows = (f"{heat(i) + rng.gauss(0, 1):.2f},{rng.random():.3f},{'ab'[i >= 140]}"
                    for i in range(200))
            return "\n".join(["heat,width,label", *rows])

        def analyze(text, *options, code=0):
            path = self.cli.write("parts.csv", text)
            return self.cli.run("analyze", path, "--first", 5, *options, code=code).stderr

        for heat in (lambda i: i / 8, lambda i: 5 * math.sin(i / 30)):
            self.assertIn("--keep-order", analyze(file(heat), code=1))
        # Two levels, a second sort key, and five shots of each part.
        for heat in (lambda i: i // 140 * 3, lambda i: i % 140,
                     lambda i: random.Random(i // 5).gauss(0, 9)):
            self.assertIn("sorted by label", analyze(file(heat)))

    def test_no_shuffle_is_offered_for_rows_in_the_order_of_time(self):
        header, *rows = parts_csv(200).splitlines()
        rows.sort(key=lambda row: row.endswith("bad"))
        text = "\n".join([header, *rows[50:], *rows[:50]])
        timed = with_column(text, "taken", lambda i: f"2024-03-01 {10 + i // 60}:{i % 60:02}")
        for content, offered in ((text, True), (timed, False)):
            path = self.cli.write("parts.csv", content)
            shown = self.cli.run("analyze", path, "--target-error", "20%").stdout
            self.assertIn("NEEDS_REVIEW", shown)
            self.assertEqual("--shuffle" in shown, offered)


if __name__ == "__main__":
    unittest.main()
