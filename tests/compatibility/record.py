"""Has a release's programs write a database and an export, and notes what its server answers.

Usage: FOREWARN_PROGRAMS=RELEASED_BIN python3 -m tests.compatibility.record
"""

import gzip
import json
import math
import random
from typing import Any

from google.protobuf import text_format  # type: ignore[import]

from tests.cli.programs import Server
from tests.compatibility.released_api import RELEASE, STATIONS, Api, v1

FEATURES = [
    {"name": "width", "type": v1.FEATURE_TYPE_NUMERIC},
    {"name": "shade", "type": v1.FEATURE_TYPE_NOMINAL},
    {"name": "Höhe, mm", "type": v1.FEATURE_TYPE_NUMERIC},
]


def make_samples(count: int, flipped: float) -> list[dict[str, Any]]:
    """Parts that are bad when wide, with missing values and texts that need quoting."""
    draw = random.Random(count)
    samples = []
    for row in range(count):
        bad = draw.random() < 0.5
        samples.append({
            "id": f"{row:04}",
            "numbers": [draw.gauss(9 * bad, 1), math.nan if row % 17 == 0 else draw.random()],
            "categories": [draw.choice(["dark", "", "1.0", 'größe, "XL"', "=1+1"])],
            "label": "bad" if bad != (draw.random() < flipped) else "good",
            "part": f"part {row}",
            "operator": draw.choice(["Ana", "東"]),
            "lot": f"{row // 100:02}",
            "time": {"seconds": 1_700_000_000 + 60 * row, "nanos": row} if row % 5 else None,
        })
    return samples


def fill(api: Api) -> None:
    sound = {"target_error": 0.3, "planned_samples": 1000, "seed": 7, "rbf_svm": True,
             "good_label": "good", "max_escape": 0.35, "max_overkill": 0.4}
    hopeless = {"target_error": 0.2, "planned_samples": 400}
    for station, settings, samples in [
        ("deleted", {}, make_samples(500, 0.1)),
        ("sound", sound, make_samples(330, 0)),
        ("hopeless", hopeless, make_samples(350, 0.5)),
        ("new", {}, make_samples(12, 0)),
    ]:
        api.call("CreateStation", station=station, features=FEATURES, settings=settings)
        api.call("AddSamples", batch={"station": station, "samples": samples})
        api.wait(station)
    api.stub.CreateCalibration(iter([v1.CreateCalibrationRequest(stations=["deleted"])]))
    api.call("ActivateCalibration", version=2)
    api.call("DeleteStation", station="deleted")
    api.call("CorrectSamples", station="sound", reason="looked again", corrections=[
        {"sample_id": "0003", "label": "scratch"},
        {"sample_id": "0120", "retracted": True},
        {"sample_id": "0121", "retracted": True},
        {"sample_id": "0200", "replacement": make_samples(1, 0)[0] | {"part": "other"}},
    ])
    api.call("CorrectSamples", station="sound", corrections=[
        {"sample_id": "0121", "retracted": False},
    ])
    api.call("UpdateStation", station="hopeless", baseline_position=31,
             settings={"target_error": 0.02})
    for station in STATIONS:
        api.wait(station)


def read_answers(api: Api) -> dict[str, str]:
    calls: dict[str, dict[str, Any]] = {"ListTokens": {}, "GetCalibration": {"version": 2}}
    for station in STATIONS:
        for method in ("GetStation", "ListSampleChanges", "ListVerdicts", "ListCheckpoints"):
            calls[f"{method} {station}"] = {"station": station}
        calls[f"ListSamples {station}"] = {"station": station, "include_unused": True}
    return {
        name: text_format.MessageToString(api.call(name.split()[0], **fields), as_one_line=True)
        for name, fields in calls.items()
    }


def main() -> None:
    server = Server("--self-signed")
    secrets = {"admin": (server.folder / "admin.token").read_text().strip()}
    api = Api(server.address, server.folder, secrets["admin"])
    fill(api)
    for token in (
        {"name": "camera", "role": v1.ROLE_STATION, "station": "sound"},
        {"name": "board", "role": v1.ROLE_OPERATOR},
        {"name": "revoked", "role": v1.ROLE_ADMIN},
    ):
        secrets[token["name"]] = api.call("CreateToken", token=token).secret
    api.call("RevokeToken", name="revoked")
    record = json.dumps({"secrets": secrets, "answers": read_answers(api)}, indent=1)
    server.run("export", "sound", "-o", RELEASE / "export.csv",
               "--certificate", "server.crt", "--token-file", "admin.token")
    # A server that stops in order leaves everything in the database's main file.
    server.process.terminate()
    server.process.wait()
    database = (server.folder / "forewarn.db").read_bytes()
    (RELEASE / "database.gz").write_bytes(gzip.compress(database))
    (RELEASE / "record.json.gz").write_bytes(gzip.compress(record.encode()))
    server.close()


if __name__ == "__main__":
    main()
