//! A write runs at most once, and a person settles one whose outcome is unknown.

use futures::future::join_all;
use reach_core::{Period, Timestamp};
use serde_json::json;

use super::service::{Service, answer, closed_port, hang_up};
use super::shop::{Shop, assert_says, call, customer, get, refund, refund_with, ticket_of, verdict};

#[tokio::test]
async fn a_write_whose_connection_drops_is_sent_once_and_stays_unknown() {
    let service = Service::start(|_| hang_up()).await;
    let app = Shop::at(&service.url).write(json!({ "retries": 3 })).open().await;
    let first = refund(&app, 5).await;
    assert_eq!(verdict(&first), "unknown connection_lost");
    app.jump("48h").await;
    assert_eq!(ticket_of(&refund(&app, 5).await), ticket_of(&first));
    assert_eq!(service.count(), 1);
}

#[tokio::test]
async fn a_person_s_finding_decides_whether_an_unknown_write_may_run_again() {
    for (happened, sends) in [(true, 1), (false, 2)] {
        let service = Service::start(|seen| answer(if seen.number == 0 { 502 } else { 200 }, json!({}))).await;
        let app = Shop::at(&service.url).open().await;
        let (ticket, person) = (ticket_of(&refund(&app, 5).await), app.staff("front1"));
        person.act(&ticket, "claim", json!({})).await.ok();
        person.act(&ticket, "approve", json!({})).await.refused(409);
        person.act(&ticket, "settle", json!({ "happened": happened })).await.ok();
        person.act(&ticket, "settle", json!({ "happened": !happened })).await.refused(409);
        assert_eq!((verdict(&refund(&app, 5).await).as_str(), service.count()), ("ok", sends));
    }
}

#[tokio::test]
async fn a_write_that_times_out_is_unknown_and_one_that_never_left_is_an_error() {
    let (service, (_port, closed)) = (Service::counting().await, closed_port());
    service.hold();
    let slow = Shop::at(&service.url).write(json!({ "timeout": "300ms" })).open().await;
    assert_eq!(verdict(&refund(&slow, 5).await), "unknown timeout");
    let reply = refund(&Shop::at(&closed).open().await, 5).await;
    assert_eq!((verdict(&reply).as_str(), reply.get("ticket_id")), ("error unreachable", None));
}

#[tokio::test]
async fn twenty_identical_writes_on_two_engines_run_once() {
    let service = Service::counting().await;
    let one = Shop::at(&service.url).open().await;
    let other = Shop::at(&service.url).builder().beside(&one).start().await;
    let replies = join_all([&one, &other].repeat(10).into_iter().map(|app| refund(app, 5))).await;
    assert!(replies.iter().all(|reply| reply["result"] == json!({ "number": 0 })), "{replies:?}");
    assert_eq!(replies.iter().filter(|reply| reply["repeated"] == true).count(), 19);
    assert_eq!(service.count(), 1);
}

#[tokio::test]
async fn a_write_without_a_key_is_a_repeat_for_a_day_across_sessions_and_restarts() {
    let service = Service::counting().await;
    let mut app = Shop::at(&service.url).open().await;
    refund_with(&app, 5, json!({ "session_id": "morning" })).await;
    app.restart().await;
    app.jump("23h 59m").await;
    assert_eq!(refund_with(&app, 5, json!({ "session_id": "next morning" })).await["repeated"], true);
    app.jump("1m").await;
    assert_eq!(refund(&app, 5).await["result"]["number"], 1);
}

#[tokio::test]
async fn a_key_stands_for_one_call_within_its_scope() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).scoped().open().await;
    let keyed = async |amount, key, who| {
        let mut more = customer(who);
        more["idempotency_key"] = json!(key);
        refund_with(&app, amount, more).await
    };
    keyed(5, "k1", "mei").await;
    app.jump("30d").await;
    assert_eq!(keyed(5, "k1", "mei").await["repeated"], true);
    assert_eq!(verdict(&keyed(6, "k1", "mei").await), "denied key_reused");
    assert_eq!(keyed(5, "k2", "mei").await["result"]["number"], 1);
    assert_eq!(keyed(5, "k1", "omar").await["result"]["number"], 2);
}

