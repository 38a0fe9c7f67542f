//! GraphQL, JSON-RPC, SOAP and XML-RPC.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{call, python_server, refusal, result, workspace};
use crate::tools::service::{Service, answer};
use crate::tools::shop::{self, assert_says, customer, verdict};

#[tokio::test]
async fn graphql_sends_variables_and_takes_errors_in_a_200_for_errors() {
    let service = Service::start(|seen| {
        let errors = json!([{ "message": "no such order", "path": ["order", 0] }]);
        match serde_json::from_str::<Value>(&seen.body).unwrap()["variables"]["id"].as_str().unwrap() {
            "partial" => answer(200, json!({ "data": { "order": null }, "errors": errors })),
            "invalid" => answer(200, json!({ "errors": errors })),
            "bad" => answer(400, json!({ "errors": errors })),
            id => answer(200, json!({ "data": { "order": { "id": id } }, "errors": [] })),
        }
    })
    .await;
    let query = "# not a mutation, and no $ghost: Int\nquery ($id: ID!, $first: Int) { order(id: $id) { id } }";
    let actions = json!([
        { "name": "get", "query": query, "params": { "first": { "type": "integer" } } },
        { "name": "cancel", "query": "fragment F on Order { id } mutation ($id: ID!) { cancel(id: $id) { ...F } }" },
    ]);
    let transport = json!({ "type": "graphql", "endpoint": format!("{}/graphql", service.url) });
    let app = workspace(transport.clone(), actions.clone()).start().await;
    let id = "\") { secret } #";
    assert_eq!(result(&app, "get", json!({ "id": id, "first": "三" })).await, json!({ "order": { "id": id } }));
    assert_eq!(service.bodies(), [json!({ "query": query, "variables": { "id": id, "first": 3 } })]);
    assert_eq!(service.paths(), ["/graphql"]);
    for (action, id, status) in [
        ("get", "partial", "error"),
        ("get", "bad", "error"),
        ("cancel", "invalid", "error"),
        ("cancel", "partial", "unknown"),
    ] {
        let reply = call(&app, action, json!({ "id": id })).await;
        assert_eq!(verdict(&reply), format!("{status} graphql_error"));
        assert_eq!(reply["error"]["message"], "order.0: no such order");
    }

    let roles = json!({ "roles": { "support": { "actions": ["shop.*"], "scope": ["customer_id"] } } });
    let scoped = workspace(transport.clone(), actions).config(roles).start().await;
    assert_eq!(
        verdict(&shop::call(&scoped, "get", json!({ "id": "1" }), customer("c1")).await),
        "denied scope_ignored"
    );
    assert_says(&refusal(transport, json!({ "name": "x", "query": query })), "declare `first` in `params`");
}

#[tokio::test]
async fn json_rpc_tells_a_refused_write_from_one_that_may_have_run() {
    let service = Service::start(|seen| {
        let request: Value = serde_json::from_str(&seen.body).unwrap();
        let error =
            |code| json!({ "jsonrpc": "2.0", "id": 1, "error": { "code": code, "message": "No", "data": "why" } });
        match request["params"]["amount"].as_i64() {
            Some(1) => answer(500, error(-32602)),
            Some(2) => answer(200, error(-32603)),
            Some(3) => answer(200, json!("<html>Sign in</html>")),
            _ => answer(200, json!({ "jsonrpc": "2.0", "id": request["id"], "result": request["params"] })),
        }
    })
    .await;
    let params = json!({ "id": { "type": "string" }, "amount": { "type": "integer" }, "why": { "type": "string" } });
    let actions = json!([
        { "name": "refund", "method": "refund", "params": params },
        { "name": "number", "method": "getNextInvoiceNumber", "params": params },
        { "name": "listed", "method": "getOrder", "params": params, "positional": true },
    ]);
    let app = workspace(json!({ "type": "jsonrpc", "endpoint": service.url }), actions).start().await;
    assert_eq!(result(&app, "refund", json!({ "amount": 9 })).await, json!({ "amount": 9 }));
    assert_eq!(result(&app, "listed", json!({ "amount": 9, "id": "A" })).await, json!(["A", 9]));
    for (amount, expected) in [(1, "error rpc_error"), (2, "unknown rpc_error"), (3, "unknown bad_answer")] {
        assert_eq!(verdict(&call(&app, "refund", json!({ "amount": amount })).await), expected);
    }
    assert_eq!(call(&app, "refund", json!({ "amount": 1 })).await["error"]["message"], "No (-32602): why");
    let sent = service.seen().len();
    assert_eq!(verdict(&call(&app, "number", json!({ "amount": 3 })).await), "unknown bad_answer");
    assert_eq!(service.seen().len(), sent + 1, "a name that sounds like a read is still sent only once");
    let misspelt = json!({ "type": "python_rpc", "proto": "jsonrpc", "endpoint": service.url, "heders": {} });
    assert_says(&refusal(misspelt, json!({ "name": "x", "method": "x" })), "unknown field `heders`");
}

