"""An MCP server of the 2025 revisions, on standard input and output."""

import json
import os
import sys

TOOLS = [
    {"name": "stock.get", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}},
    {"name": "reserve", "description": "Hold stock", "inputSchema": {"type": "object"}},
]


def call(name, arguments):
    if name == "crash":
        sys.exit(1)
    if name == "reserve":
        return {"isError": True, "content": [{"type": "text", "text": "only 3 are left"}]}
    if name == "echo":
        return {"content": [], "structuredContent": {"result": arguments["text"]}}
    if name == "settings":
        return {"content": [{"type": "text", "text": json.dumps([*sys.argv[1:], os.environ["STORE"]])}]}
    seen = {**arguments, "token": os.environ["API_TOKEN"], "inherited": "CARGO_MANIFEST_DIR" in os.environ}
    return {"content": [{"type": "text", "text": json.dumps(seen)}]}


for line in sys.stdin:
    request = json.loads(line)
    match request["method"]:
        case "initialize":
            about = {"name": "stock", "version": "1"}
            reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
        case "tools/list":
            reply = {"result": {"tools": TOOLS}}
        case "tools/call":
            reply = {"result": call(request["params"]["name"], request["params"]["arguments"])}
        case _:
            reply = {"error": {"code": -32601, "message": "no such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