#[tokio::test]
async fn a_person_decides_whether_going_back_to_earlier_arguments_is_a_retry() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).open().await;
    refund(&app, 5).await;
    refund(&app, 6).await;
    let back = refund(&app, 5).await;
    assert_eq!((verdict(&back).as_str(), service.count()), ("pending", 2));
    app.staff("front1").decide(&ticket_of(&back), "approve", json!({})).await;
    assert_eq!((verdict(&refund(&app, 5).await).as_str(), service.count()), ("ok", 3));
}

#[tokio::test]
async fn a_person_decides_whether_a_write_is_a_retry_once_its_opposite_has_run() {
    let service = Service::counting().await;
    let write = |name| json!({ "name": name, "method": "POST", "path": "/cards/${id}" });
    let names = ["freeze_card", "unfreeze_card", "notify"];
    let shop = Shop::at(&service.url).connector(json!({ "actions": names.map(write) }));
    let app = shop.role(json!({ "actions": names.map(|name| format!("shop.{name}")) })).open().await;
    for (action, status, sent) in [
        ("freeze_card", "ok", 1),
        ("notify", "ok", 2),
        ("freeze_card", "ok", 2),
        ("unfreeze_card", "ok", 3),
        ("unfreeze_card", "ok", 3),
        ("freeze_card", "pending", 3),
    ] {
        app.jump("1s").await;
        let reply = call(&app, action, json!({ "id": "7" }), json!({})).await;
        assert_eq!((verdict(&reply).as_str(), service.count()), (status, sent), "{action}");
    }
}

#[tokio::test]
async fn an_idempotent_write_or_one_that_the_service_refused_runs_again() {
    for (status, action) in [(200, json!({ "idempotent": true })), (409, json!({}))] {
        let service = Service::answering(status, json!({})).await;
        let app = Shop::at(&service.url).write(action).open().await;
        refund(&app, 5).await;
        refund(&app, 5).await;
        assert_eq!(service.count(), 2);
    }
}

#[tokio::test]
async fn a_write_is_recorded_even_if_its_agent_hangs_up() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).open().await;
    service.hold();
    tokio::select! {
        reply = refund(&app, 5) => panic!("it was held, yet gave {reply}"),
        () = service.has_seen(1) => service.release(),
    }
    assert_eq!((verdict(&refund(&app, 5).await).as_str(), service.count()), ("ok", 1));
}

#[tokio::test]
async fn a_write_cut_off_by_a_crash_is_unknown_and_asks_a_person() {
    let service = Service::counting().await;
    let mut app = Shop::at(&service.url).builder().at(&chrono::Utc::now().to_rfc3339()).start().await;
    app.stop().await;
    service.hold();
    let process = app.spawn().await;
    let agent = process.agent("a");
    let request = json!({ "type": "tool", "action": "shop.refund", "args": { "id": "1", "amount": 5 } });
    tokio::select! {
        reply = agent.reach(request) => panic!("it was held, yet gave {reply}"),
        () = service.has_seen(1) => process.kill().await,
    }

    app.start().await;
    app.jump_to(Timestamp::from(chrono::Utc::now()) + Period::seconds(30)).await;
    let reply = refund(&app, 5).await;
    assert_eq!((verdict(&reply).as_str(), service.count()), ("unknown interrupted", 1));
    app.hire("admin").await;
    let log = app.staff("admin").get("/v1/audit?action=shop.refund&status=unknown").await.ok();
    assert_eq!(log["items"].as_array().unwrap().len(), 2, "one line for the write, and one for its repeat");
    assert_eq!(app.staff("front1").ticket(&ticket_of(&reply)).await["reason"], "unknown_write");
}

