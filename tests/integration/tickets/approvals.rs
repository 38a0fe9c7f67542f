use serde_json::json;
use wiremock::matchers::method;
use wiremock::{Mock, ResponseTemplate};

use super::shop::{LIMIT, Shop, call, ended, in_session, refund, refund_args};
use super::{claim, listed, look, standing, ticket_of, with};
use crate::app::key_of;

#[tokio::test]
async fn the_same_request_twice_approved_twice_is_one_ticket_and_one_refund() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let (first, again) = tokio::join!(refund(&app, 1, 29900), refund(&app, 1, 29900));
    let (ticket, front) = (ticket_of(&first), app.staff("front1"));
    assert_eq!(listed(&front, "view=approvals").await, [ticket_of(&again)]);
    claim(&app, "front1", &ticket).await;
    assert_eq!(shop.refunds().await, []);

    let (one, two) = tokio::join!(front.act(&ticket, "approve", json!({})), front.act(&ticket, "approve", json!({})));
    assert_eq!((one.status.min(two.status), one.status.max(two.status)), (200, 409));
    assert_eq!(ended(&app, &ticket).await["outcome"], json!({ "outcome": "done", "result": { "refund": "R1" } }));
    assert_eq!(refund(&app, 1, 29900).await["repeated"], true);
    assert_eq!(shop.refunds().await, [(1, 29900)]);
}

#[tokio::test]
async fn of_two_waiting_approvals_only_the_approved_one_runs() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let (first, second) = (ticket_of(&refund(&app, 1, 100).await), ticket_of(&refund(&app, 2, 200).await));
    assert_eq!(look(&app, &second).await["headline"], "Refund an order · 2");
    app.staff("front1").decide(&second, "approve", json!({})).await;
    app.staff("front1").decide(&first, "reject", json!({ "reason": "Outside the return window." })).await;
    ended(&app, &second).await;
    assert_eq!(shop.refunds().await, [(2, 200)]);
}

#[tokio::test]
async fn an_edited_amount_runs_once_and_the_agents_retry_of_the_original_never() {
    let shop = Shop::open().await;
    let mut app = shop.app().start().await;
    let ticket = ticket_of(&refund(&app, 1, 29900).await);
    app.staff("front1").decide(&ticket, "approve", json!({ "args": refund_args(1, 10000) })).await;
    ended(&app, &ticket).await;
    app.restart().await;
    app.jump("23h").await;
    let retried = refund(&app, 1, 29900).await;
    assert_eq!((&retried["repeated"], &retried["args"]["amount"]), (&json!(true), &json!(10000)), "{retried}");
    assert_eq!(shop.refunds().await, [(1, 10000)]);
}

#[tokio::test]
async fn a_rejected_call_that_is_repeated_gets_the_stored_rejection_and_no_ticket() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let ticket = ticket_of(&refund(&app, 1, 29900).await);
    app.staff("front1").decide(&ticket, "reject", json!({ "reason": "已超过退货期限" })).await;
    app.jump("1h").await;
    let again = refund(&app, 1, 29900).await;
    assert_eq!(again["status"], "denied");
    assert!(again["error"]["message"].as_str().unwrap().contains("已超过退货期限"));
    assert_eq!(listed(&app.staff("super"), "").await, [ticket]);
    assert_eq!(shop.refunds().await, []);
}

#[tokio::test]
async fn an_edit_passes_validation_scope_and_the_approval_rules_again() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let (ticket, front) = (ticket_of(&refund(&app, 1, 100).await), app.staff("front1"));
    claim(&app, "front1", &ticket).await;
    front.act(&ticket, "approve", json!({ "args": { "id": "1", "amount": "lots" } })).await.refused(400);
    front.act(&ticket, "approve", json!({ "args": refund_args(1, LIMIT + 1) })).await.refused(403);
    assert_eq!(standing(&app, &ticket).await, "claimed frontline front1");
    front.act(&ticket, "approve", json!({ "args": { "id": "1", "amount": 90, "customer_id": "8" } })).await.ok();
    assert_eq!(ended(&app, &ticket).await["decision"]["args"]["customer_id"], "7");
}

