//! Passages, versions and citations.

use reqwest::Method;
use serde_json::json;

use super::*;
use crate::app::Response;

#[tokio::test]
async fn a_hit_brings_the_exception_that_stands_far_below_it() {
    let filler: String =
        (1..40).map(|step| format!("包装说明第{step}条，{}\n\n", "请保留纸箱与填充物。".repeat(12))).collect();
    let policy = format!("# 售后政策\n\n## 退货\n\n签收七天内可以无理由退货。\n\n{filler}但是已激活的软件除外。\n");
    let app = TestApp::builder().file("knowledge/售后政策.md", policy).start().await;
    let passage = &search(&app, "无理由退货").await["passages"][0];
    assert_holds(&passage["text"], "签收七天内");
    assert_holds(&passage["text"], "已激活的软件除外");
    assert_eq!(passage["citation"], "售后政策 › 退货 ¶1");
    assert_eq!(search(&app, "volcano").await["passages"], json!([]));
}

#[tokio::test]
async fn citing_a_superseded_version_goes_to_a_person_who_sees_the_old_text() {
    let app = shop().await;
    let old = search(&app, "return headphones").await["passages"][0].clone();
    let sent = app.agent("a").reach(answer("Return?", "Within a week.", 0.9, &[&old["id"]])).await;
    assert_holds(&sent["answer"], "[1] Returns › Window ¶1");

    edit(&app, "returns.md", &RETURNS.replace("7 days", "14 days")).await;
    assert_eq!(search(&app, "return headphones").await["passages"][0]["source"]["version"], 2);
    let held = app.agent("a").reach(answer("Return?", "Within a week.", 0.9, &[&old["id"]])).await;
    assert_eq!(held["reason"], "superseded_citation");
    let ticket = app.staff("front1").ticket(held["ticket_id"].as_str().unwrap()).await;
    assert_eq!(ticket["context"]["citations"][0]["text"], old["text"]);
}

#[tokio::test]
async fn a_passage_that_only_another_agent_retrieved_cannot_be_cited() {
    let app = shop().await;
    let id = &search(&app, "return headphones").await["passages"][0]["id"];
    assert_eq!(app.agent("b").reach(answer("Return?", "Yes.", 0.9, &[id])).await["reason"], "unretrieved_citation");
}

#[tokio::test]
async fn a_version_holds_only_between_its_dates() {
    let app = shop().await;
    let dated = format!(
        "---\neffective_from: 2025-03-06\nexpires_at: 2025-03-07\n---\n{}",
        RETURNS.replace("7 days", "14 days")
    );
    edit(&app, "returns.md", &dated).await;
    app.jump("13h 59m").await;
    assert_holds(&search(&app, "headphones").await["passages"][0]["text"], "7 days");
    app.jump("1m").await;
    assert_holds(&search(&app, "headphones").await["passages"][0]["text"], "14 days");
    app.jump("24h").await;
    assert_eq!(search(&app, "headphones").await["passages"], json!([]));
}

#[tokio::test]
async fn a_file_deleted_while_the_engine_was_down_is_no_longer_served() {
    let mut app = shop().await;
    app.restart().await;
    assert_eq!(search(&app, "headphones").await["passages"][0]["source"]["version"], 1);
    app.stop().await;
    std::fs::remove_file(app.path("knowledge/returns.md")).unwrap();
    app.start().await;
    assert_eq!(search(&app, "headphones").await["passages"], json!([]));
}

#[tokio::test]
async fn bad_files_are_listed_with_their_cause_and_the_rest_index() {
    let app = TestApp::builder()
        .file("knowledge/a.docx", [0xd0, 0xcf, 0x11, 0xe0, 0, 0])
        .file("knowledge/b.pdf", "%PDF-1.4 and no more")
        .file("knowledge/c.txt", [0xcd, 0xcb, 0xbb, 0xf5])
        .file("knowledge/d.md", "---\nexpires_at: 01/02/25\n---\nText")
        .file("knowledge/~$a.docx", "lock")
        .file("knowledge/returns.md", RETURNS)
        .start()
        .await;
    let listed = app.staff("front1").get("/v1/documents").await.ok();
    let causes: Vec<_> =
        listed["items"].as_array().unwrap().iter().map(|row| row["problem"]["code"].as_str()).collect();
    assert_eq!(causes, [Some("encrypted"), Some("damaged"), Some("encoding"), Some("front_matter"), None]);
    assert_holds(&search(&app, "invoice").await["passages"][0]["text"], "on dispatch");
}

