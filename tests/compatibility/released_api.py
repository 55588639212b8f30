"""A client built on the .proto files of release 0.1.0, as a station of that time has them."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import grpc

RELEASE = Path(__file__).resolve().parent / "0.1.0"
STATIONS = ["hopeless", "new", "sound"]


def _generate() -> dict[str, Any]:
    protos = sorted((RELEASE / "proto").rglob("*.proto"))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["protoc", "-I", str(RELEASE / "proto"), f"--python_out={folder}",
             f"--grpc_out={folder}", "--plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin",
             *map(str, protos)],
            check=True,
        )
        sys.path.insert(0, folder)
        names: dict[str, Any] = {}
        for module in [f"{proto.stem}_pb2" for proto in protos] + ["service_pb2_grpc"]:
            names.update(vars(importlib.import_module(f"forewarn.v1.{module}")))
        sys.path.remove(folder)
    return names


# The messages, enum values and stub of the package forewarn.v1.
v1: Any = SimpleNamespace(**_generate())


class Api:
    """The calls of a server that runs with --self-signed in the given folder."""

    def __init__(self, address: str, folder: Path, token: str) -> None:
        credentials = grpc.composite_channel_credentials(
            grpc.ssl_channel_credentials((folder / "server.crt").read_bytes()),
            grpc.access_token_call_credentials(token),
        )
        self.channel = grpc.secure_channel(address, credentials, [("grpc.enable_http_proxy", 0)])
        self.stub = v1.ForewarnServiceStub(self.channel)

    def call(self, method: str, **fields: Any) -> Any:
        response = getattr(self.stub, method)(getattr(v1, f"{method}Request")(**fields))
        response.DiscardUnknownFields()
        return response

    def wait(self, station: str) -> Any:
        """The station, once its checkpoints are up to date."""
        response = self.call("WaitForCheckpoints", station=station)
        assert response.done, response.station.message
        return response.station
