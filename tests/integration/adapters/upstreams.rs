//! Other MCP servers as connectors.

use serde_json::{Value, json};

use super::{call, granting};
use crate::app::{Builder, TestApp, key_of};
use crate::tools::service::{Service, closed_port};
use crate::tools::shop::{Shop, assert_says, verdict};

fn upstream(transport: Value, mut actions: Value) -> Builder {
    actions.as_array_mut().unwrap().iter_mut().for_each(|action| action["timeout"] = "60s".into());
    let connectors = json!({ "connectors": [{ "name": "up", "transport": transport, "actions": actions }] });
    TestApp::builder().staff(&[]).config(granting(&["up.*", "up.reserve"])).config(connectors)
}

#[tokio::test]
async fn a_server_on_stdio_keeps_its_error_text_and_is_started_again_after_a_crash() {
    let transport =
        json!({ "type": "mcp", "command": ["python3", "server.py"], "env": { "API_TOKEN": "s3cret-token" } });
    let actions = json!([
        { "name": "stock", "method": "stock.get", "kind": "read", "params": { "id": { "type": "integer" } } },
        { "name": "reserve" },
        { "name": "ask", "method": "reserve", "kind": "read" },
        { "name": "crash", "kind": "read", "retries": 0 },
    ]);
    let app = upstream(transport, actions).file("server.py", include_str!("upstream.py")).start().await;
    let stock = async || call(&app, "up.stock", json!({ "id": "1234567890123456789" })).await;
    let expected = json!({ "id": 1_234_567_890_123_456_789_u64, "token": "[secret]", "inherited": false });
    let reply = stock().await;
    assert_eq!(reply["result"], expected, "{reply}");
    let refused = call(&app, "up.reserve", json!({})).await;
    assert_eq!(refused["status"], "unknown");
    assert_eq!(verdict(&call(&app, "up.ask", json!({})).await), "error tool_error");
    assert_eq!(refused["error"], json!({ "code": "tool_error", "message": "only 3 are left" }));
    assert_eq!(verdict(&call(&app, "up.crash", json!({})).await), "error mcp_error");
    assert_eq!(stock().await["result"], expected);
    let printed = app.run(&["connector", "tools", "up"]).await.ok();
    assert!(
        printed.contains(r#"{"name":"stock_get","method":"stock.get","description":"","kind":"read""#),
        "{printed}"
    );
}

#[tokio::test]
async fn another_engine_serves_as_an_upstream_over_http() {
    let service = Service::answering(200, json!({ "state": "shipped" })).await;
    let other = Shop::at(&service.url).builder().staff(&[]).start().await;
    let headers = json!({ "Authorization": format!("Bearer {}", key_of("a")) });
    let transport = json!({ "type": "mcp", "url": format!("{}/mcp", other.url()), "headers": headers });
    let order =
        json!({ "name": "order", "method": "shop__get", "kind": "read", "params": { "id": { "type": "string" } } });
    let app = upstream(transport, json!([order, { "name": "reserve" }])).start().await;
    assert_says(&call(&app, "up.order", json!({ "id": "A1" })).await, "shipped");
    assert_eq!(service.paths(), ["/orders/A1"]);
}

#[tokio::test]
async fn a_write_to_a_server_that_is_down_is_known_not_to_have_happened() {
    let (_held, url) = closed_port();
    for transport in [json!({ "type": "mcp", "url": url }), json!({ "type": "mcp", "command": ["./missing"] })] {
        let app = upstream(transport, json!([{ "name": "reserve" }])).start().await;
        assert_eq!(verdict(&call(&app, "up.reserve", json!({})).await), "error unreachable");
    }
}

#[tokio::test]
async fn json_that_a_server_wraps_as_a_string_is_held_to_the_scope() {
    let transport = json!({ "type": "mcp", "command": ["python3", "server.py"] });
    let actions = json!([{ "name": "echo", "kind": "read", "params": { "text": { "type": "string" } } }]);
    let roles = json!({ "roles": { "support": { "actions": ["up.*"], "scope": ["customer_id"] } } });
    let app = upstream(transport, actions).config(roles).file("server.py", include_str!("upstream.py")).start().await;
    let echo = async |text: &str| {
        let (args, context) = (json!({ "text": text }), json!({ "customer_id": "mei" }));
        app.agent("a").reach(json!({ "type": "tool", "action": "up.echo", "args": args, "context": context })).await
    };
    assert_eq!(echo(r#"{"customer_id":"mei"}"#).await["result"], json!({ "customer_id": "mei" }));
    assert_eq!(echo(r#"{"customer_id":"omar"}"#).await.get("result"), None);
    assert_eq!(echo("42").await["result"], json!({ "result": "42" }));
}

#[tokio::test]
async fn credentials_in_a_server_s_arguments_and_addresses_are_masked() {
    let command = "python3 server.py --token first-1 --api-key=second-2 postgres://shop:p%40ss-3@one:1,two:2/shop \
                   https://db/?key=fourth-4 --region east";
    let command: Vec<_> = command.split(' ').collect();
    let transport = json!({ "type": "mcp", "command": command, "env": { "STORE": "redis://:hunter22@cache" } });
    let app = upstream(transport, json!([{ "name": "settings", "kind": "read" }, { "name": "reserve" }]));
    let app = app.file("server.py", include_str!("upstream.py")).start().await;
    let masked = "--token [secret] --api-key=[secret] postgres://shop:[secret]@one:1,two:2/shop \
                  https://db/?key=[secret] --region east redis://:[secret]@cache";
    assert_eq!(call(&app, "up.settings", json!({})).await["result"], json!(masked.split(' ').collect::<Vec<_>>()));
}
