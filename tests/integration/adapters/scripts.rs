//! Handlers as their authors meet them.

use serde_json::{Value, json};

use super::{call, granting};
use crate::app::{Builder, Exit, TestApp, eventually, program};
use crate::tools::shop::{assert_says, verdict};

/// A workspace whose action `handlers.job` is this Python, with these lines in its YAML file.
pub fn job(yaml: &str, python: &str) -> Builder {
    let timeout = if yaml.contains("timeout:") { "" } else { "timeout: 60s\n" };
    let builder = TestApp::builder().staff(&[]).config(granting(&["handlers.*", "handlers.job"]));
    builder.file("handlers/job.yaml", format!("{yaml}\n{timeout}")).file("handlers/job.py", python)
}

pub async fn run(app: &TestApp) -> Value {
    call(app, "handlers.job", json!({})).await
}

#[tokio::test]
async fn a_handler_gets_repaired_arguments_and_what_it_prints_does_not_spoil_its_result() {
    let yaml = "name: order_status\nkind: read\ndescription: 查询订单\nparameters:\n  order_id:\n    type: integer\n    required: true\n\
        returns:\n  type: object\ntimeout: 60s\nnetwork:\n  enabled: true\n  whitelist:\n    - api.example.com\n";
    let python = "import datetime, decimal\nasync def run(order_id):\n  print('looking')\n  \
        return {'id': order_id, 'state': '已发货', 'due': decimal.Decimal('42.50'), 'on': datetime.date(2025, 3, 5)}";
    let app = TestApp::builder().staff(&[]).config(granting(&["handlers.*"]));
    let app = app.config(json!({ "sandbox": { "enabled": true, "network": "deny" } }));
    let app = app.file("handlers/status.yaml", yaml).file("handlers/status.py", python).start().await;
    let reply = call(&app, "handlers.order_status", json!({ "order_id": "1234567890123456789" })).await;
    let expected =
        json!({ "id": 1_234_567_890_123_456_789_u64, "state": "已发货", "due": "42.50", "on": "2025-03-05" });
    assert_eq!(reply["result"], expected, "{reply}");
    assert_eq!(verdict(&call(&app, "handlers.order_status", json!({})).await), "needs_input");
}

#[tokio::test]
async fn a_crash_names_its_line_without_a_secret_and_leaves_a_write_unknown() {
    let python = "import os\ndef run():\n  raise ValueError('refused ' + os.environ['SHOP_TOKEN'])";
    let app = job("env: [SHOP_TOKEN]", python).env("SHOP_TOKEN", "s3cret-token");
    let app = app.file("handlers/pay.yaml", "kind: write\ntimeout: 60s").file("handlers/pay.py", "run = lambda: 1 / 0");
    let app = app.config(granting(&["handlers.job", "handlers.pay"])).start().await;
    let reply = run(&app).await;
    assert_eq!(verdict(&reply), "error script_failed");
    assert_says(&reply, "ValueError: refused [secret], at line 3");
    assert_eq!(call(&app, "handlers.pay", json!({})).await["status"], "unknown");
}

#[tokio::test]
async fn a_new_handler_is_picked_up_and_a_wrong_one_names_its_file_and_line() {
    let app = job("", "run = lambda: 1").start().await;
    app.write("handlers/more.py", "run = lambda: 2");
    app.write("handlers/more.yaml", "timeout: 60s");
    eventually(async || {
        app.jump("2s").await;
        (call(&app, "handlers.more", json!({})).await["result"] == 2).then_some(())
    })
    .await;
    let mistakes = [
        ("name: more\ntimeuot: 5s", "more.yaml:2: timeuot: unknown field `timeuot`"),
        ("network:\n  enabled: true\n  whitelist: [https://example.com]", "more.yaml:3: network.whitelist[0]"),
        ("executable: missing", "more.yaml:1: executable: there is no handlers/missing"),
        ("name: job", "more.yaml:1: name: `job` is named twice"),
    ];
    for (yaml, words) in mistakes {
        app.write("handlers/more.yaml", yaml);
        assert_says(&json!(app.engine().tools.reload_config().await.unwrap().error), words);
    }
}

#[tokio::test]
async fn without_a_sandbox_a_script_is_refused() {
    let app = job("", "run = lambda: 'it ran'").start().await;
    let mut command = app.command(&["call", "handlers.job"]);
    let printed = Exit::of(command.env("PATH", app.path("knowledge")), "").await.failed();
    assert!(printed.contains("no_sandbox") && printed.contains("install bubblewrap"), "{printed}");
}

#[tokio::test]
async fn init_writes_a_handler_that_works() {
    let folder = tempfile::tempdir().unwrap();
    let run = async |arguments: &[&str]| Exit::of(program().args(arguments).current_dir(&folder), "").await.ok();
    run(&["init", "."]).await;
    let printed =
        run(&["call", "handlers.working_days", "--args", r#"{"start":"2025-03-07","end":"2025-03-18"}"#]).await;
    assert!(printed.contains(r#""working_days": 8"#), "{printed}");
}

#[tokio::test]
async fn the_forecast_example_gives_figures_only_when_they_are_valid() {
    let folder = tempfile::tempdir().unwrap();
    let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/forecast");
    for file in ["agent-reach.yaml", "data/sales.csv", "handlers/forecast.py", "handlers/forecast.yaml"] {
        std::fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
        std::fs::copy(example.join(file), folder.path().join(file)).unwrap();
    }
    let forecast = async |args: &str| {
        let arguments = ["call", "handlers.forecast", "--agent", "planner", "--args", args];
        Exit::of(program().args(arguments).current_dir(&folder), "").await
    };
    let reply: Value = serde_json::from_str(&forecast(r#"{"sku": "MUG-01", "weeks": "两"}"#).await.ok()).unwrap();
    assert_eq!([0, 1].map(|week| reply["result"]["forecast"][week]["units"].as_u64()), [Some(160), Some(165)]);
    let printed = forecast(r#"{"sku": "TEA-02"}"#).await.failed();
    assert!(printed.contains("unavailable") && printed.contains("too erratic"), "{printed}");
    assert!(!printed.contains("units") && !printed.contains("trend"), "{printed}");
}

#[tokio::test]
async fn a_script_that_can_reach_a_host_is_a_write_and_an_invalid_result_leaves_it_unknown() {
    let yaml = "network: { enabled: true, whitelist: [api.example.com] }";
    let app = job(yaml, "run = lambda: {'is_valid': False}").start().await;
    assert_eq!(verdict(&run(&app).await), "unknown unavailable");
    assert_eq!(run(&app).await["repeated"], true);
    assert_says(&json!(app.run(&["check"]).await.ok()), "handlers.job: it is taken for a write");
}

#[tokio::test]
async fn a_handler_gets_the_scope_unless_it_is_unscoped() {
    let roles = json!({ "roles": { "support": { "actions": ["handlers.*"], "scope": ["customer_id"] } } });
    for (yaml, expected) in [("", json!({ "customer_id": "c1" })), ("unscoped: true", json!({}))] {
        let app = job(yaml, "run = lambda **given: given").config(roles.clone()).start().await;
        let request = json!({ "type": "tool", "action": "handlers.job", "context": { "customer_id": "c1" } });
        assert_eq!(app.agent("a").reach(request).await["result"], expected);
    }
}
