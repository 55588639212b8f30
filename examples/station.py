"""A complete inspection station on stock grpcio. Usage: station.py SERVER"""

import random
import sys
from collections.abc import Iterator

import grpc
from forewarn.v1 import ingest_pb2, sample_pb2, service_pb2_grpc, settings_pb2, station_pb2

STATION, FEATURES, PARTS = "example-python", ["area", "contrast"], 300


def inspect() -> Iterator[ingest_pb2.StreamSamplesRequest]:
    camera = random.Random(1)
    for part in range(PARTS):
        area, contrast = camera.random(), camera.random()
        label = "bad" if area * contrast > 0.25 else "good"
        sample = sample_pb2.Sample(id=f"part-{part}", numbers=[area, contrast], label=label)
        batch = ingest_pb2.Batch(station=STATION, numeric_features=FEATURES, samples=[sample])
        yield ingest_pb2.StreamSamplesRequest(batch=batch, wait_for_checkpoints=True)


channel = grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)])
server = service_pb2_grpc.ForewarnServiceStub(channel)
features = [sample_pb2.Feature(name=f, type=sample_pb2.FEATURE_TYPE_NUMERIC) for f in FEATURES]
try:
    server.CreateStation(station_pb2.CreateStationRequest(
        station=STATION, features=features, settings=settings_pb2.Settings(target_error=0.1)))
except grpc.RpcError as error:
    if error.code() != grpc.StatusCode.ALREADY_EXISTS:
        raise

stored = 0
for response in server.StreamSamples(inspect()):
    stored += response.ack.accepted_count + response.ack.duplicate_count
    for rejection in response.ack.rejections:
        print(f"{rejection.sample_id}: {rejection.reason}", file=sys.stderr)
    if response.HasField("checkpoint"):
        print(response.checkpoint.message)
# Only an ack means that a sample is safe. Sending one again is harmless.
sys.exit(0 if stored == PARTS else f"only {stored} of {PARTS} samples were stored")
