"""What is done to the engines. Each fault gives a line for the report."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from fleet import PATIENCE, Fleet, Node
from harness import AGENT_KEY, wait_for
from shop import NEGLECTED
from traffic import Traffic

#: No disk that anything else depends on is this small.
LARGEST_DISK_TO_FILL = 1 << 30


def recover(traffic: Traffic) -> None:
    """Waits until work gets done again."""
    before = traffic.done
    wait_for(lambda: traffic.done > before + 10, PATIENCE)


def wait_until_at_work(node: Node) -> None:
    """Or on a slow machine, every kill would find an engine that had done nothing yet."""
    before = node.answers
    wait_for(lambda: node.answers > before, PATIENCE)


def rolling_restart(fleet: Fleet, traffic: Traffic) -> str:
    for node in fleet.nodes * 2:
        recover(traffic)
        node.restart()
    return f"{2 * len(fleet.nodes)} restarts"


def kills(fleet: Fleet, count: int, chance: random.Random) -> str:
    while_starting = 0
    for _ in range(count):
        node = chance.choice(fleet.nodes)
        if chance.random() < 0.8:
            wait_until_at_work(node)
            time.sleep(chance.uniform(0, 1))
        else:
            time.sleep(chance.uniform(0, 0.1))
        while_starting += node.port is None
        node.end(signal.SIGKILL)
        node.start()
    for node in fleet.nodes:
        node.wait_until_serving()
    return f"{count} kills, {while_starting} of them during a start"


def take_over(fleet: Fleet, traffic: Traffic, rounds: int) -> int:
    """Kills each engine just after it has set a timer, and gives the most milliseconds by which one was late."""
    lateness = []
    for number in range(rounds):
        node = fleet.nodes[number % len(fleet.nodes)]
        request = {"type": "human", "user_query": "Who takes over?", "queue": NEGLECTED}
        ticket = node.ask(AGENT_KEY, "POST", "/v1/reach", request)[1]["ticket_id"]
        node.end(signal.SIGKILL)
        traffic.tickets[ticket] = request["user_query"]
        traffic.neglected.append(ticket)
        climbs = wait_for(lambda ticket=ticket: fleet.get(f"/v1/tickets/{ticket}")["history"][1:], PATIENCE, 0.2)
        lateness.append(climbs[0]["late_ms"])
        node.start()
        node.wait_until_serving()
    return int(max(lateness))


def postgres(*command: str) -> subprocess.CompletedProcess[bytes]:
    """Runs one of PostgreSQL's programs on the server that `run` started."""
    return subprocess.run(["bash", "-c", 'as_postgres "$@"', "-", *command], stdout=subprocess.DEVNULL)


def restart_postgres(mode: str) -> None:
    log = f"{os.environ['POSTGRES_DATA']}/log"
    postgres("pg_ctl", "restart", "--mode", mode, "--log", log, "--timeout", str(PATIENCE)).check_returncode()


def database_restart(traffic: Traffic) -> str:
    for mode in ("fast", "immediate"):
        restart_postgres(mode)
        recover(traffic)
    return "one clean, one as a crash"


def full_disk(fleet: Fleet, traffic: Traffic, disk: Path) -> str:
    """Keeps the disk full until the engines have had to refuse work."""
    about = os.statvfs(disk)
    assert disk.is_mount() and about.f_blocks * about.f_frsize <= LARGEST_DISK_TO_FILL, "start this with `run`"
    before, ballast = fleet.failures_of_storage, disk / "ballast"
    with ballast.open("wb", buffering=0) as file:

        def has_hurt() -> bool:
            with contextlib.suppress(OSError):
                while file.write(bytes(1 << 20)):
                    pass
            return fleet.failures_of_storage > before + 30

        wait_for(has_hurt, PATIENCE, 0.2)
    ballast.unlink()
    # PostgreSQL stops for good when it has no room for its log.
    if len(fleet.nodes) > 1:
        restart_postgres("immediate")
    recover(traffic)
    return f"{fleet.failures_of_storage - before} requests refused with 503"


def clock_steps(fleet: Fleet, traffic: Traffic, offset_file: Path) -> str:
    """Steps the wall clock of one engine's process, with libfaketime."""
    node, draft = fleet.nodes[0], offset_file.with_suffix(".draft")
    offset_file.write_text("+0")
    node.environment = {
        "LD_PRELOAD": str(next(Path("/usr/lib").glob("**/faketime/libfaketimeMT.so.1"))),
        "FAKETIME_TIMESTAMP_FILE": str(offset_file),
        "FAKETIME_CACHE_DURATION": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "NO_FAKE_STAT": "1",
    }
    node.restart()
    # It ends ahead, so that every deadline that was set meanwhile falls due.
    for minutes in (10, -10, 20):
        draft.write_text(f"{minutes:+}m")
        draft.replace(offset_file)
        time.sleep(2)  # libfaketime reads the file once a second.
        for _ in range(3):
            recover(traffic)
        # Engines on PostgreSQL keep its time.
        expected = minutes if len(fleet.nodes) == 1 else 0
        assert abs(node.minutes_ahead(fleet.token) - expected) < 1, f"its time is not {expected} minutes ahead"
    return "10 minutes forward, 20 back, 30 forward"
