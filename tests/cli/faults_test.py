"""A real server that is short of files, memory or disk, or has a bad certificate or row."""

import contextlib
import csv
import os
import re
import signal
import socket
import sqlite3
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

import grpc
from programs import PROGRAMS, Server, parts_csv, wait_until

SIDE_PORTS = ["--health-listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
SERVICE = "forewarn.v1.ForewarnService"
# A HealthCheckResponse on the wire.
SERVING = b"\x08\x01"


class FaultTest(unittest.TestCase):
    def serve(self, *flags, **options):
        self.cli = Server(*flags, **options)
        self.addCleanup(self.cli.close)
        return self.cli

    def port(self, name):
        return re.search(name + r" on (\S+)", self.cli.log())[1]

    def serving(self, service):
        with grpc.insecure_channel(self.port("health checks"),
                                   [("grpc.enable_http_proxy", 0)]) as channel:
            check = channel.unary_unary("/grpc.health.v1.Health/Check")
            return check(bytes([10, len(service)]) + service.encode(), timeout=60) == SERVING

    def metrics(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.port('metrics')}/metrics") as page:
            return page.read().decode()

    def metric(self, name):
        return float(re.search(rf"^forewarn_{name} (.*)", self.metrics(), re.MULTILINE)[1])

    def run_server(self, *flags):
        """For flags with which it ends at once, with a failure. Gives its log."""
        ended = subprocess.run([PROGRAMS / "forewarn-server", "--listen", "127.0.0.1:0", *flags],
                               cwd=self.cli.folder, capture_output=True, text=True, timeout=60)
        self.assertEqual(ended.returncode, 1)
        return ended.stderr

    def errors(self, *words):
        """What a command says on standard error, whether or not it fails."""
        return self.cli.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              text=True).communicate()[1]

    def database(self):
        path = self.cli.folder / "forewarn.db"
        return contextlib.closing(sqlite3.connect(path, isolation_level=None))


class ConnectionsTest(FaultTest):
    def test_too_many_connections_are_reported_and_pass(self):
        cli = self.serve(*SIDE_PORTS, shell='ulimit -n 64; exec "$@"')
        self.assertTrue(self.serving(SERVICE))
        host, port = cli.address.split(":")
        with contextlib.ExitStack() as clients:
            def crowd():
                for _ in range(40):
                    clients.enter_context(socket.create_connection((host, int(port))))

            # A file that the server has open for a moment can leave room for one more.
            crowd()
            wait_until(lambda: "limit of 64 open files" in cli.log(), "the log to tell")
            crowd()
            wait_until(lambda: not self.serving(SERVICE), "health to tell")
            self.assertTrue(self.serving("liveness"))
            self.assertGreater(self.metric("refused_connections_total"), 0)
            self.assertEqual(self.metric("database_readable"), 1)
            wait_until(lambda: crowd() or "server's log" in self.errors("status"), "a refusal")
        wait_until(lambda: self.serving(SERVICE), "room")
        cli.run("send", "line1", "-", "--wait", stdin=parts_csv(100))

    def test_metrics_and_calls_over_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("there is no IPv6")
        self.serve("--listen", "[::1]:0", "--metrics-listen", "[::1]:0").run("status")
        self.assertEqual(self.metric("database_readable"), 1)

    def test_backup_keeps_to_its_timeout(self):
        cli = self.serve()
        cli.process.send_signal(signal.SIGSTOP)
        self.assertIn("in time", cli.run("backup", "copy.db", "--timeout", 1, code=1).stderr)
        self.assertEqual(list(cli.folder.glob("copy*")), [])

    def test_calibrate_keeps_to_its_timeout(self):
        # Fitting the shipped measurements takes many seconds of any machine.
        self.assertIn("in time", self.serve().run("calibrate", "--timeout", 1, code=1).stderr)