#[tokio::test]
async fn xml_rpc_is_understood_by_pythons_server() {
    let script = "
from xmlrpc.server import SimpleXMLRPCServer
server = SimpleXMLRPCServer(('127.0.0.1', 0), allow_none=True, logRequests=False)
server.register_function(lambda *values: [values, [type(value).__name__ for value in values]], 'getEcho')
server.register_function(lambda: 1 / 0, 'refund')
print(f'http://127.0.0.1:{server.server_address[1]}/RPC2', flush=True)
server.serve_forever()";
    let (_server, url) = python_server(&["-c", script]).await;
    let params = json!({ "text": { "type": "string" }, "price": { "type": "number" }, "more": { "type": "object" } });
    let actions = json!([{ "name": "echo", "method": "getEcho", "kind": "read", "params": params }, { "name": "refund", "method": "refund" }]);
    let app = workspace(json!({ "type": "python_rpc", "proto": "xmlrpc", "endpoint": url }), actions).start().await;
    let (text, more) = (" </string> & 法兰 ]]>\n", json!({ "a<b": [1, true, null, ""], "none": {} }));
    let echo = result(&app, "echo", json!({ "more": more, "price": 42, "text": text })).await;
    assert_eq!(echo, json!([[text, 42.0, more], ["str", "float", "dict"]]));
    assert_eq!(verdict(&call(&app, "echo", json!({ "text": "a\u{1}b" })).await), "needs_input");
    let failed = call(&app, "refund", json!({})).await;
    assert_eq!(verdict(&failed), "unknown rpc_error");
    assert_says(&failed, "division by zero");
}

#[tokio::test]
async fn soap_of_both_versions_carries_elements_and_faults() {
    let old: fn(&str) -> String = |code| format!("<faultcode>e:{code}</faultcode><faultstring>Locked</faultstring>");
    let new: fn(&str) -> String =
        |code| format!("<e:Code><e:Value>e:{code}</e:Value></e:Code><e:Reason><e:Text>Locked</e:Text></e:Reason>");
    let versions = [
        (
            1.1,
            "http://schemas.xmlsoap.org/soap/envelope/",
            [old("Client.Auth"), old("Server")],
            ["text/xml; charset=utf-8", "\"urn:ship\""],
        ),
        (
            1.2,
            "http://www.w3.org/2003/05/soap-envelope",
            [new("Sender"), new("Receiver")],
            ["application/soap+xml; charset=utf-8; action=\"urn:ship\"", ""],
        ),
    ];
    for (version, namespace, faults, headers) in versions {
        let service = Service::start(move |seen| {
            let shipped = r#"<ShipResponse xmlns="urn:erp" xmlns:i="http://www.w3.org/2001/XMLSchema-instance">
                <No>007</No><Box>A &amp; B</Box><Box><![CDATA[<C>]]></Box><Fee unit="CNY">6.50</Fee><Note i:nil="true"/>
            </ShipResponse>"#;
            let (status, body) = match seen.number {
                0 => (StatusCode::OK, shipped.to_owned()),
                3 => (StatusCode::OK, "<a>".repeat(100_000)),
                number => (StatusCode::INTERNAL_SERVER_ERROR, format!("<e:Fault>{}</e:Fault>", faults[number - 1])),
            };
            (status, format!(r#"<e:Envelope xmlns:e="{namespace}"><e:Header/><e:Body>{body}</e:Body></e:Envelope>"#))
        })
        .await;
        let transport = json!({ "type": "soap", "endpoint": service.url, "version": version, "namespace": "urn:erp" });
        let params = json!({ "Id": { "type": "string" }, "Box": { "type": "array" } });
        let actions = json!([{ "name": "ship", "method": "Ship", "soap_action": "urn:ship", "params": params }]);
        let app = workspace(transport, actions).start().await;

        let shipped = result(&app, "ship", json!({ "Box": [1, 2], "Id": "</Id>&" })).await;
        assert_eq!(
            shipped,
            json!({ "No": "007", "Box": ["A & B", "<C>"], "Fee": { "unit": "CNY", "value": "6.50" }, "Note": null })
        );
        let seen = &service.seen()[0];
        let body =
            r#"<m:Ship xmlns:m="urn:erp" xmlns="urn:erp"><Id>&lt;/Id&gt;&amp;</Id><Box>1</Box><Box>2</Box></m:Ship>"#;
        assert!(seen.body.contains(body) && seen.body.contains(namespace), "{}", seen.body);
        assert_eq!([seen.header("content-type"), seen.header("soapaction")], headers);
        for (expected, words) in
            [("error soap_fault", "Locked"), ("unknown soap_fault", "Locked"), ("unknown bad_answer", "not SOAP")]
        {
            let reply = call(&app, "ship", json!({ "Id": expected })).await;
            assert_eq!(verdict(&reply), expected);
            assert_says(&reply["error"], words);
        }
    }
}

#[tokio::test]
async fn an_error_under_a_5xx_leaves_a_write_unknown_and_has_a_read_tried_again() {
    let graphql = json!([{ "name": "get", "query": "{ order }" }, { "name": "pay", "query": "mutation { pay }" }]);
    let rpc = json!([{ "name": "get", "method": "get", "kind": "read" }, { "name": "pay", "method": "pay" }]);
    for (kind, actions, body, code) in [
        ("graphql", graphql, json!({ "errors": [{ "message": "upstream timed out" }] }), "graphql_error"),
        ("jsonrpc", rpc, json!({ "error": { "code": 504, "message": "upstream timed out" } }), "rpc_error"),
    ] {
        let service = Service::answering(504, body).await;
        let app = workspace(json!({ "type": kind, "endpoint": service.url }), actions).start().await;
        for _ in 0..2 {
            assert_eq!(verdict(&call(&app, "pay", json!({})).await), format!("unknown {code}"));
        }
        assert_eq!(service.count(), 1);
        assert_eq!(verdict(&call(&app, "get", json!({})).await), format!("error {code}"));
        assert_eq!(service.count(), 4);
    }
}

#[tokio::test]
async fn a_mutation_whose_answer_cannot_be_read_is_unknown() {
    let service = Service::start(|_| ([("content-type", "application/json")], r#"{"errors": ["#)).await;
    let actions = json!([{ "name": "pay", "query": "mutation { pay }" }]);
    let app = workspace(json!({ "type": "graphql", "endpoint": service.url }), actions).start().await;
    assert_eq!(verdict(&call(&app, "pay", json!({})).await), "unknown bad_json");
}
