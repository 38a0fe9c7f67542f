"""What an agent can ask for, as each interface spells it. In a call, `@` becomes a number that was never used."""

import itertools
import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness import AGENT_KEY, ROOT, Engine, median_ms, program
from knowledge import Prose
from load import mcp_call
from peers import programs_of

RUNS = 9
NUMBERS = itertools.count(1)

Timer = tuple[str, str, Callable[[], float]]


@dataclass(frozen=True)
class Feature:
    name: str
    # The SDKs' method, and the fields that it takes by position.
    method: str
    positional: dict[str, object]
    # What `POST /v1/reach` needs besides the fields, or else another path.
    door: dict[str, str] | str
    mcp_tool: str | None = None
    options: dict[str, object] = field(default_factory=dict)
    envelope: dict[str, object] = field(default_factory=dict)
    status: str | None = "ok"


def tool(name: str, action: str, args: dict[str, str], status: str = "ok", **envelope: object) -> Feature:
    fields: dict[str, object] = {"action": f"shop.{action}", "args": args}
    return Feature(name, "tool", fields, {"type": "tool"}, f"shop__{action}", envelope=envelope, status=status)


def features() -> list[Feature]:
    question, session = "Where is order A@?", {"session_id": "chat-@"}
    task: dict[str, object] = {"session_id": "one-long-chat"}
    answer = {"user_query": question, "draft": "It shipped.", "confidence": 0.95}
    work: dict[str, object] = {
        "to": "finance",
        "capability": "check",
        "task_id": "task-@",
        "task": "May it be refunded?",
    }
    query, note = f"{Prose().sentence(8)} @", {"kind": "conclusion", "text": "Order A@ was paid twice."}

    def op(kind: str, name: str) -> dict[str, str]:
        return {"type": kind, "op": name}

    return [
        tool("read a tool", "order", {"id": "@"}),
        tool("read a tool in a session", "order", {"id": "@"}, session_id="chat-1"),
        tool("write with a tool", "refund", {"id": "@", "amount": "299元"}),
        tool("write that needs approval", "refund", {"id": "@", "amount": "两千元"}, "pending"),
        Feature("search knowledge", "knowledge", {"query": query}, {"type": "knowledge"}, "search_knowledge"),
        Feature("pass an answer", "answer", answer, {"type": "answer"}, "submit_answer", {}, {**session}),
        Feature("ask a person", "human", {"user_query": question}, {"type": "human"}, "ask_person", status="pending"),
        Feature("relay a message", "message", {"text": question}, {"type": "message"}, None, {}, {**session}),
        Feature("remember", "remember", {**note}, op("memory", "remember"), "remember", {}, task),
        Feature("recall a board", "recall", {}, op("memory", "recall"), "recall", {}, task),
        Feature("take a lock", "lock", {"resource": "order:@"}, op("collab", "lock"), "lock"),
        Feature("hand off", "handoff", {}, op("collab", "handoff"), "hand_off", work, {**session}),
        Feature(
            "start a pipeline",
            "start_pipeline",
            {},
            op("collab", "start"),
            "start_pipeline",
            options={"pipeline": "look_up", "input": {"id": "@"}},
        ),
        Feature("route", "route", {"query": "Cancel invoice @ for our supplier"}, "/v1/route", status=None),
        Feature("list tools", "functions", {}, "/v1/functions", status=None),
        Feature(
            "build a context",
            "build_context",
            {"conversation": {"user_query": question}},
            "/v1/context",
            envelope=task,
            status=None,
        ),
        Feature("run a turn", "run", {**session, "user_query": question}, "/v1/run"),
    ]


def fresh(value: object) -> Any:
    return json.loads(json.dumps(value).replace("@", str(next(NUMBERS))))


def check(feature: Feature, reply: Any) -> None:
    if not reply or (feature.status and reply["status"] != feature.status):
        raise RuntimeError(f"{feature.name}: {reply}")


def over_http(engine: Engine, feature: Feature) -> float:
    path, extra = (feature.door, {}) if isinstance(feature.door, str) else ("/v1/reach", feature.door)
    body = {**extra, **feature.positional, **feature.options, **feature.envelope}
    return median_ms(lambda: check(feature, engine.agent.post(path, fresh(body))), RUNS)


def over_mcp(send: Callable[[Any], Any], feature: Feature) -> float:
    if not feature.mcp_tool:
        return median_ms(lambda: check(feature, send({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})["result"]))
    fields: Any = feature.positional.get("args", {**feature.positional, **feature.options})
    message: Any = mcp_call(feature.mcp_tool, **fields)
    message["params"]["_meta"] = {"agent-reach": feature.envelope}
    return median_ms(lambda: check(feature, send(fresh(message))["result"]["structuredContent"]), RUNS)


@contextmanager
def talking_to(engine: Engine, command: Sequence[str | Path]) -> Iterator[Callable[[object], Any]]:
    """Starts a client of the engine that answers each line of JSON with another."""
    settings = {"AGENT_REACH_URL": engine.url, "AGENT_REACH_KEY": AGENT_KEY, "PYTHONPATH": str(ROOT / "sdk/python")}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | settings) as client:

        def send(message: object) -> Any:
            assert client.stdin and client.stdout
            print(json.dumps(message), file=client.stdin, flush=True)
            return json.loads(client.stdout.readline())

        yield send


def over_stdio(engine: Engine, feature: Feature) -> float:
    with talking_to(engine, [program(), "mcp"]) as send:
        return over_mcp(send, feature)


@cache
def sdk_command(language: str) -> list[str | Path]:
    if language == "Python":
        return [programs_of("sdk", ["httpx", "httpx-sse"]) / "python", Path(__file__).with_name("sdk_client.py")]
    subprocess.run(["npm", "install", "--silent"], cwd=ROOT / "sdk/typescript", check=True)
    return ["node", Path(__file__).with_name("sdk_client.mjs")]


def over_sdk(engine: Engine, language: str, feature: Feature) -> float:
    call = [feature.method, list(feature.positional.values()), {**feature.options, **feature.envelope}]
    with talking_to(engine, sdk_command(language)) as send:
        return median_ms(lambda: check(feature, send(fresh(call))), RUNS)


def on_command_line(engine: Engine, *arguments: str) -> float:
    def run() -> None:
        subprocess.run([program(), *fresh(arguments)], cwd=engine.folder, check=True, stdout=subprocess.DEVNULL)

    return median_ms(run, 3)


def timers(engine: Engine) -> Iterator[Timer]:
    for feature in features():
        yield feature.name, "HTTP", partial(over_http, engine, feature)
        if feature.mcp_tool or feature.method == "functions":
            yield feature.name, "MCP", partial(over_mcp, partial(engine.agent.post, "/mcp"), feature)
            yield feature.name, "MCP on stdio", partial(over_stdio, engine, feature)
        for language in ("Python", "TypeScript"):
            yield feature.name, language, partial(over_sdk, engine, language, feature)
    trace = engine.agent.reach("tool", action="shop.order", args={"id": "traced"})["trace_id"]
    commands = {
        "read a tool": ["call", "shop.order", "--args", '{"id": "@"}'],
        "write with a tool": ["call", "shop.refund", "--args", '{"id": "@", "amount": "299元"}'],
        "print a trace": ["trace", trace],
        "issue a key": ["key", "issue", "finance"],
        "check the workspace": ["check"],
    }
    for name, arguments in commands.items():
        yield name, "command line", partial(on_command_line, engine, *arguments)
