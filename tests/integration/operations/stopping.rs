use std::pin::pin;
use std::time::Duration;

use reach_engine::store::sql;
use tokio::time::timeout;

use super::*;
use crate::app::eventually;
use crate::tools::shop::ticket_of;

#[tokio::test]
async fn an_engine_that_stops_finishes_its_write_and_answers_while_another_serves() {
    let service = Service::counting().await;
    let mut one = Shop::at(&service.url).open().await;
    let two = Shop::at(&service.url).builder().beside(&one).start().await;
    let (agent, stopping) = (one.agent("a"), one.engine().base.scheduler.stopping().clone());
    let _stream = one.staff("front1").events(None).await;
    service.hold();
    // A session's step is stored after the write has ended.
    let args = json!({ "id": "1", "amount": 5 });
    let write = agent.reach(json!({ "type": "tool", "action": "shop.refund", "args": args, "session_id": "s" }));
    let stop = async {
        service.has_seen(1).await;
        one.stop().await;
    };
    let meanwhile = async {
        // By now the time that other requests are given has run out.
        stopping.cancelled().await;
        eventually(async || agent.request(Method::GET, "/health").send().await.err()).await;
        two.agent("a").escalate("Is anyone there?").await;
        service.release();
    };
    let (reply, (), ()) = tokio::join!(write, stop, meanwhile);
    assert_eq!(reply["status"], "ok");
    assert_eq!((&refund(&two, 5).await["repeated"], service.count()), (&json!(true), 1));
}

#[tokio::test]
async fn a_write_that_comes_too_late_to_be_seen_through_is_refused_and_never_leaves() {
    let service = Service::counting().await;
    let mut app = Shop::at(&service.url).open().await;
    app.engine().wind_down().await;
    let write = json!({ "type": "tool", "action": "shop.refund", "args": { "id": "1", "amount": 5 } });
    assert!(app.agent("a").post("/v1/reach", write).await.refused(503).contains("stopping"));
    assert_eq!(service.count(), 0);
    app.restart().await;
    assert_eq!((&refund(&app, 5).await["status"], service.count()), (&json!("ok"), 1));
}

#[tokio::test]
async fn an_approval_that_comes_too_late_leaves_its_ticket_undecided() {
    let service = Service::counting().await;
    let app = shop(&service.url).start().await;
    let (ticket, front) = (ticket_of(&refund(&app, 5).await), app.staff("front1"));
    front.act(&ticket, "claim", json!({})).await.ok();
    app.engine().wind_down().await;
    front.act(&ticket, "approve", json!({})).await.refused(503);
    assert_eq!((&front.ticket(&ticket).await["status"], service.count()), (&json!("claimed"), 0));
}

#[tokio::test]
async fn an_engine_that_stops_waits_out_its_database_to_record_a_write() {
    let service = Service::counting().await;
    let mut app = Shop::at(&service.url).open().await;
    service.hold();
    let outage = async {
        service.has_seen(1).await;
        wind_down_without("writes", &app, &service).await;
    };
    assert_eq!(tokio::join!(refund(&app, 5), outage).0["status"], "ok");
    app.restart().await;
    app.jump("1m").await;
    assert_eq!((&refund(&app, 5).await["status"], service.count()), (&json!("ok"), 1));
}

#[tokio::test]
async fn an_engine_that_stops_waits_out_its_database_to_record_a_page() {
    let pager = Service::counting().await;
    let secret = format!("whsec_{}", "A".repeat(32));
    let channel = json!({ "name": "pager", "type": "webhook", "url": pager.url, "secret": secret });
    let mut app = TestApp::builder().config(json!({ "channels": [channel] })).start().await;
    pager.hold();
    app.agent("a").escalate("Hello").await;
    eventually(async || pager.bodies().pop()).await;
    wind_down_without("lanes", &app, &pager).await;
    app.restart().await;
    let pages = app.staff("super").get("/v1/pages").await.ok();
    assert_eq!((&pages["items"][0]["state"], pager.bodies().len()), (&json!("delivered"), 1));
}

/// Lets `service` answer a stopping engine whose database fails, for a while, at every use of `table`.
async fn wind_down_without(table: &str, app: &TestApp, service: &Service) {
    let rename = async |from: &str, to: &str| {
        let mut tx = app.engine().base.store.begin().await.unwrap();
        sql(format!("ALTER TABLE {from} RENAME TO {to}")).run(&mut tx).await.unwrap();
        tx.commit().await.unwrap();
    };
    rename(table, "missing").await;
    let mut winding_down = pin!(app.engine().wind_down());
    service.release();
    assert!(timeout(Duration::from_millis(500), &mut winding_down).await.is_err(), "it gave up on the outcome");
    rename("missing", table).await;
    winding_down.await;
}