class CertificateTest(FaultTest):
    OWN = ["--tls-cert", "served.crt", "--tls-key", "served.key"]

    def setUp(self):
        self.serve().stop_server()
        self.openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=CA -keyout ca.key -out ca.crt")
        self.cli.environment.update(FOREWARN_CERTIFICATE="ca.crt",
                                    FOREWARN_TOKEN_FILE="admin.token")

    def openssl(self, words):
        subprocess.run(["openssl", *words.split()], cwd=self.cli.folder, check=True,
                       capture_output=True)

    def issue(self, name, days, key="ec -pkeyopt ec_paramgen_curve:P-256"):
        self.openssl(f"req -newkey {key} -nodes -subj /CN=server -keyout {name}.key -out request "
                     "-addext subjectAltName=IP:127.0.0.1")
        self.openssl(f"x509 -req -in request -copy_extensions copy -CA ca.crt -CAkey ca.key "
                     f"-days {days} -out {name}.crt")

    def install(self, name):
        os.replace(self.cli.folder / name, self.cli.folder / ("served" + Path(name).suffix))

    def test_expiry_is_named_on_both_sides_and_a_renewal_mends_it(self):
        cli = self.cli
        self.issue("served", days=-1)
        cli.start_server(*self.OWN, *SIDE_PORTS)
        self.assertIn("served.crt expired on", cli.log())
        self.assertIn("certificate expired on", cli.run("status", code=1).stderr)
        self.assertIn("expired on", self.run_server("--check-health", "--listen", cli.address))
        self.assertFalse(self.serving(""))
        expired = self.metric("certificate_expiry_timestamp_seconds")

        self.issue("new", days=5)
        self.install("new.crt")
        self.install("new.key")
        cli.process.send_signal(signal.SIGHUP)
        cli.run("status")
        wait_until(lambda: self.serving(""), "health")
        self.assertIn("expires within", cli.log())
        self.assertAlmostEqual(self.metric("certificate_expiry_timestamp_seconds") - expired,
                               6 * 86400, delta=600)

    def test_half_a_renewal_leaves_the_old_certificate_in_use(self):
        self.issue("served", days=30)
        self.cli.start_server(*self.OWN)
        self.issue("new", days=30)
        self.install("new.crt")
        self.cli.run("status")
        self.assertIn("earlier certificate stays in use", self.cli.log())
        # A certificate that is merely unknown still gets the advice to give the right one.
        unknown = self.cli.run("status", "--certificate", "served.crt", code=1)
        self.assertIn("--certificate", unknown.stderr)

    def test_weak_key_and_wrong_names_are_named(self):
        self.issue("served", days=30, key="rsa:512")
        self.assertIn("key too small", self.run_server(*self.OWN))
        for name in ("plant:50051", "10.1.2.3:50051", "https://plant"):
            self.assertIn("no port", self.run_server("--self-signed", "--tls-names", name))


class StorageTest(FaultTest):
    def test_damaged_sample_is_named_until_it_is_retracted_or_sent_again(self):
        cli = self.serve()
        path = cli.write("parts.csv", parts_csv(120))
        cli.run("send", "line1", path, "--id", "id", "--wait")
        whole = cli.run("export", "line1").stdout
        with self.database() as database:
            database.execute("UPDATE samples SET numbers = zeroblob(16) WHERE id = 'p0'")
            database.execute("UPDATE samples SET retracted = 1 WHERE id = 'p7'")
        cli.run("show", "line1")
        self.assertIn('"p0" is damaged', cli.run("export", "line1", code=1).stderr)
        self.assertIn('"p0" is damaged', cli.run("relabel", "line1", "p0", "ok", code=1).stderr)
        cli.run("retract", "line1", "p0")
        self.assertIn('"p7" is damaged', cli.run("export", "line1", code=1).stderr)
        cli.run("retract", "line1", "p7", "--wait")
        self.assertEqual(cli.run("export", "line1", "--all").stdout,
                         re.sub(r"p[07],.*\n", "", whole))
        self.assertIn("damaged", cli.run("retract", "line1", "p0", "--restore", code=1).stderr)
        cli.run("history", "line1")
        again = cli.json("send", "line1", path, "--id", "id", "--correct")
        self.assertEqual(again["corrected_count"], 2)
        self.assertEqual(cli.run("export", "line1").stdout, whole)

    def test_idle_reader_is_reported_and_its_log_goes_with_it(self):
        cli = self.serve(*SIDE_PORTS)
        with self.database() as reader:
            reader.execute("BEGIN").execute("SELECT * FROM stations").fetchall()
            # This stands for hours of samples.
            with self.database() as writer:
                writer.execute("PRAGMA synchronous = OFF")
                writer.execute("CREATE TABLE filler AS SELECT zeroblob(140 << 20)")
            wait_until(lambda: "has been left open" in cli.log(), "the log to tell")
            self.assertGreater(self.metric("wal_bytes"), 140 << 20)
            cli.run("send", "line1", "-", stdin=parts_csv(20))
        wait_until(lambda: "usual size again" in cli.log(), "the log to be emptied")
        self.assertLess(self.metric("wal_bytes"), 1 << 20)

    def test_deleting_a_station_makes_room_on_a_full_disk(self):
        mount = "unshare --map-root-user --mount bash -c 'mount -t tmpfs -o size=40m none {}'"
        with tempfile.TemporaryDirectory() as trial:
            if subprocess.run(mount.format(trial), shell=True, capture_output=True).returncode:
                self.skipTest("a private file system cannot be mounted")
        small = mount.format('disk && exec "$@"')
        cli = self.serve("--db", "disk/forewarn.db", shell=f'mkdir disk; exec {small} bash "$@"')
        # Below 100 samples there is no checkpoint, which would take long.
        rows = [f"{row},{'1.5,' * 2000}{row % 2}\n" for row in range(99)]
        cli.write("wide.csv", "id," + "".join(f"f{i}," for i in range(2000)) + "label\n"
                  + "".join(rows))
        next(n for n in range(40)
             if "disk is full" in self.errors("send", f"line{n}", "wide.csv", "--id", "id"))
        for n in range(5):
            cli.run("delete", f"line{n}", "--yes")
        for n in range(3):
            cli.run("send", f"new{n}", "wide.csv", "--id", "id")


