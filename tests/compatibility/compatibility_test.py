"""What was stored with release 0.1.0 opens whole, and a station built on it still runs."""

import gzip
import json
import sqlite3
import unittest
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import grpc
from google.protobuf import text_format

from tests.cli.programs import Server
from tests.compatibility.record import FEATURES, make_samples
from tests.compatibility.released_api import RELEASE, STATIONS, Api, v1

RECORD = json.loads(gzip.decompress((RELEASE / "record.json.gz").read_bytes()))
DATABASE = gzip.decompress((RELEASE / "database.gz").read_bytes())


def recorded(method: str, station: str = "") -> Any:
    """The answer that the release's own server gave."""
    text = RECORD["answers"][f"{method} {station}".strip()]
    return text_format.Parse(text, getattr(v1, f"{method}Response")())


def as_bytes(messages: Any) -> list[bytes]:
    """Unlike the messages, these are equal where values are missing (NaN)."""
    return [message.SerializeToString(deterministic=True) for message in messages]


def samples_in_use(station: str) -> list[Any]:
    baseline = recorded("GetStation", station).station.baseline_position
    return [stored.sample for stored in recorded("ListSamples", station).samples
            if stored.position >= baseline and not stored.retracted]


class CompatibilityTest(unittest.TestCase):
    """Today's server on the release's database, called through the release's stubs."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server()
        cls.addClassCleanup(cls.server.close)
        cls.server.stop_server()
        (cls.server.folder / "released.db").write_bytes(DATABASE)
        cls.server.start_server("--self-signed", database="released.db")
        cls.api = cls.connect("admin")

    @classmethod
    def connect(cls, token: str) -> Api:
        api = Api(cls.server.address, cls.server.folder, RECORD["secrets"][token])
        cls.addClassCleanup(api.channel.close)
        return api

    def assert_refused(self, code: grpc.StatusCode, api: Api, method: str, **fields: Any) -> None:
        with self.assertRaises(grpc.RpcError) as refusal:
            api.call(method, **fields)
        self.assertEqual(refusal.exception.code(), code)

    def test_stations_and_settings(self) -> None:
        for name in STATIONS:
            station = self.api.call("GetStation", station=name).station
            expected = recorded("GetStation", name).station
            for field in ("name", "features", "labels", "settings", "sample_count", "revision",
                          "stored_sample_count", "baseline_position", "create_time"):
                self.assertEqual(getattr(station, field), getattr(expected, field), (name, field))
        self.assert_refused(grpc.StatusCode.NOT_FOUND, self.api, "GetStation", station="deleted")

    def test_samples_and_their_changes(self) -> None:
        self.assertEqual(len(recorded("ListSampleChanges", "sound").changes), 5)
        for name in STATIONS:
            samples = self.api.call("ListSamples", station=name, include_unused=True).samples
            self.assertEqual(as_bytes(samples), as_bytes(recorded("ListSamples", name).samples))
            changes = self.api.call("ListSampleChanges", station=name).changes
            self.assertEqual(as_bytes(changes),
                             as_bytes(recorded("ListSampleChanges", name).changes))

    def test_tokens_keep_their_secrets_and_roles(self) -> None:
        self.assertEqual(self.api.call("ListTokens"), recorded("ListTokens"))
        denied = grpc.StatusCode.PERMISSION_DENIED
        camera, board = self.connect("camera"), self.connect("board")
        self.assertEqual(camera.call("GetStation", station="sound").station.name, "sound")
        self.assert_refused(denied, camera, "GetStation", station="new")
        self.assertEqual(board.call("GetStation", station="new").station.name, "new")
        self.assert_refused(denied, board, "ListTokens")
        self.assert_refused(grpc.StatusCode.UNAUTHENTICATED, self.connect("revoked"), "ListTokens")

    def test_verdicts_stay_in_the_log(self) -> None:
        for name in ("sound", "hopeless"):
            expected = list(recorded("ListVerdicts", name).verdicts)
            verdicts = self.api.call("ListVerdicts", station=name).verdicts[:len(expected)]
            # A new measuring protocol outdates the last verdict, and others then follow it.
            verdicts[-1].outdated = expected[-1].outdated
            self.assertEqual(verdicts, expected)

    def test_own_calibration_reads_back_even_if_another_is_active(self) -> None:
        stored = self.api.call("GetCalibration", version=2).calibration
        expected = recorded("GetCalibration").calibration
        self.assertIn("deleted", stored.calibration.data_sets)
        self.assertEqual(stored.create_time, expected.create_time)
        # assertEqual would print megabytes.
        self.assertTrue(as_bytes([stored.calibration]) == as_bytes([expected.calibration]))

    def test_stations_reach_the_checkpoints_of_a_new_station(self) -> None:
        def figures(name: str) -> list[Any]:
            self.assertEqual(self.api.wait(name).checkpoint_state, v1.CHECKPOINT_STATE_CURRENT)
            return [
                (each.sample_count, each.verdict, each.best_error,
                 [(learner.learner, learner.error, learner.bias, learner.final_error)
                  for learner in each.learners])
                for each in self.api.call("ListCheckpoints", station=name).checkpoints
            ]

        # These two are so clear that no protocol or calibration may judge them otherwise.
        for name, verdict in (("sound", v1.VERDICT_TARGET_MET), ("hopeless", v1.VERDICT_STOP)):
            old, copy = recorded("GetStation", name).station, f"copy of {name}"
            self.assertEqual(old.verdict, verdict)
            self.api.call("CreateStation", station=copy, features=old.features,
                          settings=old.settings)
            self.api.call("AddSamples", batch={"station": copy, "samples": samples_in_use(name)})
            self.assertEqual(figures(name), figures(copy))
            station = self.api.wait(name)
            self.assertEqual((station.verdict, station.verdict_sample_count), (verdict, 300))
            self.assertFalse(station.verdict_outdated)
        self.assertEqual(self.api.wait("new").verdict, v1.VERDICT_TOO_EARLY)

    def test_tables_keep_their_columns(self) -> None:
        def columns(file: str) -> set[tuple[str, str]]:
            address = (self.server.folder / file).as_uri() + "?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as sql:
                return set(sql.execute(
                    "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"))

        (self.server.folder / "untouched.db").write_bytes(DATABASE)
        self.assertIn(("regression_terms", "coefficient"), columns("untouched.db"))
        self.assertLessEqual(columns("untouched.db"), columns("released.db"))

    def test_export_is_read_back_exactly(self) -> None:
        token = self.server.write("token", RECORD["secrets"]["admin"])
        self.server.run("send", "imported", RELEASE / "export.csv",
                        "--certificate", "server.crt", "--token-file", token)
        station = self.api.call("GetStation", station="imported").station
        self.assertEqual(station.features, recorded("GetStation", "sound").station.features)
        samples = self.api.call("ListSamples", station="imported").samples
        self.assertEqual(as_bytes(stored.sample for stored in samples),
                         as_bytes(samples_in_use("sound")))

    def test_station_program_streams_and_reads_its_verdict(self) -> None:
        samples = make_samples(300, flipped=0.5)
        conflict = samples[0] | {"label": "other"}

        def requests() -> Iterator[Any]:
            for part in (samples[:150], samples[140:] + [conflict]):
                yield v1.StreamSamplesRequest(
                    batch={"station": "streaming", "samples": part}, wait_for_checkpoints=True)

        self.api.call("CreateStation", station="streaming", features=FEATURES,
                      settings={"target_error": 0.02, "planned_samples": 400})
        responses = list(self.api.stub.StreamSamples(requests()))
        acks = [each.ack for each in responses if each.HasField("ack")]
        self.assertEqual([(ack.accepted_count, ack.duplicate_count, ack.sample_count)
                          for ack in acks], [(150, 0, 150), (150, 10, 300)])
        [rejection] = acks[1].rejections
        self.assertEqual((rejection.index, rejection.sample_id), (160, "0000"))
        self.assertIn("other content", rejection.reason)

        checkpoints = [each.checkpoint for each in responses if each.HasField("checkpoint")]
        self.assertEqual([each.sample_count for each in checkpoints], [100, 200, 300])
        last = checkpoints[-1]
        self.assertEqual(last.verdict, v1.VERDICT_STOP)
        self.assertNotEqual(last.message, "")
        self.assertGreater(last.best_error.lower, 0.02)
        self.assertIn(last.best_learner, [each.learner for each in last.learners])
        station = self.api.call("GetStation", station="streaming").station
        self.assertEqual((station.verdict, station.message), (last.verdict, last.message))


if __name__ == "__main__":
    unittest.main()