#[tokio::test]
async fn a_large_refund_starts_at_the_expert_and_cannot_be_handed_down() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let ticket = ticket_of(&refund(&app, 1, LIMIT + 1).await);
    assert_eq!(standing(&app, &ticket).await, "open expert");
    app.staff("front1").act(&ticket, "claim", json!({})).await.refused(403);
    app.staff("super").act(&ticket, "reassign", json!({ "to": "front1" })).await.refused(400);
    claim(&app, "expert", &ticket).await;
    app.staff("super").act(&ticket, "approve", json!({})).await.refused(409);
    app.staff("expert").act(&ticket, "resolve", json!({ "reply": "Done." })).await.refused(409);
    app.agent("a").act(&ticket, "cancel", json!({})).await.refused(409);
    assert_eq!(shop.refunds().await, []);
}

#[tokio::test]
async fn an_approval_expires_after_a_day_even_while_someone_holds_it() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let ticket = ticket_of(&refund(&app, 1, 100).await);
    app.jump("23h 59m").await;
    claim(&app, "super", &ticket).await;
    app.jump("1m").await;
    app.staff("super").act(&ticket, "approve", json!({})).await.refused(409);
    assert_eq!(app.agent("a").ticket(&ticket).await["outcomes"][0]["outcome"]["outcome"], "expired");
    assert_eq!(shop.refunds().await, []);
}

#[tokio::test]
async fn an_approved_write_with_an_unknown_outcome_opens_a_second_ticket_and_is_not_sent_again() {
    let shop = Shop::open().await;
    Mock::given(method("POST")).respond_with(ResponseTemplate::new(502)).with_priority(1).mount(&shop.0).await;
    let app = shop.app().start().await;
    let ticket = ticket_of(&refund(&app, 1, 100).await);
    app.staff("front1").decide(&ticket, "approve", json!({})).await;
    let check = ticket_of(&ended(&app, &ticket).await["outcome"]);
    assert_eq!(look(&app, &check).await["reason"], "unknown_write");
    assert_eq!(refund(&app, 1, 100).await["status"], "unknown");
    app.staff("front1").decide(&check, "settle", json!({ "happened": true })).await;
    assert_eq!(refund(&app, 1, 100).await["status"], "ok");
    assert_eq!(shop.refunds().await, [(1, 100)]);
}

#[tokio::test]
async fn an_agent_on_trial_has_every_answer_and_write_reviewed() {
    let shop = Shop::open().await;
    let agents = json!([{ "name": "a", "role": "support", "key": key_of("a"), "review": "all" }]);
    let app = shop.app().config(json!({ "agents": agents })).start().await;
    assert_eq!(call(&app, "shop.get", json!({ "id": "1" })).await["status"], "ok");
    assert_eq!(call(&app, "shop.cancel", json!({ "id": "1" })).await["status"], "pending");
    let answer = json!({ "type": "answer", "user_query": "Open today?", "draft": "Yes.", "confidence": 1 });
    assert_eq!(app.agent("a").reach(answer).await["reason"], "review_all");
}

#[tokio::test]
async fn an_approval_names_the_customer_however_the_application_did() {
    let shop = Shop::open().await;
    let app = shop.app().start().await;
    let name_on = async |reply| look(&app, &ticket_of(&reply)).await["context"]["customer"]["name"].take();
    let (agent, context) = (app.agent("a"), json!({ "customer_id": "7", "customer": { "name": "Ana" } }));
    let request = json!({ "type": "tool", "action": "shop.refund", "args": refund_args(1, 100), "context": context });
    assert_eq!(name_on(agent.reach(request).await).await, "Ana");

    let function = json!({ "name": "shop__refund", "arguments": refund_args(2, 100).to_string() });
    let request = json!({
        "tool_call": { "id": "1", "type": "function", "function": function }, "context": { "customer_id": "7" },
        "conversation": { "user_query": "Refund it", "customer": { "name": "Bo" } },
    });
    assert_eq!(name_on(agent.post("/v1/functions/call", request).await.ok()).await, "Bo");

    let answer = json!({ "type": "answer", "user_query": "Hi", "draft": "Hello", "confidence": 1, "customer": { "name": "Cy" } });
    assert_eq!(agent.reach(with(in_session(), answer)).await["status"], "ok");
    assert_eq!(name_on(refund(&app, 3, 100).await).await, "Cy");
}
