"""The commands against a real server."""

import csv
import io
import os
import signal
import sqlite3
import unittest

from programs import HOPELESS, Server, grouped_csv, parts_csv


def without_ids(value):
    """Samples that have no IDs of their own are named by their lines in `analyze`."""
    if isinstance(value, dict):
        return {key: without_ids(item) for key, item in value.items() if "sample_id" not in key}
    return [without_ids(item) for item in value] if isinstance(value, list) else value


class CommandsTest(unittest.TestCase):
    def serve(self, *flags):
        self.cli = Server(*flags)
        self.addCleanup(self.cli.close)
        return self.cli

    def send(self, station, text, *options, code=0):
        path = self.cli.write("parts.csv", text)
        return self.cli.json("send", station, path, "--wait", *options, code=code)

    def checkpoints(self, station):
        return self.cli.json("show", station)["checkpoints"]

    def test_sending_again_adds_only_what_is_new(self):
        cli = self.serve()
        first = self.send("line1", parts_csv(150), "--target-error", "20%")
        self.assertEqual((first["accepted_count"], first["duplicate_count"]), (150, 0))
        german = parts_csv(200).replace(",", ";").replace(".", ",").replace("ok", "OK")
        again = self.send("line1", german, "--planned-samples", "2,000")
        self.assertEqual((again["accepted_count"], again["duplicate_count"]), (50, 150))
        station = cli.json("show", "line1")
        self.assertEqual(station["settings"], {"target_error": 0.2, "planned_samples": 2000})
        self.assertEqual(sorted(station["labels"]), ["bad", "ok"])
        options = ["--target-error", "0.2", "--planned-samples", 2000]
        alone = cli.json("analyze", cli.write("parts.csv", parts_csv(200)), *options)
        self.assertEqual(without_ids(station["checkpoints"]), without_ids(alone["checkpoints"]))

    def test_a_file_sorted_by_label_is_shuffled(self):
        cli = self.serve()
        header, *rows = parts_csv(300).splitlines()
        ordered = "\n".join([header, *sorted(rows, key=lambda row: row.split(",")[-1])])
        result = self.send("line1", ordered, "--target-error", "20%")
        self.assertEqual(result["verdict"], "VERDICT_TARGET_MET")
        again = cli.run("send", "line1", "parts.csv")
        self.assertIn("sorted by label", again.stderr)
        self.assertIn("0 new, 300 already there", again.stdout)

        header, *rows = ordered.splitlines()
        timed = [f"2024-03-01 {i // 60:02}:{i % 60:02},{row}" for i, row in enumerate(rows)]
        live = self.send("line2", "\n".join([f"time,{header}", *timed]), "--target-error", "20%")
        self.assertEqual(live["verdict"], "VERDICT_NEEDS_REVIEW")

    def test_a_file_grouped_by_label_can_be_shuffled(self):
        cli = self.serve()
        target = ["--target-error", "20%"]
        self.assertEqual(self.send("a", grouped_csv(), *target)["verdict"], "VERDICT_NEEDS_REVIEW")
        late = cli.run("send", "a", "parts.csv", "--shuffle")
        self.assertIn("0 new, 400 already there", late.stdout)
        self.assertIn("keep their order", late.stderr)
        shuffled = self.send("b", grouped_csv(), *target, "--shuffle")
        self.assertEqual(shuffled["verdict"], "VERDICT_TARGET_MET")
        alone = cli.json("analyze", "parts.csv", *target, "--shuffle")
        self.assertEqual(without_ids(alone["checkpoints"]), without_ids(self.checkpoints("b")))
        again = self.send("b", grouped_csv(), "--shuffle", "--seed=1")
        self.assertEqual(again["sample_count"], 400)

    def test_operands_arrive_as_typed(self):
        cli = self.serve()
        texts = ["[1,2]", "[ok]", "[]", "++", "%%", "{}", "show", "a=", "-5", "-h", "--", "--json"]
        rows = "".join(f'"{text}",{i * i},ok\n' for i, text in enumerate(["1", "2", *texts]))
        self.send("[s]", "id,x,label\n" + rows, "--id", "id", "--good-label", "--")
        for text in texts:
            mark = ["--"] if text in texts[-3:] else []
            cli.run("retract", "[s]", "--reason", text, "1", *mark, text)
            cli.run("relabel", "[s]", "--reason=", "--new-label", "2", *mark, text)
        changes = cli.json("history", "[s]")["changes"]
        retracted = [(c["before"]["sample"]["id"], c["reason"]) for c in changes if c["retracted"]]
        self.assertEqual(retracted, [("1", texts[0]), *zip(texts, texts)])
        self.assertEqual([c["label"] for c in changes if not c["retracted"]], texts)
        self.assertEqual(cli.json("show", "[s]")["settings"]["good_label"], "--")

    def test_a_failed_checkpoint_is_no_verdict(self):
        cli = self.serve()
        database = sqlite3.connect(cli.folder / "forewarn.db", timeout=60)
        self.addCleanup(database.close)
        database.execute(
            "CREATE TRIGGER fault BEFORE INSERT ON measurements "
            "BEGIN SELECT RAISE(FAIL, 'broken'); END"
        )
        sent = cli.run("send", "line1", "-", "--wait", stdin=parts_csv(100), code=1)
        self.assertIn("are stored", sent.stderr)
        line = cli.run("check", "line1", code=3).stdout
        self.assertRegex(line, r"^line1 FAILED: a checkpoint failed: .*broken.*log.*\n$")

    def test_status_fits_the_terminal(self):
        cli = self.serve()
        cli.environment["NO_COLOR"] = "1"
        for name in ("A" * 70, *(f"line{number}" for number in range(1, 12))):
            self.send(name, parts_csv(10))
        lines = cli.start_on_terminal("status", columns=80).read().splitlines()
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertEqual([line.split()[0] for line in lines[1:5:2]], ["A" * 70, "line1"])
        self.assertRegex(lines[4], "^line2 +TOO_EARLY")
        terminal = cli.start_on_terminal("status", "--watch", "--interval", 99, rows=10, columns=80)
        self.addCleanup(terminal.read)
        self.addCleanup(terminal.process.kill)
        self.assertIn("and 7 less urgent", terminal.read(until="less urgent"))

    def test_bad_rows_are_named_and_a_broken_file_sends_nothing(self):
        cli = self.serve()
        result = self.send("line1", parts_csv(20) + "x,inf,1,ok\ny,1,1,\n", "--id", "id", code=1)
        self.assertEqual(result["sample_count"], 20)
        rejections = [(row["line"], row["sample_id"]) for row in result["rejections"]]
        self.assertEqual(rejections, [(22, "x")])

        changed = "id,width,depth,label\np0,1,1,ok\n"
        conflict = self.send("line1", changed, "--id", "id", code=1)
        self.assertEqual(conflict["rejections"][0]["line"], 2)
        self.assertEqual(conflict["rejections"][0]["code"], "REJECTION_CODE_CONFLICT")
        self.assertEqual(self.send("line1", changed, "--id=id", "--correct")["corrected_count"], 1)

        for station in ("line1", "line2"):
            refusal = cli.run("send", station, "-", stdin=parts_csv(50) + "z,wide,1,ok\n", code=1)
            self.assertIn('line 52, column "width"', refusal.stderr)
        stations = cli.json("status")["stations"]
        self.assertEqual([(s["name"], s["sample_count"]) for s in stations], [("line1", 20)])

    def test_rows_without_a_label_wait(self):
        cli = self.serve()
        result = self.send("line1", parts_csv(20) + "x,1,1,\ny,2,1,\n", "--id", "id")
        self.assertEqual((result["sample_count"], result["waiting_count"]), (20, 2))
        path = cli.write("new.csv", "id,width,depth,label\nx,1,1,\n")
        self.assertIn("1 waiting for a label", cli.run("send", "line1", path, "--id", "id").stdout)
        result = self.send("line1", parts_csv(20) + "x,1,1,ok\n", "--id", "id")
        self.assertEqual(result["accepted_count"], 1)

    def test_correct_brings_back_an_earlier_version(self):
        cli = self.serve()

        def send(label, *options):
            text = parts_csv(20) + f"x,1,1,{label}\n"
            result = self.send("line1", text, "--id", "id", *options)
            stored = cli.json("export", "line1")["samples"][-1]["sample"]["label"]
            return result["duplicate_count"], result["corrected_count"], stored

        self.assertEqual(send("ok", "--correct"), (0, 0, "ok"))
        self.assertEqual(send("bad", "--correct"), (20, 1, "bad"))
        self.assertEqual(send("ok"), (21, 0, "bad"))
        self.assertEqual(send("ok", "--correct"), (20, 1, "ok"))
        self.assertEqual(send("ok", "--correct"), (21, 0, "ok"))
        self.assertEqual(len(cli.json("history", "line1")["changes"]), 2)

    def test_correct_replaces_conflicts_and_reports_other_rejections(self):
        cli = self.serve()
        # Every cell is a new nominal value, so the hundredth row passes the limit of 100,000.
        header = ",".join(["id", *(f"c{column}" for column in range(1001)), "label"])
        rows = [f"p{row},{f'v{row},' * 1001}{('ok', 'bad')[row % 2]}" for row in range(100)]
        options = ["--id", "id", "--nominal", "2-1002"]
        path = cli.write("parts.csv", "\n".join([header, *rows]))
        first = cli.run("send", "line1", path, *options, code=1)
        self.assertIn("99 new", first.stdout)
        self.assertNotIn("--correct", first.stderr)

        rows[0] = rows[0].replace("ok", "bad")
        rows[1] = rows[1].replace("p1", "")
        text = "\n".join([header, *rows])
        cli.write("parts.csv", text)
        self.assertIn("--correct", cli.run("send", "line1", path, *options, code=1).stderr)
        result = self.send("line1", text, *options, "--correct", code=1)
        self.assertEqual((result["corrected_count"], result["duplicate_count"]), (1, 97))
        self.assertEqual(
            [(row["line"], row["code"]) for row in result["rejections"]],
            [(3, "REJECTION_CODE_INVALID_SAMPLE"), (101, "REJECTION_CODE_TOO_MANY_NOMINAL_VALUES")],
        )

    def test_every_setting_is_set_exported_and_cleared(self):
        cli = self.serve()
        options = (
            "--target-error 0.125 --planned-samples 300 --good-label ok --max-escape 0.01 "
            "--max-overkill 0.02 --rbf-svm --seed 4294967295"
        ).split()
        self.send("line1", parts_csv(20), *options)
        advice = cli.run("export", "line1").stderr.split("The settings are:")[1]
        self.assertEqual(advice.split(), options)
        names = ",".join(word[2:] for word in options if word.startswith("--"))
        self.assertEqual(cli.json("set", "line1", "--clear", names).get("settings", {}), {})
        self.assertIn("target-error", cli.run("set", "line1", "--clear", "goal", code=1).stderr)

    def test_check_exits_as_monitoring_plugins_do(self):
        cli = self.serve()
        self.send("early", parts_csv(20))
        self.send("random", parts_csv(300, flipped=0.5), *HOPELESS)
        self.assertRegex(cli.run("check", "early").stdout, r"^early TOO_EARLY: .*\n$")
        self.assertRegex(cli.run("check", "random", code=2).stdout, r"^random STOP: .*\n$")
        cli.run("set", "random", "--target-error", "90%", "--wait")
        self.assertEqual(cli.json("check", "random", code=1)["verdict"], "VERDICT_NEEDS_REVIEW")
        issued = [entry["verdict"] for entry in cli.json("verdicts", "random")["verdicts"]]
        self.assertEqual(issued[-2:], ["VERDICT_STOP", "VERDICT_NEEDS_REVIEW"])

        for words in (["check", "absent"], ["check"], ["--bogus", "check", "early"]):
            self.assertRegex(cli.run(*words, code=3).stdout, r"^UNKNOWN: .*\n$")
        cli.stop_server()
        cli.start_server("--overdue-seconds", "0", "--threads", "1")
        cli.run("send", "busy", "-", stdin=parts_csv(20_000, flipped=0.3))
        self.assertIn("OVERDUE", cli.run("check", "busy", code=3).stdout)
        cli.process.send_signal(signal.SIGSTOP)
        self.assertIn("in time", cli.json("check", "early", "--timeout", 1, code=3)["message"])
        cli.stop_server()
        self.assertIn("forewarn-server", cli.run("check", "early", code=3).stdout)
        self.assertIn("forewarn-server", cli.run("status", code=1).stderr)

    def test_suspects_are_found_and_corrected_with_history(self):
        cli = self.serve()
        self.send("line1", parts_csv(200, flipped=0.05), "--id", "id")
        listed = cli.run("suspects", "line1", "--csv", "--file", "parts.csv", "--id", "id").stdout
        suspects = list(csv.DictReader(io.StringIO(listed)))
        self.assertGreater(len(suspects), 3)
        for suspect in suspects:
            self.assertEqual(suspect["sample_id"], f"f{int(suspect['line']) - 2}")

        worst = suspects[0]["sample_id"]
        self.assertIn("--new-label", cli.run("relabel", "line1", worst, "okk", code=1).stderr)
        pairs = [word for s in suspects for word in (s["sample_id"], s["suggested_label"].upper())]
        cli.run("relabel", "line1", *pairs, "--reason", "second look", "--wait")
        self.assertEqual(cli.json("suspects", "line1")["suspects"], [])
        cli.run("retract", "line1", worst)
        self.assertEqual(cli.json("show", "line1")["sample_count"], 199)
        cli.run("retract", "line1", worst, "--restore")
        changes = cli.json("history", "line1", worst)["changes"]
        self.assertEqual([change["retracted"] for change in changes], [False, True, False])
        self.assertIn("second look", cli.run("history", "line1").stdout)

    def test_settings_baseline_and_comparison(self):
        cli = self.serve()
        self.send("line1", parts_csv(200), "--id", "id", "--target-error", "5%")
        options = ["--good-label", "OK", "--max-escape", "0.7%", "--clear", "target-error"]
        settings = cli.json("set", "line1", *options, "--wait")["settings"]
        self.assertEqual(settings, {"good_label": "ok", "max_escape": 0.007})
        self.assertIn("Escapes and overkill", cli.run("show", "line1").stdout)
        comparison = cli.json("compare", "line1", "svm", "ridor")
        self.assertIn(comparison["better_learner"], ["svm", "ridor"])
        for option, count in (("p150", 50), ("--next", 0), ("--all", 200)):
            self.assertEqual(cli.json("baseline", "line1", option)["sample_count"], count)

    def test_export_and_backup_give_the_same_result(self):
        cli = self.serve()
        self.send("line1", parts_csv(100, flipped=0.1).replace("bad", "=1+1"), "--id", "id")
        self.assertEqual(len(cli.json("export", "line1")["samples"]), 100)
        cli.write("copy.csv", "private").chmod(0o600)
        cli.run("export", "line1", "-o", "copy.csv")
        self.assertEqual((cli.folder / "copy.csv").stat().st_mode & 0o777, 0o600)
        lines = (cli.folder / "copy.csv").read_text().splitlines()
        cells = [cell for row in csv.reader(lines) for cell in row]
        self.assertIn("'=1+1", cells)
        self.assertFalse([cell for cell in cells if cell.startswith("=")])
        cli.run("send", "copy", "copy.csv", "--wait")
        expected = self.checkpoints("line1")
        self.assertEqual(self.checkpoints("copy"), expected)
        self.assertEqual(cli.json("send", "line1", "copy.csv")["duplicate_count"], 100)

        cli.run("backup", "saved.db")
        self.assertEqual((cli.folder / "saved.db").stat().st_mode & 0o777, 0o600)
        self.assertIn("--force", cli.run("backup", "saved.db", code=1).stderr)
        cli.stop_server()
        cli.run("backup", "failed.db", code=1)
        self.assertEqual(list(cli.folder.glob("failed.db*")), [])
        cli.start_server(database="saved.db")
        self.assertEqual(self.checkpoints("line1"), expected)

    def test_delete_asks_first(self):
        cli = self.serve()
        for station in ("a", "b"):
            self.send(station, parts_csv(10))
        self.assertIn("--yes", cli.run("delete", "a", code=1).stderr)
        for answer, left in ((b"y\n", "a\nb\n"), (b"a\n", "b\n")):
            terminal = cli.start_on_terminal("delete", "a")
            self.assertIn("10 samples", terminal.read(until="confirm"))
            os.write(terminal.descriptor, answer)
            terminal.read()
            self.assertEqual(cli.run("status", "--names").stdout, left)
        cli.run("delete", "b", "--yes")
        self.assertEqual(cli.json("status")["stations"], [])

    def test_the_terminal_gets_colour_but_none_of_the_users_escapes(self):
        cli = self.serve()
        name = "line $(touch x)"
        self.send(name, parts_csv(100, flipped=0.5).replace("bad", "\x1b]0;x\x07\u202e"))
        self.assertNotIn("\x1b", cli.run("show", name).stdout)
        shown = cli.start_on_terminal("show", name).read()
        self.assertIn("\x1b[1m", shown)
        self.assertIn("\\x1b]0;x\\x07", shown)
        self.assertNotIn("\u202e", shown)
        cli.environment["NO_COLOR"] = "1"
        self.assertNotIn("\x1b[1m", cli.start_on_terminal("show", name).read())
        self.assertTrue(cli.complete("show", "li")[0].startswith("line\\ \\$\\(touch"))
        self.assertEqual(cli.complete("show", "line\\ "), cli.complete("show", "li"))
        self.assertEqual(cli.complete("show", '"li'), [""])
        self.assertFalse((cli.folder / "x").exists())
        self.send("hall:2", parts_csv(10))
        self.assertEqual(cli.complete("calibrate", "--station", "hall", ":"), ["2"])

    def test_watch_follows_the_server_and_says_when_it_is_gone(self):
        cli = self.serve()
        terminal = cli.start_on_terminal("status", "--watch", "--interval", 1)
        self.addCleanup(terminal.read)
        self.addCleanup(terminal.process.kill)
        self.assertIn("VERDICT", terminal.read(until="REASON"))
        self.send("late", parts_csv(10))
        self.assertIn("10 of 5,000", terminal.read(until="10 of 5,000"))
        cli.stop_server()
        self.assertIn("STALE", terminal.read(until="STALE"))

    def test_tokens(self):
        cli = self.serve("--self-signed")
        self.assertIn("--certificate", cli.run("status", code=1).stderr)
        cli.environment["FOREWARN_CERTIFICATE"] = "server.crt"
        self.assertIn("--token-file", cli.run("status", code=1).stderr)
        admin = ["--token-file", "admin.token"]
        secret = cli.run(*admin, "token", "create", "camera", "--station", "line1").stdout
        cli.environment["FOREWARN_TOKEN"] = secret
        self.assertEqual(self.send("line1", parts_csv(10))["accepted_count"], 10)
        cli.run("send", "line2", "parts.csv", code=1)
        self.assertRegex(cli.run("token", "list", *admin).stdout, r"camera +station .* line1")
        cli.run("token", "revoke", "camera", *admin)
        cli.run("check", "line1", code=3)

    def test_a_calibration_takes_effect_only_when_activated(self):
        cli = self.serve()
        self.send("line1", parts_csv(100))
        cli.write("plant.csv", parts_csv(500, flipped=0.1))
        run = cli.run("calibrate", "plant.csv")
        self.assertIn("left out", run.stdout)
        self.assertIn("calibration activate 2", run.stderr)
        stored = cli.json("calibration", "list")["calibrations"]
        self.assertEqual([entry["active"] for entry in stored], [True, False])
        self.assertIn("plant", stored[1]["calibration"]["data_sets"])
        cli.run("calibration", "activate", 2)
        self.assertIn("Calibration 2, active", cli.run("calibration", "show").stdout)
        self.assertEqual(cli.json("show", "line1")["calibration_version"], 2)


if __name__ == "__main__":
    unittest.main()
