use reach_engine::store::sql;
use serde_json::{Value, json};

use super::{claim, column, hand_over, listed, team};
use crate::app::TestApp;

async fn undelivered(app: &TestApp) -> Value {
    app.staff("super").get("/v1/tickets/counts").await.ok()["undelivered"].take()
}

#[tokio::test]
async fn a_long_poll_on_one_engine_gets_the_reply_given_on_another_and_takes_it() {
    let app = team().await;
    let other = TestApp::builder().beside(&app).start().await;
    let (agent, front) = (other.agent("a"), app.staff("front1"));
    let ticket = agent.escalate("Where is my parcel?").await;
    let path = format!("/v1/tickets/{ticket}?wait=60");
    let (waited, _) = tokio::join!(agent.get(&path), front.decide(&ticket, "resolve", json!({ "reply": "Today." })));
    assert_eq!(waited.ok()["resolution"]["reply"], "Today.");
    app.jump("1h").await;
    assert_eq!(undelivered(&app).await, 0);
}

#[tokio::test]
async fn a_reply_alarms_on_the_wall_until_the_application_acknowledges_it() {
    let app = team().await;
    let agent = app.agent("a");
    let (ticket, mut events) = (agent.escalate("Where is my parcel?").await, agent.events(None).await);
    app.staff("front1").decide(&ticket, "resolve", json!({ "reply": "Today." })).await;
    let outcome = events.next_about("outcome").await["data"].take();
    agent.get(&format!("/v1/tickets/{ticket}?peek=true")).await.ok();
    assert_eq!(undelivered(&app).await, 0);
    app.jump("1m").await;
    assert_eq!(listed(&app.staff("super"), "view=undelivered").await, [ticket]);
    assert_eq!(agent.get("/v1/outcomes").await.ok()["items"], json!([outcome]));

    let ack = format!("/v1/outcomes/{}/ack", outcome["id"].as_str().unwrap());
    app.agent("b").post(&ack, json!({})).await.refused(404);
    assert_eq!(undelivered(&app).await, 1);
    agent.post(&ack, json!({})).await.ok();
    agent.post(&ack, json!({})).await.ok();
    assert_eq!(undelivered(&app).await, 0);
}

#[tokio::test]
async fn a_supervisor_can_vouch_that_the_customer_was_told_another_way() {
    let app = team().await;
    let ticket = app.agent("a").escalate("Where is my parcel?").await;
    app.staff("front1").decide(&ticket, "resolve", json!({ "reply": "Today." })).await;
    app.jump("1m").await;
    let why = json!({ "reason": "Told them by phone." });
    app.staff("front1").act(&ticket, "mark-delivered", why.clone()).await.refused(403);
    app.staff("super").act(&ticket, "mark-delivered", why).await.ok();
    assert_eq!(undelivered(&app).await, 0);
    assert_eq!(app.agent("a").get("/v1/outcomes").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn nothing_that_staff_write_among_themselves_reaches_the_agent() {
    let app = team().await;
    let (agent, front) = (app.agent("a"), app.staff("front1"));
    let ticket = agent.escalate("Where is my parcel?").await;
    claim(&app, "front1", &ticket).await;
    front.act(&ticket, "note", json!({ "text": "internal: a repeat claimant" })).await.ok();
    front.act(&ticket, "extend", json!({ "by": "5m", "reason": "internal: checking" })).await.ok();
    let resolution = json!({ "reply": "Today.", "conclusion": "internal: goodwill", "one_off": true });
    assert!(front.act(&ticket, "resolve", resolution).await.ok().to_string().contains("a repeat claimant"));
    assert!(!agent.ticket(&ticket).await.to_string().contains("internal"));
}

#[tokio::test]
async fn a_reply_comes_after_a_question_asked_on_a_machine_whose_clock_is_ahead() {
    let app = team().await;
    let (agent, front) = (app.agent("a"), app.staff("front1"));
    let ticket = hand_over(&agent, json!({ "session_id": "chat" })).await;
    front.decide(&ticket, "ask", json!({ "text": "Which order?" })).await;
    let mut tx = app.engine().base.store.begin().await.unwrap();
    let from_the_future = sql("UPDATE ticket_outcomes SET id = 'o_0fffffffffff70008000000000000000'");
    assert_eq!(from_the_future.run(&mut tx).await.unwrap(), 1);
    tx.commit().await.unwrap();
    front.act(&ticket, "resolve", json!({ "reply": "Today." })).await.ok();
    let outcomes = agent.get("/v1/outcomes").await.ok();
    assert_eq!(column(&outcomes["items"], "text"), ["Which order?", "Today."]);
}
