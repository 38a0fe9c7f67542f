"""Tool calls through us and through Google's MCP Toolbox: to a one-kilobyte local service, and to PostgreSQL."""

import json
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from figures import Figure
from harness import Engine, free_port, megabytes
from load import CONNECTIONS, Load, Target, mcp_call
from peers import serving, toolbox
from postgres import database, psql

LINES = [{"sku": f"KETTLE-{n}", "title": "Enamel kettle, 1.7 litres", "count": n, "price": n + 0.99} for n in range(11)]
ORDER = json.dumps({"lines": LINES, "status": "shipped"})
ORDERS = """CREATE TABLE orders AS SELECT id, 'customer-' || id % 997 AS customer, 'shipped' AS status,
    (id * 0.37)::numeric(10, 2) AS total, now() AS placed_at FROM generate_series(0, 99999) AS id;
    ALTER TABLE orders ADD PRIMARY KEY (id); ANALYZE orders"""
# Each call has an id of its own, which this spreads over the table.
READ = "SELECT * FROM orders WHERE id = abs(hashtext(:id) % 100000)"
ID = {"name": "id", "type": "string", "description": "Its id"}
MCP, REACH, SESSIONS = "MCP", "/v1/reach", "/v1/reach within sessions"


@contextmanager
def order_service() -> Iterator[str]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        server = f"listen 127.0.0.1:{port}; default_type application/json; return 200 '{ORDER}';"
        http = f"access_log off; keepalive_requests 100000000; server {{ {server} }}"
        config = Path(folder, "nginx.conf")
        config.write_text(f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {http} }}")
        with serving(["nginx", "-e", "stderr", "-c", config], port):
            yield f"http://127.0.0.1:{port}"


def shop(transport: Mapping[str, str], **action: str) -> dict[str, object]:
    return {
        "connectors": [{"name": "shop", "transport": transport, "actions": [{"name": "order", **action}]}],
        "roles": {"support": {"actions": ["shop.*"]}},
    }


def rest_shop(url: str) -> dict[str, object]:
    return shop({"type": "rest", "base_url": url}, method="GET", path="/orders/${id}")


def doors(engine: Engine) -> dict[str, Target]:
    ours, read = (engine.port, engine.process.pid), {"type": "tool", "action": "shop.order", "args": {"id": "@"}}
    return {
        MCP: Target(*ours, "/mcp", mcp_call("shop__order", id="@"), "shipped"),
        REACH: Target(*ours, "/v1/reach", read, "shipped"),
        SESSIONS: Target(*ours, "/v1/reach", {**read, "session_id": "chat-%"}, "shipped"),
    }


def rest(rounds: int, seconds: int) -> Iterator[Figure]:
    with order_service() as url:
        source = {"kind": "http", "baseUrl": url, "allowedIpRanges": ["127.0.0.1/32"]}
        tool = {"kind": "http", "method": "GET", "path": "/orders/{{.id}}", "pathParams": [ID]}
        yield from compare(rest_shop(url), source, tool, rounds, seconds)


def sql(rounds: int, seconds: int) -> Iterator[Figure]:
    with database() as url:
        psql(url, ORDERS)
        parts = urlsplit(url)
        address = {"host": parts.hostname, "port": str(parts.port or 5432), "database": parts.path[1:]}
        source = {"kind": "postgres", **address, "user": parts.username, "password": parts.password or "unused"}
        tool = {"kind": "postgres-sql", "statement": READ.replace(":id", "$1"), "parameters": [ID]}
        yield from compare(shop({"type": "sql", "dsn": url}, sql=READ), source, tool, rounds, seconds)


def compare(
    config: Mapping[str, object], source: Mapping[str, object], tool: Mapping[str, object], rounds: int, seconds: int
) -> Iterator[Figure]:
    """Loads the peer and each of our doors in turn, and reports each one's median round."""
    order = {**tool, "source": "shop", "description": "One order"}
    with Engine(config) as engine, toolbox({"sources": {"shop": source}, "tools": {"order": order}}) as (port, pid):
        ours = doors(engine)
        targets = [Target(port, pid, "/mcp", mcp_call("order", id="@"), "shipped"), *ours.values()]
        taken = [[target.load(CONNECTIONS, seconds) for target in targets] for _ in range(rounds)]
        peer, *medians = (sorted(loads)[rounds // 2] for loads in zip(*taken, strict=True))
        peer_alone, *alone = (target.load(1, 1) for target in targets)

        yield Figure("Toolbox", peer.per_second, "/s", describe(peer))
        for door, load in zip(ours, medians, strict=True):
            least = None if door == SESSIONS else 2
            yield Figure(door, load.per_second / peer.per_second, "times", describe(load), at_least=least)
        for door, load in zip(ours, alone, strict=True):
            most = None if door == SESSIONS else peer_alone.p50_ms
            yield Figure(f"{door}, p50 at one connection", load.p50_ms, "ms", at_most=most)
        peak, peer_peak = (megabytes(process, "VmHWM") for process in (engine.process.pid, pid))
        yield Figure("peak memory", peak, "MiB", f"Toolbox {peer_peak:.0f}", at_most=100)

        # Killed, so that nothing is stored only because the engine was stopping. Spans are due on disk in 100 ms.
        time.sleep(0.1)
        engine.process.kill()
        engine.process.wait()
        loads = [loads[1:] for loads in taken] + [alone]
        calls, in_sessions = sum(load.calls for each in loads for load in each), sum(each[-1].calls for each in loads)
        check_stored(engine, calls, in_sessions)
        yield Figure("calls answered, checked and found in the store", calls)
        yield Figure("ready after a restart", engine.start().ready_ms, "ms", at_most=200)


def describe(load: Load) -> str:
    return f"{load.per_second:,.0f} a second; CPU a call {load.cpu_ms:.3f} ms, of {load.machine_ms:.3f} on the machine"


def check_stored(engine: Engine, calls: int, in_sessions: int) -> None:
    """There may be a few more, which were in flight when a round ended."""
    for file, rows, least in (
        ("reach.spans.db", "span_segments WHERE is_request = 1 AND status = 'ok'", calls),
        ("reach.db", "steps WHERE kind = 'tool'", in_sessions),
    ):
        with closing(sqlite3.connect(engine.folder / "storage" / file)) as store:
            (stored,) = store.execute(f"SELECT COUNT(*) FROM {rows}").fetchone()
        if stored < least:
            raise RuntimeError(f"{file} holds only {stored} of {least} calls")
