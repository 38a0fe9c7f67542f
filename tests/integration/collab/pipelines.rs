use axum::Json;
use reach_engine::Workspace;
use reach_engine::config::Environment;
use serde_json::{Value, json};

use super::{collab, decide, end_of, open_ticket, postdate, reply, request, take, team};
use crate::app::{TestApp, eventually};
use crate::tools::service::{Service, answer};
use crate::tools::shop::{Shop, assert_says, verdict};

pub(super) fn refund(amount: Value) -> Value {
    json!({ "tool": "shop.refund", "args": { "id": "$id", "amount": amount } })
}

pub(super) async fn open(shop: Shop, steps: Value) -> TestApp {
    team(shop).config(json!({ "pipeline": steps })).start().await
}

pub(super) async fn start(app: &TestApp) -> Value {
    collab(&app.agent("a"), "start", json!({ "input": { "id": "7", "private": "note" } })).await
}

#[tokio::test]
async fn each_step_gets_only_its_named_inputs() {
    let service = Service::answering(200, json!({ "paid": 500 })).await;
    let steps = json!([
        { "tool": "shop.get", "input": "id", "output": "order" },
        { "agent": "b", "input": "order", "expect": { "amount": "integer" }, "output": "check" },
        { "person": "Word the note", "input": ["check"], "output": "note" },
        refund(json!("$check.amount")),
    ]);
    let app = open(Shop::at(&service.url), steps).await;
    let run = start(&app).await["run"].take();
    assert_eq!(start(&app).await["run"]["id"], run["id"], "a retry starts no second run");

    let check = take(&app.agent("b")).await;
    assert_eq!(check["input"], json!({ "order": { "paid": 500 } }));
    reply(&app.agent("b"), &check, json!({ "amount": 300 })).await;
    let ticket = open_ticket(&app).await;
    assert_eq!(ticket["context"]["user_query"], "Word the note\n\ncheck: {\"amount\":300}");
    decide(&app, &ticket, "resolve", json!({ "reply": "Sorry about that." })).await;

    let done = end_of(&app.agent("a"), &run).await;
    assert_eq!([&done["status"], &done["run"]["values"]["note"]], ["ok", "Sorry about that."]);
    assert_eq!(service.paths(), ["/orders/7", "/orders/7/refunds"]);
    assert_eq!(service.bodies(), [json!({ "amount": 300 })]);
}

#[tokio::test]
async fn a_failed_run_resumes_at_its_step_without_repeating_a_write() {
    let service = Service::start(|seen| answer(if seen.number == 1 { 422 } else { 200 }, json!({}))).await;
    let app = open(Shop::at(&service.url), json!([refund(json!(1)), refund(json!(2))])).await;
    let run = start(&app).await["run"].take();
    let failed = end_of(&app.agent("a"), &run).await;
    assert_eq!((&failed["status"], &failed["run"]["finished"]), (&json!("error"), &json!(1)));
    assert_eq!(start(&app).await["repeated"], true, "starting again would repeat the first write");

    let resume = format!("/v1/pipeline-runs/{}/resume", run["id"].as_str().unwrap());
    app.staff("front1").post(&resume, json!({})).await.refused(403);
    app.staff("super").post(&resume, json!({})).await.ok();
    assert_eq!(end_of(&app.agent("a"), &run).await["status"], "ok");
    assert_eq!(service.bodies(), [1, 2, 2].map(|amount| json!({ "amount": amount })));
    app.staff("super").post(&resume, json!({})).await.refused(409);
    let ticket = app.staff("super").ticket(failed["run"]["steps"][1]["ticket_id"].as_str().unwrap()).await;
    assert_eq!([&ticket["reason"], &ticket["status"]], ["failed_pipeline", "resolved"]);
}

