"""Stores, fetches and filters one-kilobyte spans, and does the first two with Arize Phoenix as well."""

import json
import os
import random
import sqlite3
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from figures import Figure
from harness import Client, Engine, free_port, in_parallel, median_ms, milliseconds, wait_for
from peers import programs_of

PHOENIX = ("arize-phoenix==23.7.0",)
BATCH, ROUND = 500, 50_000
# The high half of each trace id, which a copy of a batch changes.
MARK = b"\xfetrace\xfe\xfe"
FETCHED, HUGE = 2000, 50_000
START_NS = time.time_ns()
# None of these matches anything, so each has to rule out every span.
FILTERS = (
    *("agent=nobody", "session=none", "user=none", "action=none", "status=denied", "min_ms=60000"),
    *("until=2001-01-01T00:00:00Z", "text=parcel+lost"),
)

chance = random.Random(7)
WORDS = ["".join(chance.choices("etaoinshrdlcumwfgyp", k=chance.randint(2, 9))) for _ in range(5000)]
PROSE = " ".join(chance.choices(WORDS, k=1_000_000)).encode()


def field(number: int, content: bytes) -> bytes:
    """A length-delimited protobuf field. The SDK's encoder would take longer than the run that it feeds."""
    head, length = bytearray([number << 3 | 2]), len(content)
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length]) + content


def span(trace: int, number: int, root: int) -> bytes:
    start, place = START_NS + number * 1_000_000, chance.randrange(len(PROSE) - 900)
    attributes = {b"openinference.span.kind": b"LLM", b"input.value": PROSE[place : place + 900]}
    ids = (
        field(1, MARK + trace.to_bytes(8))
        + field(2, number.to_bytes(8))
        + field(4, root.to_bytes(8) * (number != root))
    )
    times = struct.pack("<BQBQ", 7 << 3 | 1, start, 8 << 3 | 1, start + 5_000_000)
    pairs = (field(9, field(1, key) + field(2, field(1, value))) for key, value in attributes.items())
    return field(2, ids + field(5, b"step %d" % (number % 10)) + times + b"".join(pairs))


def trace_id(root: int) -> str:
    return f"{MARK.hex()}{root:016x}"


def batches(first: int, count: int, per_trace: int) -> list[bytes]:
    """Spans numbered from `first`. A trace has the number of its root."""
    roots = (first + index // per_trace * per_trace for index in range(count))
    spans = [span(root, number, root) for number, root in enumerate(roots, first)]
    return [field(1, field(2, b"".join(spans[start : start + BATCH]))) for start in range(0, count, BATCH)]


def send(client: Client, bodies: Sequence[bytes]) -> None:
    def post(body: bytes) -> None:
        while (status := client.send("POST", "/v1/traces", body, "application/x-protobuf")[0]) in (429, 503):
            time.sleep(0.1)
        if status != 200:
            raise RuntimeError(f"a batch got {status}")

    in_parallel(post, bodies, threads=4)


def fetch(client: Client, path: str) -> None:
    if client.send("GET", path)[0] != 200:
        raise RuntimeError(f"{path} was refused")


def fill(client: Client, count: int) -> float:
    """Stores spans, ten to a trace, and gives how many went in a second. A reply means stored and queryable."""
    size = min(count, ROUND)
    bodies, rounds, took_ms = batches(1, size, 10), count // size, 0.0
    for number in range(1, rounds + 1):
        copies = [body.replace(MARK, number.to_bytes(8)) for body in bodies]
        took_ms += milliseconds(partial(send, client, copies))
    return rounds * size / took_ms * 1000


def measure(count: int) -> Iterator[Figure]:
    peer_rate, peer_fetch_ms = measure_phoenix()
    with Engine() as engine:
        rate = fill(engine.agent, count)
        with closing(sqlite3.connect(engine.folder / "storage/reach.spans.db")) as store:
            (stored,) = store.execute("SELECT SUM(summary ->> 'c') FROM span_segments").fetchone()
        if stored < count - count % min(count, ROUND):
            raise RuntimeError(f"only {stored} of {count} spans are in the store")
        yield Figure(f"store {count:,} spans", rate, "/s", f"Phoenix {peer_rate:,.0f}", at_least=20_000)
        for root, size in ((1, FETCHED), (1 + FETCHED, HUGE)):
            send(engine.agent, batches(root, size, size))
            path = f"/v1/traces/{trace_id(root)}"
            if len(engine.staff.get(path)["spans"]) != size:
                raise RuntimeError(f"the trace of {size} spans came back short")
            yield Figure(f"fetch the tree of {size:,} spans", median_ms(partial(fetch, engine.staff, path)), "ms")
        took = median_ms(partial(fetch, engine.staff, f"/v1/traces/{trace_id(1)}/export"))
        yield Figure(f"fetch {FETCHED:,} spans whole", took, "ms", f"Phoenix {peer_fetch_ms:,.0f}", at_most=30)
        took, query = max((median_ms(partial(fetch, engine.staff, f"/v1/traces?{query}")), query) for query in FILTERS)
        yield Figure("the slowest list filter", took, "ms", query, at_most=200)


@contextmanager
def phoenix() -> Iterator[Client]:
    program = programs_of("phoenix", PHOENIX) / "phoenix"
    client = Client(free_port())

    def is_up() -> bool:
        if server.poll() is not None:
            raise RuntimeError("Phoenix stopped")
        try:
            return client.send("GET", "/healthz")[0] == 200
        except OSError:
            return False

    with tempfile.TemporaryDirectory() as folder:
        settings = {"HOST": "127.0.0.1", "PORT": client.port, "GRPC_PORT": free_port(), "WORKING_DIR": folder}
        settings |= {"TELEMETRY_ENABLED": False, "ALLOW_EXTERNAL_RESOURCES": False, "DISABLE_AGENT_ASSISTANT": True}
        environment = os.environ | {f"PHOENIX_{name}": str(value) for name, value in settings.items()}
        with subprocess.Popen([program, "serve"], env=environment, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(is_up, seconds=600, pause=0.5)
                yield client
            finally:
                server.terminate()


def measure_phoenix() -> tuple[float, float]:
    """Spans stored a second, and the milliseconds that it takes to fetch them whole."""
    with phoenix() as client:

        def trace(fields: str) -> Any:
            query = (
                f'{{ projects(first: 1) {{ edges {{ node {{ trace(traceId: "{trace_id(1)}") {{ {fields} }} }} }} }} }}'
            )
            reply = client.post("/graphql", {"query": query})
            if "errors" in reply:
                raise RuntimeError(reply["errors"])
            return next(
                filter(None, (project["node"]["trace"] for project in reply["data"]["projects"]["edges"])), None
            )

        def store(bodies: Sequence[bytes]) -> None:
            """It answers before it has stored, so this waits until the spans can be counted."""
            send(client, bodies)
            wait_for(lambda: trace("numSpans") == {"numSpans": FETCHED}, seconds=600, pause=0.25)

        def spans(fields: str) -> None:
            """It gives at most 1,000 at a time."""
            count, after = 0, "null"
            while count < FETCHED:
                wanted = f"edges {{ node {{ {fields} }} }} pageInfo {{ endCursor }}"
                page = trace(f"spans(first: 1000, after: {after}) {{ {wanted} }}")["spans"]
                count, after = count + len(page["edges"]), json.dumps(page["pageInfo"]["endCursor"])

        rate = FETCHED / milliseconds(partial(store, batches(1, FETCHED, FETCHED))) * 1000
        return rate, median_ms(partial(spans, "spanId parentId name spanKind statusCode startTime endTime attributes"))
