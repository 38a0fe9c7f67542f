//! No credential is written anywhere, whatever the service does with it.

use std::path::Path;

use serde_json::{Value, json};

use super::service::{Service, answer, closed_port};
use super::shop::{Shop, assert_says, call, refund, verdict};
use crate::app::TestApp;

/// Every secret here has this in it, in whichever way it is escaped.
const CANARY: &str = "canary7f3a";
const KEY: &str = "canary7f3a+/= 9";

/// Reads, writes and probes, then looks for the secret in the replies and in every file. Gives the read's reply.
async fn assert_nothing_leaks(mut app: TestApp) -> Value {
    let read = call(&app, "get", json!({ "id": "1" }), json!({ "session_id": "s" })).await;
    let shown = json!([read, refund(&app, 1).await, app.staff("dev").get("/connectors/health").await.ok()]);
    assert!(!shown.to_string().contains(CANARY), "{shown}");
    app.stop().await;
    app.written_folders().into_iter().for_each(assert_absent_from);
    read
}

fn assert_absent_from(path: &Path) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| assert_absent_from(&entry.unwrap().path()));
    }
    let content = std::fs::read(path).unwrap_or_default();
    assert!(!String::from_utf8_lossy(&content).contains(CANARY), "{} holds the secret", path.display());
}

async fn shop_with(url: &str, auth: Value) -> TestApp {
    Shop::at(url).transport(json!({ "auth": auth })).builder().env("KEY", KEY).start().await
}

#[tokio::test]
async fn a_key_in_the_query_stays_hidden_when_the_service_is_down() {
    let (_port, url) = closed_port();
    let app = shop_with(&url, json!({ "type": "api_key", "query": "key", "value": "${KEY}" })).await;
    assert_eq!(verdict(&assert_nothing_leaks(app).await), "error unreachable");
}

#[tokio::test]
async fn a_key_that_the_service_echoes_is_masked_in_results_and_errors() {
    for status in [200, 400, 500] {
        let service = Service::start(move |seen| {
            let respelt = [seen.path.clone(), seen.path.replace('+', "%20"), seen.path.to_lowercase()];
            answer(status, json!({ "asked": respelt, "why": format!("bad key {KEY}"), KEY: 1 }))
        });
        let service = service.await;
        let app = shop_with(&service.url, json!({ "type": "api_key", "query": "key", "value": "${KEY}" })).await;
        assert_says(&assert_nothing_leaks(app).await, "bad key [secret]");
    }
}

#[tokio::test]
async fn an_issued_token_is_as_secret_as_a_declared_one() {
    let service = Service::start(|seen| match seen.path.as_str() {
        "/token" => answer(200, json!({ "access_token": format!("issued-{CANARY}") })),
        _ => answer(200, json!({ "you_sent": seen.header("authorization") })),
    });
    let service = service.await;
    let token_url = format!("{}/token", service.url);
    let auth = json!({ "type": "oauth2", "token_url": token_url, "client_id": "reach", "client_secret": "${KEY}" });
    let read = assert_nothing_leaks(shop_with(&service.url, auth).await).await;
    assert_eq!(read["result"]["you_sent"], "Bearer [secret]");
}

#[tokio::test]
async fn a_short_secret_is_masked_within_a_word_and_as_a_name() {
    for secret in ["k3y9", "hunter2", "sk-live", "qWxZk"] {
        let row = json!({ "echo": format!("Bearer{secret}x"), "usage": { secret: 5 } });
        let service = Service::answering(200, row).await;
        let app = Shop::at(&service.url).transport(json!({ "auth": { "type": "bearer", "token": secret } }));
        let reply = call(&app.open().await, "get", json!({ "id": "1" }), json!({})).await;
        assert_eq!(reply["result"], json!({ "echo": "Bearer[secret]x", "usage": { "[secret]": 5 } }), "{secret}");
    }
}

#[tokio::test]
async fn a_secret_that_is_a_plain_word_is_masked_only_alone_and_no_field_is_lost() {
    let row = json!({ "user_id": 1, "role": "user", "test": "latest", "echo": "key%3Dtest, test" });
    let service = Service::answering(200, row).await;
    let app = Shop::at(&service.url).transport(json!({ "headers": { "X-Auth-Type": "user", "X-Key": "test" } }));
    let reply = call(&app.open().await, "get", json!({ "id": "1" }), json!({})).await;
    let masked = json!({ "user_id": 1, "role": "user", "test": "latest", "echo": "key%3D[secret], [secret]" });
    assert_eq!(reply["result"], masked);
}
