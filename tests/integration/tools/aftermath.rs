//! What a write leaves behind besides its outcome: an audit line, and no stale reads.

use reach_engine::store::Location;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::service::Service;
use super::shop::{Shop, get, refund};
use crate::app::{TestApp, eventually};

/// The status and the result of each refund's audit line, newest first.
async fn audited(app: &TestApp) -> Vec<Value> {
    let log = app.staff("admin").get("/v1/audit?action=shop.refund").await.ok();
    log["items"].as_array().unwrap().iter().map(|line| json!([line["status"], line["detail"]["result"]])).collect()
}

#[tokio::test]
async fn a_write_clears_the_cache_of_another_engine() {
    let service = Service::counting().await;
    let shop = || Shop::at(&service.url).read(json!({ "cache": "1h" })).builder().staff(&[]);
    let app = shop().start().await;
    let other = shop().beside(&app).start().await;
    get(&other, 1).await;
    assert_eq!(get(&other, 1).await["cached"], true);
    refund(&app, 5).await;
    // Only PostgreSQL is meant to be shared, so only there is each hit checked.
    if matches!(other.engine().base.store.location(), Location::Sqlite(_)) {
        other.settle().await;
    }
    assert_eq!(get(&other, 1).await["result"]["number"], 2);
}

#[tokio::test]
async fn a_write_is_audited_once_even_if_its_span_never_reaches_the_disk() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).builder().staff(&["admin"]).start().await;
    refund(&app, 5).await;
    let second = refund(&app, 6).await;
    let both = [json!(["ok", { "number": 1 }]), json!(["ok", { "number": 0 }])];
    assert_eq!(audited(&app).await, both);

    let url = match app.engine().base.store.location() {
        Location::Sqlite(file) => format!("sqlite://{}", file.with_extension("spans.db").display()),
        Location::Postgres(url) => url.expose_secret().to_owned(),
    };
    let loss = sqlx::query("DELETE FROM span_segments WHERE trace_id = $1").bind(second["trace_id"].as_str());
    sqlx::any::install_default_drivers();
    loss.execute(&sqlx::AnyPool::connect(&url).await.unwrap()).await.unwrap();
    assert_eq!(audited(&app).await, both[1..]);
    app.jump("30s").await;
    assert_eq!(audited(&app).await, both);
}

#[tokio::test]
async fn a_write_whose_agent_hung_up_is_audited_as_done() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).builder().staff(&["admin"]).start().await;
    service.hold();
    let request = json!({ "type": "tool", "action": "shop.refund", "args": { "id": "1", "amount": 5 } });
    let engine = app.engine();
    let agent = "a".into();
    tokio::select! {
        _ = engine.reach(&agent, serde_json::from_value(request).unwrap()) => panic!("the service is silent"),
        () = eventually(async || (service.count() == 1).then_some(())) => {}
    }
    service.release();
    eventually(async || (audited(&app).await == [json!(["error", null])]).then_some(())).await;
    app.jump("30s").await;
    assert!(audited(&app).await.contains(&json!(["ok", { "number": 0 }])));
}