#[tokio::test]
async fn a_refusal_under_http_200_is_never_recorded_as_done() {
    let service = Service::answering(200, json!({ "code": 40001, "msg": "余额不足" })).await;
    let untold = Shop::at(&service.url).open().await;
    assert_eq!(verdict(&refund(&untold, 1).await), "unknown unclear_answer");

    let success = |code| json!({ "success": { "field": "code", "equals": code } });
    let told = Shop::at(&service.url).transport(success(0)).open().await;
    assert_says(&refund(&told, 1).await["error"], "余额不足");
    assert_eq!((verdict(&refund(&told, 1).await).as_str(), service.count()), ("error refused", 3));
    assert_eq!(verdict(&get(&told, 1).await), "error refused");
    assert_eq!(verdict(&refund(&Shop::at(&service.url).transport(success(40001)).open().await, 1).await), "ok");
}

#[tokio::test]
async fn an_error_quotes_nothing_of_another_customer() {
    for (status, expected) in [(409, "error http_409"), (200, "error refused")] {
        let service =
            Service::answering(status, json!({ "success": false, "customer_id": "c9", "city": "Oslo" })).await;
        let app = Shop::at(&service.url).scoped().open().await;
        assert_says(&refund_with(&app, 1, customer("c9")).await["error"], "Oslo");
        let reply = refund_with(&app, 1, customer("c7")).await;
        assert_eq!((verdict(&reply).as_str(), reply.to_string().contains("Oslo")), (expected, false));
    }
}

#[tokio::test]
async fn a_write_whose_answer_lacks_the_success_field_goes_to_a_person() {
    let service = Service::answering(200, json!({ "error": "sign in first" })).await;
    let app = Shop::at(&service.url).transport(json!({ "success": { "field": "code", "equals": 0 } })).open().await;
    assert_eq!(verdict(&refund(&app, 1).await), "unknown unclear_answer");
    assert_eq!(get(&app, 1).await["result"]["error"], "sign in first");
}

#[tokio::test]
async fn a_repeat_says_how_old_its_result_is_and_any_new_key_runs_again() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).builder().at("2025-03-05T01:14:00Z").start().await;
    refund(&app, 1).await;
    app.jump("3h").await;
    assert_says(&refund(&app, 1).await["note"], "from 2025-03-05 09:14");
    refund_with(&app, 1, json!({ "idempotency_key": "implied 2" })).await;
    assert_eq!(service.count(), 2);
}

#[tokio::test]
async fn a_retry_is_queued_once_although_its_relative_time_has_moved() {
    let service = Service::counting().await;
    let mut app = Shop::at(&service.url).write_params(json!({ "at": { "type": "datetime" } })).open().await;
    app.configure(json!({ "send_queues": [{ "action": "shop.refund", "every": "1m" }] }));
    app.restart().await;
    let book = async || call(&app, "refund", json!({ "id": "1", "amount": 5, "at": "in 90 minutes" }), json!({})).await;
    assert_eq!(book().await["result"]["state"], "queued");
    app.jump("2m").await;
    assert_eq!(book().await["repeated"], true);
    app.jump("10m").await;
    assert_eq!(book().await["repeated"], json!(null));
}

#[tokio::test]
async fn a_retry_is_a_repeat_although_its_relative_time_has_moved() {
    let service = Service::counting().await;
    let app = Shop::at(&service.url).write_params(json!({ "at": { "type": "datetime" } })).open().await;
    let book = async |id, at, more| call(&app, "refund", json!({ "id": id, "amount": 5, "at": at }), more).await;
    let (soon, keyed) = ("in 90 minutes", json!({ "idempotency_key": "k" }));

    let first = book("1", soon, json!({})).await;
    app.jump("2m").await;
    let retry = book("1", soon, json!({})).await;
    assert_eq!((&retry["repeated"], &retry["args"], service.count()), (&json!(true), &first["args"], 1));
    app.jump("10m").await;
    assert_eq!(book("1", soon, json!({})).await["result"]["number"], 1);

    book("2", soon, keyed.clone()).await;
    app.jump("1h").await;
    assert_eq!(book("2", soon, keyed.clone()).await["repeated"], true);
    assert_eq!(verdict(&book("2", "in 20 minutes", keyed).await), "denied key_reused");
    assert_eq!(service.count(), 3);
}
