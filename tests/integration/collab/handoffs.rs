use serde_json::{Value, json};

use super::{collab, decide, open_ticket, postdate, reply, request, take, team};
use crate::app::{Client, TestApp};
use crate::tools::shop::{Shop, assert_says, verdict};

/// No test here calls its service.
fn shop() -> Shop {
    Shop::at("http://127.0.0.1")
}

async fn hand(from: &Client, to: &str, capability: &str) -> Value {
    let mut fields = json!({ "to": to, "capability": capability, "task_id": "case-1", "session_id": "chat" });
    (fields["task"], fields["input"]) = (json!("May this be refunded?"), json!({ "order_id": "A1" }));
    fields["expect"] = json!({ "approved": "boolean" });
    fields["context"] = json!({ "user_id": "u1", "customer_id": "c1" });
    collab(from, "handoff", fields).await
}

async fn ask_finance(app: &TestApp) -> Value {
    hand(&app.agent("a"), "b", "refund_check").await["handoff"].take()
}

async fn outcome(app: &TestApp, handoff: &Value) -> Value {
    collab(&app.agent("a"), "wait", json!({ "handoff_id": handoff["id"] })).await
}

#[tokio::test]
async fn support_hands_a_check_to_finance_and_a_misshapen_reply_goes_back() {
    let app = team(shop()).start().await;
    let (a, b) = (app.agent("a"), app.agent("b"));
    let (taken, sent) = tokio::join!(take(&b), ask_finance(&app));
    assert_eq!((&taken["id"], &taken["input"]), (&sent["id"], &json!({ "order_id": "A1" })));
    assert_eq!(hand(&a, "b", "refund_check").await["repeated"], true);

    let wrong = reply(&b, &taken, json!({ "approved": "yes" })).await;
    assert_eq!(verdict(&wrong), "revise wrong_shape");
    assert_says(&wrong, "result/approved");
    assert_eq!(outcome(&app, &sent).await["status"], "pending");

    let waiting = collab(&a, "wait", json!({ "handoff_id": sent["id"], "seconds": 30 }));
    let (done, _) = tokio::join!(waiting, reply(&b, &taken, json!({ "approved": true })));
    assert_eq!((&done["status"], &done["handoff"]["result"]), (&json!("ok"), &json!({ "approved": true })));
    assert_eq!(reply(&b, &taken, json!({ "approved": true })).await["repeated"], true);
    assert_eq!(verdict(&reply(&b, &taken, json!({ "approved": false })).await), "denied ended");
}

#[tokio::test]
async fn what_is_outside_the_matrix_or_closes_a_loop_is_refused() {
    let app = team(shop()).start().await;
    let [a, b, c] = ["a", "b", "c"].map(|name| app.agent(name));
    for (from, to, capability, expected) in [
        (&a, "d", "audit", "denied unknown_agent"),
        (&a, "b", "audit", "denied no_capability"),
        (&c, "b", "refund_check", "denied not_accepted"),
        (&a, "a", "returns", "denied loop"),
        (&a, "b", "refund_check", "ok"),
        (&b, "c", "audit", "ok"),
        (&c, "a", "returns", "denied loop"),
    ] {
        assert_eq!(verdict(&hand(from, to, capability).await), expected, "{to} {capability}");
    }
    reply(&b, &take(&b).await, json!({ "approved": true })).await;
    assert_eq!(verdict(&hand(&c, "a", "returns").await), "ok", "`a` waits for nobody now");
}

#[tokio::test]
async fn a_hand_off_is_redelivered_until_it_is_acknowledged_and_then_goes_to_a_person() {
    let mut app = team(shop()).start().await;
    let sent = ask_finance(&app).await;
    take(&app.agent("b")).await;
    app.restart().await;
    let b = app.agent("b");
    assert!(collab(&b, "take", json!({})).await["handoff"].is_null());
    app.jump("30s").await;
    assert_eq!(take(&b).await["deliveries"], 2);

    collab(&b, "ack", json!({ "handoff_id": sent["id"], "ttl": "10m" })).await;
    app.jump("9m").await;
    assert!(collab(&b, "take", json!({})).await["handoff"].is_null());
    app.jump("1m").await;
    assert_eq!(take(&b).await["deliveries"], 3);
    app.jump("30s").await;
    assert_eq!(outcome(&app, &sent).await["handoff"]["trouble"], "no_reply");
    assert_eq!(verdict(&reply(&b, &sent, json!({ "approved": true })).await), "denied with_person");
}

