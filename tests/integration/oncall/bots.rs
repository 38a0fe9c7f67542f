use std::collections::HashMap;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::receiver::Receiver;
use super::{page_after, pages, set_contact};
use crate::app::{TestApp, eventually};

const BOTS: [&str; 4] = ["feishu", "dingtalk", "wecom", "slack"];

/// A receiver for each bot, at Unix time 1,700,000,000.
async fn with_every_bot(customer_text: bool) -> (TestApp, Vec<Receiver>) {
    let receivers = futures::future::join_all(BOTS.map(|_| Receiver::start())).await;
    let mut channels: Vec<_> = receivers.iter().zip(BOTS).map(|(receiver, kind)| receiver.channel(kind)).collect();
    channels.iter_mut().for_each(|channel| channel["customer_text"] = customer_text.into());
    channels[..2].iter_mut().for_each(|channel| channel["secret"] = "${BOT_SECRET}".into());
    let builder = TestApp::builder().at("2023-11-14T22:13:20Z").env("BOT_SECRET", "test-secret");
    (builder.config(json!({ "channels": channels })).start().await, receivers)
}

async fn with_dingtalk() -> (TestApp, Receiver) {
    let bot = Receiver::start().await;
    (TestApp::builder().config(json!({ "channels": [bot.channel("dingtalk")] })).start().await, bot)
}

fn errcode(code: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(json!({ "errcode": code, "errmsg": "sign not match" }))
}

