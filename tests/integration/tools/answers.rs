//! What a model gets of what the service answered.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::service::{Service, answer};
use super::shop::{Shop, assert_says, call, customer, get, refund, verdict};

async fn reply_to(media: &'static str, body: impl Into<Vec<u8>>) -> Value {
    let body = body.into();
    let service = Service::start(move |_| ([("content-type", media)], body.clone())).await;
    get(&Shop::at(&service.url).open().await, 1).await
}

#[tokio::test]
async fn the_agent_reads_the_service_s_own_complaint() {
    let service = Service::answering(400, json!({ "errors": [{ "message": "bad zone" }] })).await;
    let reply = get(&Shop::at(&service.url).open().await, 1).await;
    assert_eq!(verdict(&reply), "error http_400");
    assert_says(&reply["error"], "bad zone");
    assert_eq!(service.count(), 1);
}

#[tokio::test]
async fn plain_text_is_a_result() {
    let reply = reply_to("text/plain", "OK").await;
    assert_eq!([&reply["status"], &reply["result"]], ["ok", "OK"]);
}

#[tokio::test]
async fn a_declared_charset_is_honoured_and_an_undeclared_one_is_named() {
    let flange = [0xB7, 0xA8, 0xC0, 0xBC];
    assert_eq!(reply_to("text/plain; charset=GBK", flange).await["result"], "法兰");
    assert_says(&reply_to("text/plain", flange).await["error"], "must declare its charset");
}

#[tokio::test]
async fn numbers_keep_every_digit() {
    let body = r#"{"id":123456789012345678901234567890,"price":42.50}"#;
    assert_eq!(reply_to("application/json", body).await["result"].to_string(), body);
}

#[tokio::test]
async fn a_long_list_keeps_its_first_rows_and_the_rest_is_there_for_its_own_scope() {
    let rows: Vec<_> = (0..200).map(|id| json!({ "id": id, "status": "shipped" })).collect();
    let service = Service::answering(200, json!({ "orders": rows })).await;
    let policy = json!({ "result_policy": { "max_length": 1000, "summarize": ["status"] } });
    let app = Shop::at(&service.url).scoped().read(policy).open().await;
    let reply = call(&app, "get", json!({ "id": "1" }), customer("mine")).await;
    let (kept, omitted) = (reply["result"]["orders"].as_array().unwrap(), &reply["truncated"]["omitted"][0]);
    assert!((950..=1000).contains(&reply["result"].to_string().len()));
    assert_eq!(kept[..], rows[..kept.len()]);
    assert_eq!([&omitted["kept"], &omitted["total"]], [kept.len(), 200]);
    assert_eq!(omitted["summary"]["status"]["commonest"], json!({ "shipped": 200 }));

    let whole = |who| format!("/v1/results/{}?customer_id={who}", reply["truncated"]["handle"].as_str().unwrap());
    assert_eq!(app.agent("a").get(&whole("mine")).await.ok()["result"]["orders"], json!(rows));
    app.agent("a").get(&whole("other")).await.refused(404);
    app.agent("b").get(&whole("mine")).await.refused(404);
    app.jump("24h").await;
    app.agent("a").get(&whole("mine")).await.refused(404);
}

#[tokio::test]
async fn an_endless_answer_is_refused_without_being_read_to_its_end() {
    let endless = || futures::stream::repeat_with(|| Ok::<_, std::io::Error>(vec![b' '; 65_536]));
    let service = Service::start(move |_| Body::from_stream(endless())).await;
    let app = Shop::at(&service.url).transport(json!({ "max_response_mb": 1 })).open().await;
    assert_eq!(verdict(&get(&app, 1).await), "error too_large");
    let write = refund(&app, 1).await;
    assert_eq!(verdict(&write), "ok");
    assert_says(&write["note"], "It was done, but the answer is larger than 1 MB");
}

#[tokio::test]
async fn an_answer_nested_too_deeply_is_refused_whatever_it_calls_itself() {
    for (media, depth) in [("application/json", 70), ("application/json", 100_000), ("text/plain", 100_000)] {
        let reply = reply_to(media, "[".repeat(depth) + &"]".repeat(depth)).await;
        assert_eq!(verdict(&reply), "error too_deep");
    }
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_connector_s_origin() {
    let elsewhere = Service::counting().await;
    let away = elsewhere.url.clone();
    let service = Service::start(move |seen| {
        let redirect =
            |target: &str| (StatusCode::TEMPORARY_REDIRECT, [("location", target.to_owned())]).into_response();
        match seen.path.as_str() {
            "/orders/moved" => redirect("/orders/here"),
            "/orders/here" => answer(200, json!("found")),
            "/orders/circle" => redirect("/orders/circle"),
            _ => redirect(&away),
        }
    });
    let service = service.await;
    let app = Shop::at(&service.url).open().await;
    assert_eq!(get(&app, "moved").await["result"], "found");
    for reply in [get(&app, "circle").await, get(&app, "away").await, refund(&app, 1).await] {
        assert_eq!(verdict(&reply), "error redirect");
    }
    assert_eq!(elsewhere.count(), 0);
}

#[tokio::test]
async fn text_is_not_passed_on_whole_when_only_some_fields_may_be_shown() {
    let service = Service::start(|_| "<order><id>1</id><cost>3</cost></order>").await;
    let app = Shop::at(&service.url).read(json!({ "result_policy": { "keep_fields": ["id"] } })).open().await;
    assert_eq!(verdict(&get(&app, 1).await), "error no_fields");
}

#[tokio::test]
async fn a_write_that_is_sent_on_to_a_sign_in_page_is_unknown() {
    let sign_in = Service::counting().await;
    let away = sign_in.url.clone();
    let service = Service::start(move |_| (StatusCode::SEE_OTHER, [("location", away.clone())])).await;
    assert_eq!(verdict(&refund(&Shop::at(&service.url).open().await, 1).await), "unknown redirect");
    assert_eq!(sign_in.count(), 0);
}

#[tokio::test]
async fn a_write_is_unknown_if_only_its_unreadable_answer_could_tell_of_success() {
    let service = Service::start(|_| ([("content-type", "application/json")], r#"{"code": 40001, "msg"#)).await;
    let app = Shop::at(&service.url).transport(json!({ "success": { "field": "code", "equals": 0 } })).open().await;
    assert_eq!(verdict(&refund(&app, 1).await), "unknown bad_json");
}