#[tokio::test]
async fn one_that_nobody_takes_becomes_a_ticket_whose_reply_goes_to_the_agent_and_not_the_customer() {
    let app = team(shop()).start().await;
    let sent = ask_finance(&app).await;
    app.jump("4m 59s").await;
    assert_eq!(outcome(&app, &sent).await["handoff"]["state"], "waiting");
    app.jump("1s").await;
    let ticket = open_ticket(&app).await;
    assert_eq!(ticket["reason"], "stalled_handoff");
    assert_says(&ticket["context"]["user_query"], "order_id: A1");
    app.agent("a").escalate(ticket["context"]["user_query"].as_str().unwrap()).await;
    let alike = app.staff("super").get(&format!("/v1/tickets/{}/alike", ticket["id"].as_str().unwrap())).await.ok();
    assert_eq!(alike["items"], json!([]), "its reply is for this task alone");
    let said = json!({ "type": "message", "text": "Hello?", "session_id": "chat" });
    assert_eq!(app.agent("a").reach(said).await["status"], "ok", "the conversation is still the agent's");

    decide(&app, &ticket, "resolve", json!({ "reply": "No: suspected fraud." })).await;
    let done = outcome(&app, &sent).await["handoff"].take();
    assert_eq!([&done["state"], &done["answer"], &done["answered_by"]], ["done", "No: suspected fraud.", "super"]);
    assert!(done["result"].is_null());
    assert_eq!(app.agent("a").get("/v1/outcomes").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn declining_or_three_wrong_replies_call_a_person_at_once() {
    let app = team(shop()).start().await;
    let (b, sent) = (app.agent("b"), ask_finance(&app).await);
    collab(&b, "decline", json!({ "handoff_id": sent["id"], "why": "The ledger is closed" })).await;
    let ticket = open_ticket(&app).await;
    assert_eq!(ticket["context"]["agent_reason"], "b declined this task: The ledger is closed");
    decide(&app, &ticket, "resolve", json!({ "reply": "{\"approved\": false}" })).await;
    assert_eq!(outcome(&app, &sent).await["handoff"]["result"], json!({ "approved": false }));

    let again = ask_finance(&app).await;
    for expected in ["revise wrong_shape", "revise wrong_shape", "denied with_person"] {
        assert_eq!(verdict(&reply(&b, &again, json!("maybe")).await), expected);
    }
}

#[tokio::test]
async fn a_retry_finds_the_open_hand_off_behind_an_ended_one_with_a_later_id() {
    let app = team(shop()).start().await;
    let (b, ended) = (app.agent("b"), ask_finance(&app).await);
    reply(&b, &take(&b).await, json!({ "approved": true })).await;
    postdate(&app, "handoffs").await;
    let open = ask_finance(&app).await;
    assert_ne!(open["id"], ended["id"]);
    assert_eq!(ask_finance(&app).await["id"], open["id"]);
}

#[tokio::test]
async fn no_other_agent_or_customer_sees_it_and_erasure_removes_it() {
    let app = team(shop().scoped()).staff(&["super", "admin"]).start().await;
    let (sent, stranger) = (ask_finance(&app).await, json!({ "customer_id": "c2" }));
    assert!(collab(&app.agent("b"), "take", json!({ "context": stranger })).await["handoff"].is_null());
    for (agent, op, fields) in [
        ("a", "wait", json!({ "handoff_id": sent["id"], "context": stranger })),
        ("b", "ack", json!({ "handoff_id": sent["id"], "context": stranger })),
        ("c", "ack", json!({ "handoff_id": sent["id"] })),
    ] {
        app.agent(agent).post("/v1/reach", request(op, fields)).await.refused(404);
    }
    assert_eq!(take(&app.agent("b")).await["context"], json!({ "customer_id": "c1", "user_id": "u1" }));

    assert_eq!(app.engine().erase_customer("admin".into(), "u1".into()).await.unwrap().handoffs_and_runs, 1);
    assert_eq!(app.staff("super").get("/v1/handoffs").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn the_taker_s_session_reads_the_board_with_the_request_and_the_reply() {
    let app = team(shop()).start().await;
    let (b, sent) = (app.agent("b"), ask_finance(&app).await);
    collab(&b, "take", json!({ "session_id": "desk" })).await;
    reply(&b, &sent, json!({ "approved": true })).await;
    let board = b.reach(json!({ "type": "memory", "op": "recall", "session_id": "desk" })).await;
    ["case-1", "order_id: A1", "approved"].iter().for_each(|words| assert_says(&board, words));
}
