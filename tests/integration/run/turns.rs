use axum::response::IntoResponse;
use reach_engine::store::sql;
use serde_json::{Value, json};

use super::{answers, calls, completion, run, scripted, shop, with_model};
use crate::app::{TestApp, eventually};
use crate::tools::service::{Service, answer, closed_port};
use crate::tools::shop::{assert_says, ticket_of};

fn looks_up(order: &str) -> Value {
    calls("shop__get", json!({ "order_id": order }))
}

async fn open(script: Vec<Value>) -> (TestApp, Service, Service) {
    let (orders, model) = (Service::counting().await, scripted(script).await);
    (with_model(shop(&orders), &model.url).start().await, orders, model)
}

async fn ticket(app: &TestApp, reply: &Value) -> Value {
    assert_eq!(reply["status"], "pending", "{reply}");
    app.staff("front1").ticket(&ticket_of(reply)).await
}

#[tokio::test]
async fn a_question_and_its_answer_lead_to_a_call_and_a_revised_reply() {
    let asks = calls("ask_customer", json!({ "question": "Which order?" }));
    let (app, orders, model) =
        open(vec![asks, looks_up("7"), answers("Soon?", 0.2), answers("It shipped.", 0.9)]).await;
    let asked = run(&app, "Where is my order?").await;
    assert_eq!((&asked["status"], &asked["question"]), (&json!("needs_input"), &json!("Which order?")));
    let reply = run(&app, "7").await;
    assert_eq!((&reply["status"], &reply["answer"]), (&json!("ok"), &json!("It shipped.")));
    assert_eq!(orders.paths(), ["/orders/7"]);
    let told = model.bodies()[1]["messages"].as_array().unwrap()[1..].to_vec();
    let told: Vec<_> = told.iter().map(|message| message["content"].as_str().unwrap()).collect();
    assert_eq!(told, ["Where is my order?", "Which order?", "7"]);
    let trace = app.staff("dev").get(&format!("/v1/traces/{}", reply["trace_id"].as_str().unwrap())).await.ok();
    assert_eq!(trace["spans"].as_array().unwrap().iter().filter(|span| span["kind"] == "model").count(), 3);
}

#[tokio::test]
async fn a_stream_shows_each_step_and_no_draft_that_the_gate_held_back() {
    let (app, ..) = open(vec![looks_up("7"), answers("A wild guess", 0.1)]).await;
    let body = json!({ "session_id": "s", "user_query": "order 7", "stream": true });
    let stream = app.agent("a").post("/v1/run", body).await.ok();
    let events: Vec<_> = stream.as_str().unwrap().lines().filter_map(|line| line.strip_prefix("event: ")).collect();
    assert_eq!(events, ["step", "step", "step", "step", "done"]);
    assert_says(&stream, "ticket_id");
    assert!(!stream.to_string().contains("wild guess"));
}

#[tokio::test]
async fn a_run_pauses_for_approval_and_goes_on_after_a_restart() {
    let refunds = calls("shop__refund", json!({ "order_id": "7", "amount": "299元" }));
    let (mut app, orders, model) =
        open(vec![looks_up("7"), refunds, looks_up("7"), answers("Refunded ¥100.", 0.9)]).await;
    let paused = run(&app, "Refund order 7").await;
    assert_eq!((&paused["status"], &paused["paused"]), (&json!("pending"), &json!(true)));
    assert_eq!(ticket_of(&run(&app, "Refund order 7").await), ticket_of(&paused));
    app.restart().await;
    let edit = json!({ "args": { "order_id": "7", "amount": 10000 } });
    app.staff("front1").decide(&ticket_of(&paused), "approve", edit).await;
    app.agent("a").get(&format!("/v1/tickets/{}?wait=30", ticket_of(&paused))).await.ok();

    assert_eq!(run(&app, "Refund order 7").await["answer"], "Refunded ¥100.");
    assert_eq!(orders.paths(), ["/orders/7", "/orders/7/refunds", "/orders/7"]);
    assert_eq!(model.count(), 4);
    assert_says(model.bodies()[2]["messages"].as_array().unwrap().last().unwrap(), "10000");
}

#[tokio::test]
async fn a_run_that_a_stop_cut_short_resumes_at_that_step() {
    let (mut app, orders, model) = open(vec![looks_up("7"), answers("It shipped.", 0.9)]).await;
    let (agent, body) = (app.agent("a"), json!({ "session_id": "s", "user_query": "order 7" }));
    orders.hold();
    let cut_short = tokio::spawn(agent.request(reqwest::Method::POST, "/v1/run").json(&body).send());
    orders.has_seen(1).await;
    model.hold();
    orders.release();
    model.has_seen(2).await;
    assert!(agent.post("/v1/run", body).await.refused(409).contains("has not ended"));
    cut_short.abort();
    app.restart().await;
    model.release();
    assert_eq!(run(&app, "order 7").await["answer"], "It shipped.");
    assert_eq!((orders.count(), model.count()), (1, 3));
}

#[tokio::test]
async fn a_session_has_one_run_at_a_time_across_engines() {
    let (app, orders, model) = open(vec![answers("Hello.", 0.9)]).await;
    let other = with_model(shop(&orders), &model.url).beside(&app).start().await;
    let body = json!({ "session_id": "s", "user_query": "Hi" });
    model.hold();
    let meanwhile = async {
        model.has_seen(1).await;
        for _ in 0..2 {
            assert!(other.agent("a").post("/v1/run", body.clone()).await.refused(409).contains("has not ended"));
            let expiry =
                async || sql("SELECT expires_at FROM floors").one::<i64>(&app.engine().base.store).await.unwrap();
            let before = expiry().await;
            app.jump("10s").await;
            eventually(async || (expiry().await > before).then_some(())).await;
        }
        other.agent("a").post("/v1/run", body.clone()).await.refused(409);
        model.release();
    };
    assert_eq!(tokio::join!(run(&app, "Hi"), meanwhile).0["answer"], "Hello.");
    assert_eq!(run(&other, "Hi again").await["answer"], "Hello.");
}

