"""A complete inspection station on stock grpcio. Usage: station.py SERVER"""

import random
import sys
import time
from collections.abc import Iterator

import grpc
from forewarn.v1 import ingest_pb2, sample_pb2, service_pb2_grpc, settings_pb2, station_pb2

STATION, FEATURES, PARTS = "example-python", ["area", "contrast"], 300
OPTIONS = [
    # A proxy variable meant for the web would divert even localhost.
    ("grpc.enable_http_proxy", 0),
    # Pings find a connection that was cut without being closed.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 5_000),
]
# After these, the same call may work later.
PASSING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED,
           grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.CANCELLED}


def inspect() -> Iterator[ingest_pb2.StreamSamplesRequest]:
    camera = random.Random(1)
    for part in range(PARTS):
        area, contrast = camera.random(), camera.random()
        label = "bad" if area * contrast > 0.25 else "good"
        sample = sample_pb2.Sample(id=f"part-{part}", numbers=[area, contrast], label=label)
        batch = ingest_pb2.Batch(station=STATION, numeric_features=FEATURES, samples=[sample])
        yield ingest_pb2.StreamSamplesRequest(batch=batch, wait_for_checkpoints=True)


def create_station() -> None:
    features = [sample_pb2.Feature(name=f, type=sample_pb2.FEATURE_TYPE_NUMERIC) for f in FEATURES]
    request = station_pb2.CreateStationRequest(
        station=STATION, features=features, settings=settings_pb2.Settings(target_error=0.1))
    try:
        server.CreateStation(request, timeout=30)
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.ALREADY_EXISTS:
            raise


channel = grpc.insecure_channel(sys.argv[1], OPTIONS)
server = service_pb2_grpc.ForewarnServiceStub(channel)
# Only an ack means that a sample is safe. Sending one again is harmless.
unacked = list(inspect())
rejected = 0
for attempt in range(30):
    try:
        create_station()
        for response in server.StreamSamples(iter(unacked.copy()), timeout=300):
            if response.HasField("checkpoint"):
                print(response.checkpoint.message)
                continue
            unacked.pop(0)
            for rejection in response.ack.rejections:
                rejected += 1
                print(f"{rejection.sample_id}: {rejection.reason}", file=sys.stderr)
    except grpc.RpcError as error:
        if error.code() not in PASSING:
            raise
        print(f"{len(unacked)} samples have no ack yet: {error.details()}", file=sys.stderr)
    if not unacked:
        break
    time.sleep(min(2**attempt / 10, 10))
lacking = len(unacked) + rejected
sys.exit(f"{lacking} of {PARTS} samples were not stored" if lacking else 0)
