//! Agents working together: locks, hand-offs and pipelines.

mod crashes;
mod customers;
mod handoffs;
mod locks;
mod pipelines;
mod stopping;
mod toolbox;

use serde_json::{Value, json};

use crate::app::{Builder, Client, TestApp, eventually, key_of};
use crate::tools::shop::Shop;

/// `a` is support. `b` checks refunds for `a` alone, and `c` audits for anyone.
fn team(shop: Shop) -> Builder {
    let agent = |name: &str, capability: &str, accepts_from: Value| json!({ "name": name, "role": "support", "key": key_of(name), "capabilities": [capability], "accepts_from": accepts_from });
    let agents = [
        agent("a", "returns", Value::Null),
        agent("b", "refund_check", json!(["a"])),
        agent("c", "audit", Value::Null),
    ];
    let shop = shop.write(json!({ "lock": "order:${id}" }));
    shop.builder().config(json!({ "agents": agents })).staff(&["front1", "super"])
}

fn request(op: &str, mut fields: Value) -> Value {
    (fields["type"], fields["op"]) = (json!("collab"), json!(op));
    fields
}

async fn collab(agent: &Client, op: &str, fields: Value) -> Value {
    agent.reach(request(op, fields)).await
}

async fn take(agent: &Client) -> Value {
    collab(agent, "take", json!({ "seconds": 30 })).await["handoff"].take()
}

async fn reply(agent: &Client, handoff: &Value, result: Value) -> Value {
    collab(agent, "reply", json!({ "handoff_id": handoff["id"], "result": result })).await
}

/// The one open ticket, once there is one.
async fn open_ticket(app: &TestApp) -> Value {
    let staff = app.staff("super");
    let listed = async || staff.get("/v1/tickets?status=open").await.ok()["items"][0]["id"].as_str().map(str::to_owned);
    staff.ticket(&eventually(listed).await).await
}

async fn decide(app: &TestApp, ticket: &Value, verb: &str, body: Value) {
    app.staff("super").decide(ticket["id"].as_str().unwrap(), verb, body).await;
    app.settle().await;
}

/// Waits for the run to be done, or to fail.
async fn end_of(agent: &Client, run: &Value) -> Value {
    collab(agent, "wait", json!({ "run_id": run["id"], "seconds": 30 })).await
}

/// Gives the only row of `table` an id as from an engine whose clock is far ahead.
async fn postdate(app: &TestApp, table: &str) {
    let mut tx = app.engine().base.store.begin().await.unwrap();
    let update = reach_engine::store::sql(format!("UPDATE {table} SET id = substr(id, 1, 2) || 'ffff'"));
    assert_eq!(update.run(&mut tx).await.unwrap(), 1);
    tx.commit().await.unwrap();
}