#[tokio::test]
async fn each_bot_gets_a_signed_page_that_mentions_the_people_on_call_and_quotes_no_customer() {
    let (app, bots) = with_every_bot(false).await;
    set_contact(&app, "front1", json!({ "feishu": "ou_1", "dingtalk": "d1", "wecom": "w1", "slack": "U1" })).await;
    set_contact(&app, "front2", json!({ "mobile": " 138 0013-8000" })).await;
    let ticket = app.agent("a").escalate("My parcel is lost").await;

    let feishu = bots[0].body(0).await;
    assert_eq!(feishu["timestamp"], "1700000000");
    assert_eq!(feishu["sign"], "mbm4Y4oluIPQ00qlBIhX8vAZ0EKv3nw0LuTb91jPL84=");
    assert!(feishu["content"]["text"].as_str().unwrap().ends_with(r#"<at user_id="ou_1"></at>"#));

    let query: HashMap<_, _> = bots[1].post(0).await.url.query_pairs().into_owned().collect();
    assert_eq!(query["timestamp"], "1700000000000");
    assert_eq!(query["sign"], "BYMqUCZnSqbfPf1GCfZftO7Rg2g6P+Rp3/4+bLNtSGA=");
    assert_eq!(
        bots[1].body(0).await["at"],
        json!({ "atUserIds": ["d1"], "atMobiles": ["13800138000"], "isAtAll": false })
    );

    let wecom = bots[2].body(0).await["text"].take();
    assert_eq!((&wecom["mentioned_list"], &wecom["mentioned_mobile_list"]), (&json!(["w1"]), &json!(["13800138000"])));
    assert!(bots[3].body(0).await["text"].as_str().unwrap().ends_with("respond by 06:18 → front1, front2\n<@U1>"));

    for (bot, name) in bots.iter().zip(BOTS) {
        let sent = bot.body(0).await.to_string();
        assert!(sent.contains("needs a person") && !sent.contains("parcel"), "{sent}");
        assert_eq!(page_after(&app, &ticket, name, 1).await["state"], "delivered");
    }
}

#[tokio::test]
async fn a_customers_words_mention_nobody() {
    let (app, bots) = with_every_bot(true).await;
    app.agent("a").escalate(r#"parcel <!channel> @all <at user_id="all"></at>"#).await;
    for bot in bots {
        let sent = bot.body(0).await.to_string();
        assert!(sent.contains("parcel") && !sent.contains(['<', '@']), "{sent}");
    }
}

#[tokio::test]
async fn an_error_code_under_http_200_shows_the_page_as_failed() {
    let (app, bot) = with_dingtalk().await;
    bot.answer_next(1, errcode(json!(310_000))).await;
    let ticket = app.agent("a").escalate("Hello").await;
    let page = page_after(&app, &ticket, "dingtalk", 1).await;
    assert_eq!(
        (&page["state"], &page["error"]),
        (&json!("failed"), &json!("the bot refused it with code 310000: sign not match"))
    );
    assert_eq!(pages(&app, "failing=true").await, [page]);
}

#[tokio::test]
async fn a_bot_that_says_too_fast_is_tried_again_under_the_same_id() {
    let (app, bot) = with_dingtalk().await;
    bot.answer_next(1, errcode(json!("660026"))).await;
    let ticket = app.agent("a").escalate("Hello").await;
    assert_eq!(page_after(&app, &ticket, "dingtalk", 1).await["state"], "retrying");
    app.jump("5s").await;
    assert_eq!(page_after(&app, &ticket, "dingtalk", 2).await["state"], "delivered");
    assert_eq!(bot.body(0).await["msgUuid"], bot.body(1).await["msgUuid"]);
    assert!(pages(&app, "failing=true").await.is_empty());
}

#[tokio::test]
async fn a_burst_waits_for_the_bots_rate_and_goes_as_one_message_that_fits() {
    let bot = Receiver::start().await;
    let app = TestApp::builder().config(json!({ "language": "zh", "channels": [bot.channel("wecom")] })).start().await;
    let agent = app.agent("a");
    page_after(&app, &agent.escalate("First").await, "wecom", 1).await;
    futures::future::join_all((0..40).map(|_| agent.escalate("Another"))).await;
    app.jump("3s").await;
    assert_eq!(bot.posts().await.len(), 1);
    app.jump("1s").await;
    eventually(async || pages(&app, "").await.iter().all(|page| page["state"] == "delivered").then_some(())).await;
    assert_eq!(bot.posts().await.len(), 2);
    let text = bot.body(1).await["text"]["content"].as_str().unwrap().to_owned();
    let left_out = 40 - text.matches("需要人工处理").count();
    assert!(text.len() <= 2048 && text.contains(&format!("另有 {left_out} 条")), "{text}");
}

#[tokio::test]
async fn the_test_button_says_how_it_went_and_keeps_to_the_rate() {
    let bot = Receiver::start().await;
    bot.answer_next(1, ResponseTemplate::new(410).set_body_string("channel_is_archived")).await;
    let app = TestApp::builder().config(json!({ "channels": [bot.channel("slack")] })).start().await;
    let test = async |name| app.staff(name).post("/v1/channels/slack/test", json!({})).await;
    test("front1").await.refused(403);
    let failed = test("admin").await.ok();
    assert_eq!(failed["error"], "it answered HTTP 410 Gone: channel_is_archived");
    assert_eq!(app.staff("admin").get("/v1/channels").await.ok()["items"][0]["last_attempt"], failed);
    test("admin").await.refused(429);
    app.jump("1s").await;
    assert_eq!(test("admin").await.ok()["error"], Value::Null);
}

#[tokio::test]
async fn a_bots_own_reason_is_shown_under_any_status() {
    let bot = Receiver::start().await;
    bot.answer_next(1, ResponseTemplate::new(400).set_body_json(json!({ "code": 11232, "msg": "too fast" }))).await;
    bot.answer_next(1, ResponseTemplate::new(200).set_body_string("<html>Sign in</html>")).await;
    let app = TestApp::builder().config(json!({ "channels": [bot.channel("feishu")] })).start().await;
    let ticket = app.agent("a").escalate("Hello").await;
    assert_eq!(page_after(&app, &ticket, "feishu", 1).await["error"], "the bot refused it with code 11232: too fast");
    app.jump("5s").await;
    assert!(page_after(&app, &ticket, "feishu", 2).await["error"].as_str().unwrap().contains("not a bot's"));
}

#[tokio::test]
async fn a_bots_code_is_final_only_if_the_same_message_would_get_it_again() {
    for (kind, passing, lasting) in [
        ("dingtalk", &[-1, 410_100][..], &[400_013, 400_101, 400_102, 400_106, 430_101, 430_102, 430_104][..]),
        ("feishu", &[9499, 11_232], &[19_021, 19_022, 19_024]),
        ("wecom", &[-1, 45_009], &[93_000]),
    ] {
        let bot = Receiver::start().await;
        let app = TestApp::builder().config(json!({ "channels": [bot.channel(kind)] })).start().await;
        for code in lasting.iter().chain(passing) {
            bot.answer_next(1, ResponseTemplate::new(200).set_body_json(json!({ "code": code, "errcode": code })))
                .await;
            let ticket = app.agent("a").escalate("Hello").await;
            let expected = if lasting.contains(code) { "failed" } else { "retrying" };
            assert_eq!(page_after(&app, &ticket, kind, 1).await["state"], expected, "{kind} {code}");
            app.staff("front1").act(&ticket, "claim", json!({})).await.ok();
            app.jump("4s").await;
        }
    }
}

#[tokio::test]
async fn dingtalk_is_asked_to_mention_no_more_people_than_it_allows() {
    let (app, bot) = with_dingtalk().await;
    for number in 10..61 {
        let name = format!("front{number}");
        app.hire(&name).await;
        let contact =
            if number < 40 { json!({ "dingtalk": name }) } else { json!({ "mobile": format!("138001380{number}") }) };
        set_contact(&app, &name, contact).await;
    }
    app.agent("a").escalate("Hello").await;
    let at = bot.body(0).await["at"].take();
    assert_eq!(["atUserIds", "atMobiles"].map(|list| at[list].as_array().unwrap().len()), [30, 20]);
}