#[tokio::test]
async fn a_model_that_repeats_rambles_or_never_ends_leaves_a_ticket() {
    let endless = (0..20).map(|order| looks_up(&order.to_string())).collect();
    for (script, sent, why) in [
        (vec![looks_up("7")], 1, "kept repeating"),
        (endless, 8, "after 8 steps"),
        (vec![looks_up("7"), json!({ "content": "blah blah" })], 1, "blah blah"),
    ] {
        let (app, orders, _model) = open(script).await;
        let ticket = ticket(&app, &run(&app, "Where is it?").await).await;
        assert_eq!((&ticket["reason"], orders.count()), (&json!("model_failed"), sent));
        assert_eq!(ticket["context"]["tool_calls"].as_array().unwrap().len(), sent);
        assert_says(&ticket["context"], why);
    }
}

#[tokio::test]
async fn a_model_that_is_down_slow_busy_or_cut_off_leaves_a_ticket_and_then_keeps_quiet() {
    let ((_socket, down), slow, orders) = (closed_port(), Service::counting().await, Service::counting().await);
    slow.hold();
    let (busy, garbled) = (Service::answering(429, json!({})).await, Service::start(|_| "<html>").await);
    let cut = json!({ "choices": [{ "message": looks_up("7"), "finish_reason": "length" }] });
    let cut = Service::answering(200, cut).await;
    for url in [&down, &slow.url, &busy.url, &garbled.url, &cut.url] {
        let model = json!({ "model": { "base_url": url, "model_name": "m", "timeout": "300ms" } });
        let app = shop(&orders).staff(&["front1"]).config(model).start().await;
        let first = run(&app, "Where is it?").await;
        let second = run(&app, "Hello?").await;
        assert_eq!((ticket_of(&second), &second["steps"]), (ticket_of(&first), &json!([])));
        let ticket = ticket(&app, &first).await;
        assert_eq!(
            (&ticket["reason"], &ticket["context"]["user_query"]),
            (&json!("model_failed"), &json!("Where is it?"))
        );
        assert_eq!(ticket["context"]["follow_ups"][0]["text"], "Hello?");
    }
    assert_eq!(orders.count(), 0);
}

#[tokio::test]
async fn a_run_needs_a_model() {
    let app = TestApp::builder().staff(&[]).start().await;
    let refusal = app.agent("a").post("/v1/run", json!({ "session_id": "s", "user_query": "Hi" })).await.refused(409);
    assert!(refusal.contains("model.base_url"));
}

#[tokio::test]
async fn a_busy_model_is_asked_again_unless_it_asks_for_a_long_pause() {
    for (pause, status, asked) in [("1", "ok", 2), ("600", "pending", 1)] {
        let model = Service::start(move |seen| match seen.number {
            0 => ([("retry-after", pause)], answer(429, json!({}))).into_response(),
            _ => completion(&answers("Hello.", 0.9)).into_response(),
        })
        .await;
        let app = with_model(shop(&Service::counting().await), &model.url).start().await;
        assert_eq!((&run(&app, "Hi").await["status"], model.count()), (&json!(status), asked));
    }
}

#[tokio::test]
async fn earlier_calls_go_back_to_the_model_signed_reasoned_and_as_json() {
    let signature = json!({ "google": { "thought_signature": "abc" } });
    let call =
        |arguments| json!({ "function": { "name": "shop__get", "arguments": arguments }, "extra_content": signature });
    let tool_calls = [json!("{order_id: '7',}"), json!({ "order_id": "8" }), json!("{\"order_id\": \"9")].map(call);
    let script = vec![json!({ "reasoning_content": "Look.", "tool_calls": tool_calls }), answers("Done.", 0.9)];
    let (orders, model) = (Service::counting().await, scripted(script).await);
    let settings = json!({ "base_url": model.url, "model_name": "m", "parameters": { "max_completion_tokens": 99 } });
    let app = shop(&orders).config(json!({ "model": settings })).start().await;
    assert_eq!(run(&app, "Where are they?").await["answer"], "Done.");
    assert_eq!(orders.paths(), ["/orders/7", "/orders/8"]);

    let second = &model.bodies()[1];
    let (said, calls) = (&second["messages"][2], second["messages"][2]["tool_calls"].as_array().unwrap());
    assert_eq!((&said["reasoning_content"], &calls[0]["extra_content"]), (&json!("Look."), &signature));
    let arguments: Vec<_> = calls.iter().map(|call| &call["function"]["arguments"]).collect();
    assert_eq!(arguments, [r#"{"order_id":"7"}"#, r#"{"order_id":"8"}"#, "{}"]);
    assert_eq!((&second["max_completion_tokens"], said.get("content")), (&json!(99), Some(&Value::Null)));
}

#[tokio::test]
async fn a_doubted_claim_does_not_get_through_as_a_question() {
    let asks = calls("ask_customer", json!({ "question": "You will get ¥299 back. Anything else?" }));
    let (app, _orders, _model) = open(vec![answers("You will get ¥299 back.", 0.2), asks]).await;
    assert_eq!(ticket(&app, &run(&app, "Refund?").await).await["reason"], "low_confidence");
}
