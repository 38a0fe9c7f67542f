"""Breaks engines under mixed load, and checks that nothing acknowledged is lost and that nothing happens twice.

tests/faults/run [--kills 200] [--seed 1] [--only sqlite]
"""

import argparse
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import faults
import invariants
from shop import Console, Shop, open_shop
from traffic import Traffic


def report(label: str, line: str) -> None:
    print(f"  {label:17}{line}", flush=True)


def repeated_pages(shop: Shop) -> set[tuple[str, str]]:
    return {page for page, ids in list(shop.pages.items()) if len(ids) > 1}


def trial(database: str | None, folder: Path, log: Path, options: argparse.Namespace) -> Iterator[str]:
    with open_shop(folder, database, log) as (shop, fleet):
        consoles = [Console(fleet), Console(fleet)]
        for console in consoles:
            console.start()
        traffic = Traffic(fleet, options.rate, options.seed)

        with traffic:
            report("rolling restart", faults.rolling_restart(fleet, traffic))
        yield from invariants.breaches(shop, fleet, traffic, consoles)
        for ticket in fleet.listed("/v1/tickets?reason=unknown_write"):
            yield f"a clean restart cut off a write: {fleet.get('/v1/tickets/' + ticket['id'])}"
        yield from (f"a clean restart sent {page} twice" for page in repeated_pages(shop))

        with traffic:
            if database:
                late = faults.take_over(fleet, traffic, max(3, options.kills // 10))
                report("take-over", f"a dead engine's timer fired at most {late} ms late")
                if options.take_over_within and late > options.take_over_within * 1000:
                    yield f"a timer was taken over {late} ms late"
            report("kill -9", faults.kills(fleet, options.kills, random.Random(options.seed)))
            if database:
                report("database restart", faults.database_restart(traffic))
            report("full disk", faults.full_disk(fleet, traffic, folder.parent))
            paged_before = set(shop.pages)
            report("clock steps", faults.clock_steps(fleet, traffic, folder / "clock"))
        yield from invariants.breaches(shop, fleet, traffic, consoles)
        yield from (f"a clock step sent {page} twice" for page in repeated_pages(shop) - paged_before)

        unknown = sum(status == "unknown" for _, status in traffic.writes.values())
        report("tickets", f"{len(traffic.tickets) + len(traffic.approvals)}, with {2 * len(traffic.neglected)} timers")
        report("decisions", f"{len(traffic.replies) + len(traffic.approvals)}, with {len(traffic.lessons)} experiences")
        report("writes", f"{len(traffic.writes)}, of which {unknown} were cut off and went to a person")
        report("pages", f"{len(shop.pages)}, of which {len(repeated_pages(shop))} came again after a fault")
        report("events", f"{len(consoles[0].events)}")
        for node in fleet.nodes:
            node.environment = {}
            node.restart()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=200, help="for each database")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--rate", type=float, default=20, help="errands a second, of one to three requests each")
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    parser.add_argument("--take-over-within", type=float, default=2, metavar="SECONDS", help="0 only reports it")
    options = parser.parse_args()

    for name, database in (("sqlite", None), ("postgres", os.environ["REACH_TEST_POSTGRES"])):
        if options.only in (None, name):
            log = Path(tempfile.mkstemp(prefix="agent-reach-faults-", suffix=".log")[1])
            print(f"{name}, seed {options.seed}; if it fails, the engines' log stays in {log}", flush=True)
            if found := list(trial(database, Path(os.environ["FAULTS_DISK"], name), log, options)):
                raise SystemExit("\n".join([f"{len(found)} breaches:", *found]))
            log.unlink()
    print("Nothing was lost, and nothing happened twice.")


if __name__ == "__main__":
    main()
