//! Writes that wait for a person: which do, who may decide, and what then runs.

use futures::future::join_all;
use serde_json::{Value, json};

use super::service::Service;
use super::shop::{Shop, call, customer, refund, refund_with, ticket_of, verdict};
use crate::app::{TestApp, eventually};

fn by_amount(service: &Service) -> Shop {
    let rules = json!([
        { "when": { "arg": "amount", "over": 100 } },
        { "when": { "arg": "amount", "over": 1000 }, "tier": "expert" },
    ]);
    Shop::at(&service.url).write(json!({ "approval": rules }))
}

async fn outcome(app: &TestApp, ticket: &str) -> Value {
    let shown = async || app.staff("expert").ticket(ticket).await["resolution"]["outcome"].take();
    eventually(async || Some(shown().await).filter(Value::is_object)).await
}

#[tokio::test]
async fn the_amount_decides_whether_a_person_is_asked_and_from_which_tier() {
    let service = Service::counting().await;
    let app = by_amount(&service).open().await;
    assert_eq!(verdict(&refund(&app, 100).await), "ok");
    let (small, large) = (ticket_of(&refund(&app, 101).await), ticket_of(&refund(&app, 1001).await));
    let frontline = app.staff("front1");
    assert_eq!(
        [&frontline.ticket(&small).await["tier"], &frontline.ticket(&large).await["tier"]],
        ["frontline", "expert"]
    );
    frontline.act(&large, "claim", json!({})).await.refused(403);
    frontline.act(&large, "approve", json!({})).await.refused(403);
    app.agent("a").act(&large, "approve", json!({})).await.refused(403);
    assert_eq!(service.count(), 1);

    app.staff("expert").decide(&large, "approve", json!({})).await;
    assert_eq!(outcome(&app, &large).await, json!({ "outcome": "done", "result": { "number": 1 } }));
}

#[tokio::test]
async fn an_edit_passes_validation_scope_and_the_approval_rules_again() {
    let service = Service::counting().await;
    let app = by_amount(&service).scoped().open().await;
    let (ticket, person) = (ticket_of(&refund_with(&app, 299, customer("mei")).await), app.staff("front1"));
    let edit = |amount| json!({ "args": { "id": "1", "amount": amount, "customer_id": "omar" } });
    person.act(&ticket, "claim", json!({})).await.ok();
    assert!(person.act(&ticket, "approve", edit("$2")).await.refused(400).contains("CNY"));
    assert!(person.act(&ticket, "approve", edit("20元")).await.refused(403).contains("expert"));
    person.act(&ticket, "approve", edit("两块")).await.ok();
    outcome(&app, &ticket).await;
    assert_eq!(service.bodies(), [json!({ "amount": 200, "customer_id": "mei" })]);
}

#[tokio::test]
async fn an_approval_sent_many_times_at_once_runs_once() {
    let service = Service::counting().await;
    let app = by_amount(&service).open().await;
    let (ticket, person) = (ticket_of(&refund(&app, 299).await), app.staff("front1"));
    person.act(&ticket, "claim", json!({})).await.ok();
    let replies = join_all((0..8).map(|_| person.act(&ticket, "approve", json!({})))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 1);
    assert_eq!((verdict(&refund(&app, 299).await).as_str(), service.count()), ("ok", 1));
}

#[tokio::test]
async fn an_approval_expires_after_a_day_and_may_then_be_asked_for_anew() {
    let service = Service::counting().await;
    let app = by_amount(&service).open().await;
    let ticket = ticket_of(&refund(&app, 299).await);
    app.jump("23h 59m").await;
    assert_eq!(ticket_of(&refund(&app, 299).await), ticket);
    app.jump("1m").await;
    assert_eq!(app.agent("a").ticket(&ticket).await["resolution"]["outcome"]["outcome"], "expired");
    assert_ne!(ticket_of(&refund(&app, 299).await), ticket);
    assert_eq!(service.count(), 0);
}

#[tokio::test]
async fn an_approval_does_not_run_once_its_grant_or_its_unit_has_changed() {
    let service = Service::counting().await;
    let mut app = by_amount(&service).open().await;
    let (ticket, person) = (ticket_of(&refund(&app, 299).await), app.staff("front1"));
    person.act(&ticket, "claim", json!({})).await.ok();
    let in_yuan = json!({ "amount": { "type": "money", "unit": "major", "currency": "CNY" } });
    for changed in [by_amount(&service).role(json!({ "actions": [] })), by_amount(&service).write_params(in_yuan)] {
        app.configure(changed.config());
        app.settle().await;
        person.act(&ticket, "approve", json!({})).await.refused(409);
    }
    person.act(&ticket, "reject", json!({ "reason": "Ask again." })).await.ok();
    assert_eq!((verdict(&refund(&app, 299).await).as_str(), service.count()), ("denied rejected", 0));
}

#[tokio::test]
async fn an_approved_write_with_no_clear_answer_opens_a_ticket_of_its_own() {
    let service = Service::answering(500, json!({})).await;
    let app = by_amount(&service).open().await;
    let approval = ticket_of(&refund(&app, 299).await);
    app.staff("front1").decide(&approval, "approve", json!({})).await;
    let question = ticket_of(&outcome(&app, &approval).await);
    assert_eq!(app.staff("front1").ticket(&question).await["reason"], "unknown_write");
    assert_eq!((ticket_of(&refund(&app, 299).await), service.count()), (question, 1));
}

#[tokio::test]
async fn every_write_of_an_agent_on_trial_waits_for_a_person() {
    let service = Service::counting().await;
    let agent = json!({ "name": "a", "role": "support", "key": crate::app::key_of("a"), "review": "all" });
    let app = Shop::at(&service.url).builder().config(json!({ "agents": [agent] })).start().await;
    assert_eq!((verdict(&refund(&app, 1).await).as_str(), service.count()), ("pending", 0));
}

#[tokio::test]
async fn a_listed_value_needs_approval_however_it_is_written() {
    let service = Service::counting().await;
    let rule = |arg| json!({ "when": { "arg": arg, "one_of": ["goodwill"] } });
    let shop = Shop::at(&service.url).write(json!({ "approval": [rule("reason"), rule("tags")] }));
    let app = shop.write_params(json!({ "reason": { "type": "string" }, "tags": { "type": "array" } })).open().await;
    for (name, value, status) in [
        ("reason", json!("Goodwill "), "pending"),
        ("reason", json!("good\u{200b}will"), "pending"),
        ("reason", json!("ｇｏｏｄ ｗｉｌｌ"), "pending"),
        ("tags", json!(["late", "goodwill"]), "pending"),
        ("reason", json!("faulty"), "ok"),
    ] {
        let reply = call(&app, "refund", json!({ "id": "1", "amount": 5, name: value }), json!({})).await;
        assert_eq!(reply["status"], status, "{value}");
    }
}