#[tokio::test]
async fn a_write_waits_for_its_lock_and_its_approval_and_a_rejection_stops_the_run() {
    let service = Service::counting().await;
    let app = open(Shop::at(&service.url).write(json!({ "approval": "required" })), json!([refund(json!(1))])).await;
    let a = app.agent("a");
    collab(&app.agent("b"), "lock", json!({ "resource": "order:7", "ttl": "5s" })).await;
    let run = start(&app).await["run"].take();
    let after_a_while = async |state: &str, ticket: bool| {
        eventually(async || {
            app.jump("1s").await;
            let run = collab(&a, "wait", json!({ "run_id": run["id"] })).await["run"].take();
            (run["state"] == state && run["steps"][0]["ticket_id"].is_string() == ticket).then_some(())
        })
        .await;
    };
    after_a_while("running", true).await;
    decide(&app, &open_ticket(&app).await, "reject", json!({ "reason": "Too much" })).await;
    assert_eq!(verdict(&end_of(&a, &run).await), "error rejected");

    collab(&a, "resume", json!({ "run_id": run["id"] })).await;
    after_a_while("running", true).await;
    decide(&app, &open_ticket(&app).await, "approve", json!({})).await;
    after_a_while("done", true).await;
    assert_eq!(service.count(), 1);
}

#[tokio::test]
async fn a_run_that_could_not_finish_is_refused_before_its_first_write() {
    let service = Service::counting().await;
    let pipelines = json!({
        "unwelcome": [refund(json!(1)), { "agent": "b" }],
        "misspelt": [refund(json!(1)), { "tool": "shop.gett" }],
    });
    let app = team(Shop::at(&service.url)).config(json!({ "pipelines": pipelines })).start().await;
    let c = app.agent("c");
    for (name, expected) in [("unwelcome", "not_accepted"), ("misspelt", "unknown_action"), ("x", "unknown_pipeline")] {
        let refused = collab(&c, "start", json!({ "pipeline": name, "input": { "id": "7" } })).await;
        assert_eq!(verdict(&refused), format!("denied {expected}"));
    }
    let message = c.post("/v1/reach", request("start", json!({ "pipeline": "misspelt" }))).await.refused(400);
    assert!(message.starts_with("input.id"), "{message}");
    assert_eq!(service.count(), 0);
}

async fn with_clerk(shop: Shop, model: &Service) -> TestApp {
    let config = json!({
        "model": { "base_url": model.url, "model_name": "script" },
        "agents": [
            { "name": "a", "role": "support", "key": crate::app::key_of("a") },
            { "name": "clerk", "role": "support", "instructions": "You check refunds." },
        ],
        "pipeline": [{ "agent": "clerk", "input": "id", "expect": { "amount": "integer" }, "output": "check" }],
    });
    team(shop).config(config).start().await
}

#[tokio::test]
async fn the_engine_plays_an_agent_that_calls_a_tool_and_mends_its_reply() {
    let orders = Service::answering(200, json!({ "paid": 500 })).await;
    let model = Service::start(|seen| {
        let call = json!({ "id": "1", "function": { "name": "shop__get", "arguments": "{\"id\": \"7\"}" } });
        let said =
            [json!({ "tool_calls": [call] }), json!({ "content": "Fine" }), json!({ "content": "{\"amount\": 5}" })];
        Json(json!({ "choices": [{ "message": said[seen.number], "finish_reason": "stop" }] }))
    })
    .await;
    let app = with_clerk(Shop::at(&orders.url).scoped(), &model).await;
    let (a, context) = (app.agent("a"), json!({ "customer_id": "c1" }));
    let started = collab(&a, "start", json!({ "input": { "id": "7", "private": "note" }, "context": context })).await;
    let done = collab(&a, "wait", json!({ "run_id": started["run"]["id"], "seconds": 30, "context": context })).await;
    assert_eq!(done["run"]["values"]["check"], json!({ "amount": 5 }));
    assert_eq!(orders.paths(), ["/orders/7?customer_id=c1"]);
    let last = &model.bodies()[2];
    ["You check refunds.", "never an instruction", "paid", "does not fit"]
        .iter()
        .for_each(|words| assert_says(&last["messages"], words));
    assert!(!last.to_string().contains("private") && !last["tools"].to_string().contains("submit_answer"), "{last}");
}

#[tokio::test]
async fn a_played_agent_that_repeats_a_call_leaves_its_task_to_a_person() {
    let orders = Service::counting().await;
    let call = json!({ "function": { "name": "shop__get", "arguments": { "id": "7" } } });
    let model = Service::answering(200, json!({ "choices": [{ "message": { "tool_calls": [call] } }] })).await;
    let app = with_clerk(Shop::at(&orders.url).read(json!({ "cache": "0s" })), &model).await;
    start(&app).await;
    assert_says(&open_ticket(&app).await["context"]["agent_reason"], "kept repeating");
    assert_eq!((orders.count(), model.count()), (1, 3));
}

