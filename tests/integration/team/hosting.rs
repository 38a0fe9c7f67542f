use agent_reach::team::Pin;
use reqwest::Certificate;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::part_of;
use crate::app::{Client, Exit, PASSWORD, Response, TestApp, eventually, key_of};

/// A client that trusts what a console would, given this link.
pub fn pinned(link: &Value) -> reqwest::Client {
    let pin: Pin = part_of(link.as_str().unwrap(), "pin").parse().unwrap();
    reqwest::Client::builder().no_proxy().tls_backend_preconfigured(pin.client()).build().unwrap()
}

async fn switch(app: &TestApp, address: Option<&str>) -> Value {
    app.staff("admin").put("/v1/hosting", json!({ "address": address })).await.ok()
}

async fn answers(client: &reqwest::Client, hosting: &Value) -> bool {
    client.get(format!("{}/health", hosting["url"].as_str().unwrap())).send().await.is_ok()
}

#[tokio::test]
async fn a_team_s_server_speaks_tls_with_its_own_certificate() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let tls = json!({ "certificate": "certificate.pem", "key": "key.pem" });
    let app = TestApp::builder()
        .real_time()
        .staff(&[])
        .file("certificate.pem", identity.cert.pem())
        .file("key.pem", identity.signing_key.serialize_pem())
        .config(json!({ "server": { "hosts": ["reach.test"], "tls": tls } }))
        .start()
        .await;
    let trusted = Certificate::from_der(identity.cert.der()).unwrap();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([trusted]).build().unwrap();
    let health = format!("{}/health", app.url());
    assert_eq!(Response::to(client.get(&health)).await.ok()["status"], "ok");
    let plain = client.get(health.replace("https:", "http:")).send().await.unwrap();
    assert!(plain.status() == 400 && plain.text().await.unwrap().contains("https://"));
    let link = app.run(&["user", "invite", "mei", "--role", "expert"]).await.ok();
    assert!(link.starts_with(&app.url().replace("127.0.0.1", "reach.test")) && !link.contains("pin"), "{link}");
}

#[tokio::test]
async fn plain_http_is_refused_beyond_loopback() {
    let mut app = TestApp::builder().staff(&[]).start().await;
    app.stop().await;
    assert!(app.run(&["serve", "--listen", "0.0.0.0:0"]).await.failed().contains("server.tls"));
}

#[tokio::test]
async fn an_invite_s_pin_admits_its_own_server_and_no_other() {
    let start = async || TestApp::builder().staff(&["admin"]).start().await;
    let (app, other) = (start().await, start().await);
    let (hosting, elsewhere) = (switch(&app, Some("127.0.0.1:0")).await, switch(&other, Some("127.0.0.1:0")).await);
    let invited = app.staff("admin").post("/v1/invites", json!({ "username": "mei", "roles": ["expert"] })).await.ok();
    let link = invited["link"].as_str().unwrap();
    let (console, url) = (pinned(&invited["link"]), link.split_once("/#").unwrap().0.to_owned());
    assert!(!answers(&console, &elsewhere).await);
    let acceptance = json!({ "invite": part_of(link, "invite"), "password": PASSWORD });
    Client::new(console, url, None).post("/v1/invites/accept", acceptance).await.ok();
    assert!(!answers(&reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap(), &hosting).await);
}

#[tokio::test]
async fn showing_the_pinned_authority_without_its_signature_earns_no_trust() {
    let app = TestApp::builder().staff(&["admin"]).start().await;
    let hosting = switch(&app, Some("127.0.0.1:0")).await;
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let lookalike = TestApp::builder()
        .staff(&[])
        .file("chain.pem", own.cert.pem() + hosting["certificate"].as_str().unwrap())
        .file("key.pem", own.signing_key.serialize_pem())
        .config(json!({ "server": { "tls": { "certificate": "chain.pem", "key": "key.pem" } } }))
        .start()
        .await;
    assert!(!answers(&pinned(&hosting["link"]), &json!({ "url": lookalike.url() })).await);
}

