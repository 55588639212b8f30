"""`verdicts --follow` against a real server."""

import contextlib
import json
import sqlite3
import subprocess
import unittest

from programs import HOPELESS, Server, parts_csv


class FollowTest(unittest.TestCase):
    def serve(self, *flags):
        self.cli = Server(*flags)
        self.addCleanup(self.cli.close)
        self.cli.write("noise.csv", parts_csv(300, flipped=0.5))
        self.cli.write("first.csv", parts_csv(20, flipped=0.5))
        return self.cli

    def follow(self, *words):
        pipe = subprocess.PIPE
        follower = self.cli.start("verdicts", *words, "--follow", stdout=pipe, stderr=pipe,
                                  text=True)
        self.addCleanup(follower.communicate)
        self.addCleanup(follower.kill)
        return follower

    def changes(self, station):
        """The changes in the station's log, as the fields that a line has after its time."""
        found, before = [], "TOO_EARLY"
        for issued in self.cli.json("verdicts", station)["verdicts"]:
            verdict = issued["verdict"].removeprefix("VERDICT_")
            if verdict != before:
                found.append([station, verdict, before, str(issued["sample_count"]),
                              issued["message"]])
            before = verdict
        return found

    def read(self, follower, count):
        lines = [follower.stdout.readline() for _ in range(count)]
        if not all(lines):
            self.fail(follower.stderr.read())
        return [line.rstrip("\n").split("\t")[1:] for line in lines]

    def test_each_change_comes_once_even_if_it_happens_out_of_reach(self):
        cli = self.serve()
        cli.run("send", "line 1", "first.csv", "--id", "id", *HOPELESS)
        one, every = self.follow("line 1"), self.follow()
        for follower in (one, every):
            self.assertEqual(self.read(follower, 1)[0][:4], ["line 1", "TOO_EARLY", "-", "0"])
        cli.run("send", "line 1", "noise.csv", "--id", "id", "--wait")
        first = self.changes("line 1")
        self.assertEqual(first[-1][1], "STOP")
        for follower in (one, every):
            self.assertEqual(self.read(follower, len(first)), first)

        # These changes are made on another port, so the followers can only read them up later.
        cli.stop_server()
        self.assertIn("Waiting for the server", one.stderr.readline())
        address, cli.address = cli.address, "127.0.0.1:0"
        cli.start_server()
        cli.run("send", "line2", "noise.csv", "--wait", *HOPELESS)
        cli.run("set", "line 1", "--target-error", "90%", "--wait")
        cli.run("set", "line 1", "--target-error", "2%", "--wait")
        cli.stop_server()
        cli.address = address
        cli.start_server()
        later = self.changes("line 1")[len(first):]
        self.assertEqual(len(later), 2)
        self.assertEqual(self.read(one, 2), later)
        all_later = self.changes("line2") + later
        self.assertEqual(self.read(every, len(all_later)), all_later)

        cli.run("delete", "line 1", "--yes")
        self.assertEqual((one.wait(), one.stdout.read()), (1, ""))
        self.assertIn("there is no station", one.stderr.read())

    def test_more_than_one_message_of_verdicts_and_of_changes(self):
        cli = self.serve()
        cli.run("send", "line", "noise.csv", "--wait", *HOPELESS)
        with contextlib.closing(sqlite3.connect(cli.folder / "forewarn.db")) as database:
            # These rows stand for 3,000 stations, and later for as many changes.
            many = "WITH n(i) AS (VALUES (2) UNION ALL SELECT i + 1 FROM n WHERE i < 3000)"
            database.executescript(f"""
                {many} INSERT INTO stations (id, name, create_time)
                    SELECT i, i, '2000-01-01T00:00:00Z' FROM n;
                {many} INSERT INTO settings (station_id) SELECT i FROM n;
                {many} INSERT INTO verdicts (station_id, number, verdict, message)
                    SELECT i, 1, 'VERDICT_STOP', hex(zeroblob(1000)) FROM n""")
            follower = self.follow()
            names = [str(i) for i in range(2, 3001)]
            self.assertCountEqual([line[0] for line in self.read(follower, 3000)], ["line", *names])
            database.executescript(f"""{many} INSERT INTO verdict_changes
                (station_id, verdict_number) SELECT i, 1 FROM n""")
        cli.run("set", "line", "--target-error", "90%")
        self.assertEqual([line[0] for line in self.read(follower, 3000)], [*names, "line"])

    def test_a_stations_token_follows_only_its_own_until_it_is_revoked(self):
        cli = self.serve("--self-signed")
        cli.environment.update(FOREWARN_CERTIFICATE="server.crt", FOREWARN_TOKEN_FILE="admin.token")
        cli.run("send", "line1", "first.csv")
        cli.write("lamp.token", cli.run("token", "create", "lamp", "--station", "line1").stdout)
        refused = cli.run("verdicts", "--follow", "--token-file", "lamp.token", code=1)
        self.assertIn("reaches only", refused.stderr)
        follower = self.follow("line1", "--json", "--token-file", "lamp.token")
        change = json.loads(follower.stdout.readline())
        self.assertEqual((change["station"], change["issued"]["verdict"]),
                         ("line1", "VERDICT_TOO_EARLY"))
        cli.run("token", "revoke", "lamp")
        self.assertEqual(follower.wait(), 1)
        self.assertIn("revoked", follower.stderr.read())


if __name__ == "__main__":
    unittest.main()