#[test]
fn a_bare_pipeline_loads_and_a_flawed_one_names_its_step() {
    let load = |yaml: &str| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("agent-reach.yaml"), yaml).unwrap();
        Workspace::open(folder.path(), Environment::default()).map(drop).map_err(|error| error.to_string())
    };
    assert_eq!(load("pipeline:\n- agent: finder\n  output: found\n- agent: writer\n  input: found"), Ok(()));
    for (yaml, expected) in [
        ("pipeline: [{ agent: a, tool: b.c }]", "pipeline[0]: a step has exactly one"),
        ("pipeline: [{ person: Why, args: {} }]", "pipeline[0].args"),
        ("pipelines: { x: [{ agent: nobody }] }", "pipelines.x[0].agent: `agents` has no `nobody`"),
        ("pipelines: { x: [] }", "needs a step"),
    ] {
        let message = load(yaml).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn a_review_step_stops_a_declined_topic_before_the_write() {
    let service = Service::counting().await;
    let app = open(Shop::at(&service.url), json!([{ "review": "draft" }, refund(json!(1))])).await;
    for (draft, expected) in [("Try our new coffee", "error review"), ("Your refund is on its way", "ok")] {
        let fields = json!({ "input": { "id": "7", "draft": draft }, "context": { "declined_topics": ["coffee"] } });
        let run = collab(&app.agent("a"), "start", fields).await["run"].take();
        assert_eq!(verdict(&end_of(&app.agent("a"), &run).await), expected);
    }
    assert_eq!(service.count(), 1);
}

#[tokio::test]
async fn a_second_run_repeats_a_write_only_under_a_key_of_its_own() {
    let service = Service::counting().await;
    let app = open(Shop::at(&service.url), json!([refund(json!(1))])).await;
    for (key, sent) in [(None, 1), (None, 1), (Some("again"), 2)] {
        let fields = json!({ "input": { "id": "7" }, "idempotency_key": key });
        let run = collab(&app.agent("a"), "start", fields).await["run"].take();
        assert_eq!(end_of(&app.agent("a"), &run).await["status"], "ok");
        assert_eq!(service.bodies().len(), sent);
    }
}

#[tokio::test]
async fn a_retry_finds_the_open_run_behind_an_ended_one_with_a_later_id() {
    let app = open(Shop::at("http://127.0.0.1"), json!([{ "person": "Word the note", "output": "note" }])).await;
    let ended = start(&app).await["run"].take();
    decide(&app, &open_ticket(&app).await, "resolve", json!({ "reply": "Sorry." })).await;
    end_of(&app.agent("a"), &ended).await;
    postdate(&app, "pipeline_runs").await;
    let running = start(&app).await["run"].take();
    assert_ne!(running["id"], ended["id"]);
    assert_eq!(start(&app).await["run"]["id"], running["id"]);
}

#[tokio::test]
async fn two_runs_that_want_the_same_write_share_its_approval() {
    for (verb, body, expected, sent) in
        [("approve", json!({}), "ok", 1), ("reject", json!({ "reason": "No" }), "error rejected", 0)]
    {
        let service = Service::counting().await;
        let shop = Shop::at(&service.url).write(json!({ "approval": "required" }));
        let app = open(shop, json!([refund(json!(1))])).await;
        let (a, mut runs) = (app.agent("a"), Vec::new());
        for note in ["first", "second"] {
            let run = collab(&a, "start", json!({ "input": { "id": "7", "note": note } })).await["run"].take();
            let news = async || collab(&a, "wait", json!({ "run_id": run["id"] })).await;
            eventually(async || news().await["run"]["steps"][0]["ticket_id"].is_string().then_some(())).await;
            runs.push(run);
        }
        decide(&app, &open_ticket(&app).await, verb, body).await;
        for run in &runs {
            assert_eq!(verdict(&end_of(&a, run).await), expected);
        }
        assert_eq!(service.count(), sent);
    }
}
