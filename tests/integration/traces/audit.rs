use super::*;
use crate::app::eventually;

#[tokio::test]
async fn a_write_is_found_by_its_business_result_with_who_asked_and_why() {
    let (app, _service) = shop(json!({})).await;
    let asker = json!({ "session_id": "s1", "context": { "user_id": "u1" }, "reason": "It arrived broken." });
    let trace = traced(&app, with(pay_back("credit", "A1"), asker)).await;
    let line = &audit(&app, "text=rf-88").await[0];
    let told =
        ["action", "agent", "role", "user_id", "session_id", "reason", "write", "trace_id"].map(|key| &line[key]);
    assert_eq!(json!(told), json!(["orders.credit", "a", "support", "u1", "s1", "It arrived broken.", true, trace]));
    assert_eq!(line["detail"]["args"]["amount"], 29_900);
    assert_eq!(line["detail"]["result"]["refund_no"], "RF-88");
    app.staff("dev").get("/v1/audit").await.refused(403);
}

#[tokio::test]
async fn requests_refusals_sign_ins_and_staff_actions_page_as_one_log() {
    let (app, _service) = shop(json!({})).await;
    let (stranger, front) = (app.with_credential(None), app.staff("front1"));
    app.jump("1s").await;
    traced(&app, pay_back("wipe", "A1")).await;
    app.jump("1s").await;
    stranger.post("/v1/login", json!({ "username": "dev", "password": "not the password" })).await.refused(401);
    app.jump("1s").await;
    let ticket = app.agent("a").escalate("Where is it?").await;
    app.jump("1s").await;
    front.act(&ticket, "claim", json!({})).await.ok();
    send(&app, [saying(span(1, 1, 0), &[("agent_reach.kind", "tool")])]).await;
    let lines = every_page(&app.staff("admin"), "/v1/audit?limit=1&since=2025-03-05T02:00:01Z").await;
    assert_eq!(column(&lines, "action"), json!(["ticket.claim", "human", "staff.sign_in", "orders.wipe"]));
    assert_eq!(column(&lines, "status"), json!(["ok", "pending", "denied", "denied"]));
    assert_eq!(column(&audit(&app, "staff=front1&action=ticket.*").await, "subject"), json!([ticket]));
}

#[tokio::test]
async fn an_export_keeps_a_formula_as_text_and_is_itself_audited() {
    let (app, _service) = shop(json!({})).await;
    traced(&app, with(look_up("A1"), json!({ "reason": "=1+1" }))).await;
    let admin = app.staff("admin");
    let csv = admin.get("/v1/audit/export/csv?agent=a").await.ok();
    assert!(text(&csv).contains("'=1+1") && text(&csv).lines().count() == 2, "{csv}");
    assert_eq!(admin.get("/v1/audit/export/jsonl?agent=a").await.ok()["reason"], "=1+1");
    assert_eq!(column(&audit(&app, "action=audit.export").await, "staff"), json!(["admin", "admin"]));
}

#[tokio::test]
async fn the_mirror_has_every_line_and_can_be_rotated() {
    let (app, _service) = shop(json!({ "audit_log": "logs/audit.jsonl" })).await;
    let path = app.path("logs/audit.jsonl");
    let mirrored = || -> Value {
        let file = std::fs::read_to_string(&path).unwrap_or_default();
        file.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).collect()
    };
    traced(&app, look_up("A1")).await;
    let stored = audit(&app, "").await;
    eventually(async || (count(&mirrored()) == count(&stored)).then_some(())).await;
    std::fs::rename(&path, app.path("logs/audit.1")).unwrap();
    traced(&app, pay_back("credit", "A1")).await;
    eventually(async || (column(&mirrored(), "action") == json!(["orders.credit"])).then_some(())).await;
}

#[tokio::test]
async fn stopping_loses_no_line() {
    let (mut app, _service) = shop(json!({})).await;
    let agent = app.agent("a");
    futures::future::join_all((0..60).map(|order| agent.reach(look_up(&order.to_string())))).await;
    app.restart().await;
    assert_eq!(count(&audit(&app, "agent=a&limit=100").await), 60);
}

#[tokio::test]
async fn a_developer_lists_traces_masked_and_reading_one_is_recorded_once() {
    let (app, _service) = shop(json!({})).await;
    let trace = traced(&app, json!({ "type": "human", "user_query": "Ring 13812345678" })).await;
    assert_eq!(app.staff("dev").get("/v1/traces").await.ok()["items"][0]["headline"], "Ring ****");
    assert_eq!(audit(&app, "action=trace.read").await, json!([]));
    for _ in 0..2 {
        detail(&app, &trace, 0).await;
    }
    assert_eq!(column(&audit(&app, "action=trace.read&staff=dev").await, "subject"), json!([trace]));
}