class MemoryTest(FaultTest):
    def test_large_batches_and_many_waits_stay_within_a_limit_on_data(self):
        if b"__sanitizer" in (PROGRAMS / "forewarn-server").read_bytes():
            self.skipTest("a sanitizer's shadow memory alone is past the limit")
        cli = self.serve(shell='ulimit -d 204800; exec "$@"')
        header = "id," + ",".join(f"f{i}" for i in range(4000)) + ",label\n"
        cli.write("first.csv", header + f"a,{'1,' * 4000}ok\nb,{'2,' * 4000}bad\n")

        def field(number, body):
            size, prefix = len(body), bytes([number << 3 | 2])
            while size > 127:
                size, prefix = size >> 7, prefix + bytes([size & 127 | 128])
            return prefix + bytes([size]) + body

        # 3 MB. Sent again and again, it costs the same memory and never reaches a checkpoint.
        samples = b"".join(
            field(4, field(1, b"%d" % i) + field(2, bytes(32000)) + field(4, b"ok"))
            for i in range(95))
        # These are rejected for their categories, which take 100 MB if all are decoded at once.
        swelling = field(4, field(3, b"") * 4000) * 450
        streams = []
        for n in range(4):
            cli.run("send", f"line{n}", "first.csv", "--id", "id")
        for n in range(4):
            channel = grpc.insecure_channel(cli.address, [("grpc.enable_http_proxy", 0),
                                                          ("grpc.use_local_subchannel_pool", 1)])
            self.addCleanup(channel.close)
            requests = [field(1, field(1, b"line%d" % n) + body) for body in (samples, swelling)]
            streams.append(channel.stream_stream(f"/{SERVICE}/StreamSamples")(iter(requests * 6)))
        self.assertEqual([len(list(acks)) for acks in streams], [12] * 4)

        watch = channel.unary_stream(f"/{SERVICE}/WatchVerdicts")
        watches = []
        with self.assertRaisesRegex(grpc.RpcError, "the server has 32 calls open"):
            while True:
                watches.append(watch(b""))
                next(watches[-1])
        watches[0].cancel()
        watches[1].cancel()
        wait_until(lambda: "calls open" not in self.errors("status"), "a thread")
        cli.run("send", "small", "-", "--wait", stdin=parts_csv(200))


class TextTest(FaultTest):
    def test_csv_is_escaped_for_a_terminal_and_exact_for_anything_else(self):
        cli = self.serve()
        text = parts_csv(200, flipped=0.05).replace("\nf", "\nf\x1b]0;title\x07\u009b")
        cli.run("send", "line1", "-", "--id", "id", "--wait", stdin=text)
        for words in (["export", "line1"], ["suspects", "line1", "--csv"]):
            shown = cli.start_on_terminal(*words).read()
            self.assertIn(r"f\x1b]0;title\x07\u009b", shown)
            self.assertNotRegex(shown, "[\x07\u009b]")
            ids = [row[0] for row in csv.reader(cli.run(*words).stdout.split("\n")) if row]
            self.assertTrue(any(id.startswith("f\x1b]0;title\x07\u009b") for id in ids))

    def test_new_names_cannot_steer_and_stored_ones_still_work(self):
        cli = self.serve(*SIDE_PORTS)
        for name in ("a\u202eb", "a\u009bb"):
            self.assertIn("direction mark",
                          cli.run("send", name, "-", stdin=parts_csv(5), code=1).stderr)
            cli.run("token", "create", name, "--station", "line1", code=1)
        cli.run("send", "old", "-", stdin=parts_csv(5))
        with self.database() as database:
            database.execute("UPDATE stations SET name = 'a\u202eb'")
        cli.run("send", "a\u202eb", "-", "--wait", stdin=parts_csv(100))
        wait_until(lambda: r'"a\u202eb" at 100' in cli.log(), "the verdict's line")
        self.assertNotIn("\u202e", cli.log() + self.metrics())

    def test_check_has_no_bar_in_its_failure(self):
        self.assertIn('"a/b"', self.serve().run("check", "a|b", code=3).stdout)


if __name__ == "__main__":
    unittest.main()