#[tokio::test]
async fn documents_that_disagree_are_flagged_to_the_agent_and_to_staff() {
    let app = shop().await;
    edit(&app, "faq.md", "Headphones can be returned within one week of delivery.").await;
    assert_eq!(search(&app, "return headphones").await["conflicts"], json!([]));
    assert_eq!(app.staff("super").get("/v1/knowledge/conflicts").await.ok()["items"], json!([]));
    edit(&app, "faq.md", "Headphones can be returned within 30 days of delivery.").await;
    assert_eq!(search(&app, "return headphones").await["conflicts"][0]["differs_in"], "period");
    assert_holds(&app.staff("super").get("/v1/knowledge/conflicts").await.ok()["items"][0]["first"]["text"], "30 days");
}

#[tokio::test]
async fn a_dropped_file_reaches_only_the_roles_granted_its_collection_on_every_engine() {
    let roles = json!({ "roles": { "support": {}, "billing": { "collections": ["fees"] } } });
    let app = TestApp::builder().config(roles.clone()).file("knowledge/returns.md", RETURNS).start().await;
    let other = TestApp::builder().config(roles).beside(&app).start().await;
    let drop = async |who, query: &str| {
        let request = app.staff(who).request(Method::POST, &format!("/v1/documents?name=fees.csv{query}"));
        Response::to(request.body("\u{feff}Service;Fee\r\nEngraving;12\r\n")).await
    };
    drop("front1", "").await.refused(403);
    drop("super", "&collection=fees").await.ok();
    assert_eq!(search(&app, "engraving").await["passages"], json!([]));

    let id = drop("super", "&collection=").await.ok()["id"].clone();
    other.ready().await;
    assert_eq!(search(&other, "engraving").await["passages"][0]["text"], "Service: Engraving; Fee: 12");
    assert_holds(&search(&other, "invoice").await["passages"][0]["text"], "on dispatch");
    app.staff("super").delete(&format!("/v1/documents/{}", id.as_str().unwrap())).await.ok();
    other.ready().await;
    assert_eq!(search(&other, "engraving").await["passages"], json!([]));
}

#[tokio::test]
async fn a_draft_that_cites_nothing_is_held_if_its_turn_saw_only_the_old_policy() {
    for (searches_again, status) in [(false, "pending"), (true, "ok")] {
        let app = shop().await;
        search(&app, "return headphones").await;
        edit(&app, "returns.md", &RETURNS.replace("7 days", "3 days")).await;
        if searches_again {
            search(&app, "return headphones").await;
        }
        assert_eq!(app.agent("a").reach(answer("Return?", "You may.", 0.9, &[])).await["status"], status);
    }
}

#[tokio::test]
async fn restarting_an_engine_with_an_old_copy_of_the_folder_undoes_nothing() {
    let app = TestApp::builder().file("knowledge/returns.md", RETURNS).start().await;
    let mut other = TestApp::builder().file("knowledge/returns.md", RETURNS).beside(&app).start().await;
    edit(&app, "returns.md", &RETURNS.replace("7 days", "14 days")).await;
    edit(&app, "warranty.md", "# Warranty\n\nKettles are covered for two years.\n").await;
    other.restart().await;
    assert_holds(&search(&other, "return headphones").await["passages"][0]["text"], "14 days");
    assert_holds(&search(&other, "kettles covered").await["passages"][0]["text"], "two years");

    other.stop().await;
    other.write("knowledge/returns.md", RETURNS.replace("7 days", "100 days"));
    other.start().await;
    assert_holds(&search(&other, "return headphones").await["passages"][0]["text"], "100 days");
}

#[tokio::test]
async fn the_only_engine_withdraws_the_last_file_though_it_went_while_stopped() {
    let mut app = TestApp::builder().file("knowledge/returns.md", RETURNS).start().await;
    app.stop().await;
    std::fs::remove_file(app.path("knowledge/returns.md")).unwrap();
    app.start().await;
    assert_eq!(search(&app, "return headphones").await["passages"], json!([]));
}