#[tokio::test]
async fn the_switch_and_the_pin_outlast_a_restart_and_a_change_of_address() {
    let mut app = TestApp::builder().staff(&["admin"]).start().await;
    let first = switch(&app, Some("127.0.0.1:0")).await;
    let console = pinned(&first["link"]);
    app.restart().await;
    assert!(answers(&console, &first).await);

    let moved = switch(&app, Some("localhost:0")).await;
    assert!(answers(&console, &moved).await && moved["certificate"] == first["certificate"]);
    assert_eq!(switch(&app, None).await["open"], false);
    eventually(async || (!answers(&console, &moved).await).then_some(())).await;
    app.restart().await;
    assert_eq!(app.staff("admin").get("/v1/hosting").await.ok()["open"], false);
}

#[tokio::test]
async fn a_move_to_a_port_that_is_taken_leaves_the_team_on_the_old_one() {
    let app = TestApp::builder().staff(&["admin"]).start().await;
    let hosting = switch(&app, Some("127.0.0.1:0")).await;
    let holder = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    app.staff("admin").put("/v1/hosting", json!({ "address": holder.local_addr().unwrap() })).await.refused(409);
    assert_eq!(app.staff("admin").get("/v1/hosting").await.ok(), hosting);
    assert!(answers(&pinned(&hosting["link"]), &hosting).await);
}

#[tokio::test]
async fn a_team_port_that_was_taken_meanwhile_is_reported_and_stops_nothing_else() {
    let mut app = TestApp::builder().staff(&["admin"]).start().await;
    let hosting = switch(&app, Some("127.0.0.1:0")).await;
    app.stop().await;
    let _holder = std::net::TcpListener::bind(hosting["address"].as_str().unwrap()).unwrap();
    app.start().await;
    let after = app.staff("admin").get("/v1/hosting").await.ok();
    assert!(after["open"] == false && after["problem"].as_str().unwrap().contains("in use"));
}

#[tokio::test]
async fn an_agent_trusts_the_printed_certificate_on_every_engine() {
    let app = TestApp::builder().staff(&["admin"]).start().await;
    let mut second = TestApp::builder().beside(&app).start().await;
    app.write("reach.pem", app.run(&["certificate"]).await.ok());
    second.stop().await;
    let mut serving = second.command(&["serve", "--listen", "127.0.0.1:0", "--team", "127.0.0.1:0"]);
    let mut serving = serving.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(serving.stdout.take().unwrap()).lines();
    lines.next_line().await.unwrap();
    let link = lines.next_line().await.unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
    let hosting = switch(&app, Some("127.0.0.1:0")).await;
    assert_eq!(part_of(&link, "pin"), part_of(hosting["link"].as_str().unwrap(), "pin"));

    for url in [link.split_once("/#").unwrap().0, hosting["url"].as_str().unwrap()] {
        let mut relay = app.command(&["mcp", "--url", url, "--certificate", "reach.pem"]);
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }).to_string();
        assert!(Exit::of(relay.env("AGENT_REACH_KEY", key_of("a")), &ping).await.ok().contains(r#""result""#));
    }
}

#[tokio::test]
async fn behind_a_proxy_links_carry_its_address_and_the_switch_is_locked() {
    let config = json!({ "server": { "url": "https://reach.test" } });
    let app = TestApp::builder().staff(&["admin"]).config(config).start().await;
    let invite =
        app.staff("admin").request(reqwest::Method::POST, "/v1/invites").header("origin", "https://reach.test");
    let invite = invite.header("host", "reach.test").json(&json!({ "username": "mei", "roles": ["expert"] }));
    let link = Response::to(invite).await.ok()["link"].as_str().unwrap().to_owned();
    assert!(link.starts_with("https://reach.test/#invite=") && !link.contains("pin"), "{link}");
    app.staff("admin").put("/v1/hosting", json!({ "address": "127.0.0.1:0" })).await.refused(409);
}
