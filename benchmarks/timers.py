"""How late timers fire and how fast the console's API answers, on a quiet engine and under full load."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from functools import partial

import cycles
from figures import Figure
from gateway import MCP, SESSIONS, check_stored, doors, order_service, rest_shop
from harness import Engine, cpu_seconds, in_parallel, milliseconds, percentile, wait_for
from load import CONNECTIONS

IDLE_SECONDS = 5
LOAD_SECONDS = 10
QUESTIONS = ("Where is order A{}? It was due on Monday.", "订单 A{} 还没有发货，可以退款吗？")


def climbing_after(wait: str) -> list[dict[str, str]]:
    return [{"role": "frontline", "respond_within": wait}, {"role": "expert", "respond_within": "1d"}]


def hand_over(engine: Engine, queue: str, number: int) -> str:
    return str(engine.agent.reach("human", user_query=QUESTIONS[number % 2].format(number), queue=queue)["ticket_id"])


def lateness(engine: Engine, name: str, queue: str, tickets: list[str]) -> Figure:
    """From the promised time to the climb."""

    def late_ms(ticket: str) -> float:
        created, climbed = engine.staff.get(f"/v1/tickets/{ticket}")["history"][:2]
        return (
            datetime.fromisoformat(climbed["at"]) - datetime.fromisoformat(created["deadline"])
        ).total_seconds() * 1e3

    wait_for(
        lambda: not engine.staff.get(f"/v1/tickets?view=all&tier=frontline&limit=1&queue={queue}")["items"],
        600,
        pause=0.5,
    )
    late = in_parallel(late_ms, tickets)
    detail = f"{len(late):,} timers, the latest by {max(late):.0f} ms"
    return Figure(f"timers late at p99, {name}", percentile(late, 0.99), "ms", detail, at_most=100)


@contextmanager
def full_load(engine: Engine) -> Iterator[list[Future[int]]]:
    """Calls over MCP, calls within sessions and ticket cycles, all at once. Each gives how many it made."""
    done, targets = threading.Event(), doors(engine)

    def repeat(work: Callable[[int], int]) -> int:
        return sum(map(work, itertools.takewhile(lambda _: not done.is_set(), itertools.count())))

    def calls(door: str, _: int) -> int:
        return targets[door].load(CONNECTIONS, LOAD_SECONDS // 2).calls

    def tickets(_: int) -> int:
        return cycles.load(engine, CONNECTIONS, LOAD_SECONDS // 2)[0]

    with ThreadPoolExecutor() as pool:
        try:
            yield [pool.submit(repeat, work) for work in (partial(calls, MCP), partial(calls, SESSIONS), tickets)]
        finally:
            done.set()


def use_console(engine: Engine, ticket: str) -> list[float]:
    """What the queue asks for as a person opens a ticket and writes a note."""
    paths = ("/v1/tickets?view=all", "/v1/tickets/counts", f"/v1/tickets/{ticket}")
    note = partial(engine.staff.post, f"/v1/tickets/{ticket}/note", {"text": "Asked the warehouse."})
    return [milliseconds(call) for call in (*(partial(engine.staff.get, path) for path in paths), note)]


def measure(count: int) -> Iterator[Figure]:
    policies = [{"name": "rush", "when": {"queue": "rush"}, "tiers": climbing_after("1s")}]
    escalation = {"tiers": climbing_after("15s"), "policies": policies}
    with order_service() as url, Engine({**rest_shop(url), "escalation": escalation}) as engine:
        tickets = in_parallel(partial(hand_over, engine, "default"), range(count))
        yield lateness(engine, "due as fast as they were set", "default", tickets)

        before = cpu_seconds(engine.process.pid)
        time.sleep(IDLE_SECONDS)
        idle = 100 * (cpu_seconds(engine.process.pid) - before) / IDLE_SECONDS
        yield Figure(f"idle with {count:,} open tickets", idle, "%", "of a core", at_most=1)

        rushed: list[str] = []
        answers: list[float] = []
        with full_load(engine) as loads:
            until = time.monotonic() + LOAD_SECONDS
            while time.monotonic() < until:
                rushed += (hand_over(engine, "rush", number) for number in range(5))
                answers += use_console(engine, tickets[len(rushed) % count])
            # The last of them must fall due under the load too.
            time.sleep(1.2)
        mcp, in_sessions, resolved = (load.result() for load in loads)
        yield Figure("calls in the load", mcp + in_sessions, detail=f"{in_sessions:,} in sessions; {resolved:,} cycles")
        yield lateness(engine, "under load", "rush", rushed)
        detail = f"median {percentile(answers, 0.5):.0f} ms, at most {max(answers):.0f}"
        yield Figure("the console's calls at p95, under load", percentile(answers, 0.95), "ms", detail, at_most=100)
        check_stored(engine, mcp + in_sessions, in_sessions)
