//! Rows of spreadsheets, and files of a folder.

use std::io::Write;

use serde_json::{Value, json};

use super::{call, granting, zipped};
use crate::app::{Builder, TestApp};
use crate::tools::shop::{assert_says, verdict};

fn folder(path: &str, actions: Value) -> Builder {
    let connector = json!({ "name": "files", "transport": { "type": "file", "folder": path }, "actions": actions });
    TestApp::builder().staff(&[]).config(granting(&["files.*"])).config(json!({ "connectors": [connector] }))
}

fn orders(file: &str) -> Builder {
    let params = json!({ "id": { "type": "string" }, "date": { "type": "date" }, "price": { "type": "number" } });
    folder(
        "data",
        json!([{ "name": "rows", "path": file, "columns": { "id": "订单号" }, "params": params, "cache": "0s" }]),
    )
}

fn first_order() -> Value {
    json!([{ "id": "1234567890123456789", "date": "2025-03-05", "price": "42.5", "note": null }])
}

#[tokio::test]
async fn a_table_as_people_save_it_reads_as_a_clean_one_does_or_names_the_cause() {
    let clean = "订单号,date,price,note\n1234567890123456789,2025-03-05,42.5,\n007,2025-03-06,8,gift\n";
    let app = orders("orders.csv").file("data/orders.csv", clean).start().await;
    let saved = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Orders;;;\n\n{}", clean.replace(',', ";").replace('\n', "\n;;;\n")),
        clean.replace("2025-03-05", " 2025/3/5 "),
    ];
    for text in saved {
        app.write("data/orders.csv", &text);
        for args in [json!({ "id": "1234567890123456789" }), json!({ "date": "2025-03-05", "price": "42.50" })] {
            assert_eq!(call(&app, "files.rows", args).await["result"], first_order(), "{text}");
        }
    }
    assert_eq!(call(&app, "files.rows", json!({ "id": "7" })).await["result"], json!([]));
    let spoilt = [
        ("1234567890123456789", "1.23457E+18", "format the column as text"),
        ("2025-03-05", "05/03/2025", "`05/03/2025` is not a plain date"),
        ("42.5", "\"42,5\"", "`42,5` is not a plain number"),
        ("gift", "gift, wrapped", "row 3 has more cells"),
        ("订单号", "编号", "no column `订单号`; its columns are 编号, date"),
    ];
    for (good, bad, words) in spoilt {
        app.write("data/orders.csv", clean.replace(good, bad));
        assert_says(&call(&app, "files.rows", json!({ "date": "2025-03-05", "price": 42.5 })).await, words);
    }
}

#[tokio::test]
async fn a_workbook_gives_the_same_rows() {
    let text = |cell: &str, text: &str| format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header = [text("A3", "订单号"), text("B3", "date"), text("C3", "price"), text("D3", "note")].concat();
    let workbook = |id: &str| {
        let mut sheet = Vec::new();
        write!(sheet, r#"<worksheet><sheetData><row r="1">{}</row><row r="3">{header}</row>"#, text("A1", "Orders"))
            .unwrap();
        write!(
            sheet,
            r#"<row r="4">{id}<c r="B4" s="1"><v>45721</v></c><c r="C4"><v>42.5</v></c></row></sheetData></worksheet>"#
        )
        .unwrap();
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let links = |kind: &str, targets: &[&str]| {
            let link = |(id, target)| format!(r#"<Relationship Id="r{id}" Type="{kinds}/{kind}" Target="{target}"/>"#);
            format!("<Relationships>{}</Relationships>", (1..).zip(targets).map(link).collect::<String>())
        };
        let cover =
            format!(r#"<worksheet><sheetData><row r="1">{}</row></sheetData></worksheet>"#, text("A1", "Read me"));
        zipped(&[
            ("_rels/.rels", &links("officeDocument", &["xl/workbook.xml"])),
            (
                "xl/workbook.xml",
                &format!(
                    r#"<workbook xmlns:r="{kinds}"><sheets><sheet name="Cover" sheetId="2" r:id="r2"/><sheet name="March" sheetId="1" r:id="r1"/></sheets></workbook>"#
                ),
            ),
            ("xl/_rels/workbook.xml.rels", &links("worksheet", &["worksheets/sheet1.xml", "worksheets/cover.xml"])),
            ("xl/worksheets/cover.xml", &cover),
            (
                "xl/styles.xml",
                r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
                <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
            ),
            ("xl/worksheets/sheet1.xml", str::from_utf8(&sheet).unwrap()),
        ])
    };
    let app =
        orders("orders.xlsx").file("data/orders.xlsx", workbook(&text("A4", "1234567890123456789"))).start().await;
    let reply = call(&app, "files.rows", json!({ "date": "2025-03-05" })).await;
    assert_eq!(reply["result"], first_order(), "{reply}");
    app.write("data/orders.xlsx", workbook(r#"<c r="A4"><v>1.23456789012345E+18</v></c>"#));
    assert_says(&call(&app, "files.rows", json!({ "id": "1234567890123456789" })).await, "format the column as text");
    app.write("data/orders.xlsx", workbook(r#"<c r="A4" s="2"><v>2134</v></c>"#));
    assert_eq!(call(&app, "files.rows", json!({ "id": "02134" })).await["result"][0]["id"], "02134");
}

#[tokio::test]
async fn a_file_is_read_only_within_its_folder_and_never_if_it_is_the_engines() {
    let app = folder(".", json!([{ "name": "read", "path": "${name}" }]));
    let app = app.file("terms/退货.md", "# 退货\r\n七天").file("storage/notes.txt", "ours").start().await;
    let read = async |name: &str| call(&app, "files.read", json!({ "name": name })).await;
    assert_eq!(read("terms/退货.md").await["result"], "# 退货\n七天");
    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    for name in ["../x", "terms/../terms/退货.md", ".env", "", elsewhere.path().to_str().unwrap()] {
        assert_eq!(verdict(&read(name).await), "needs_input", "{name}");
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(elsewhere.path(), app.path("link.txt")).unwrap();
    for name in ["link.txt", "agent-reach.yaml", "storage/notes.txt", "terms", "none.txt"] {
        assert_eq!(verdict(&read(name).await), "error not_found", "{name}");
    }
}

#[tokio::test]
async fn the_log_of_a_database_outside_storage_is_the_engines_too() {
    let mut app = folder(".", json!([{ "name": "read", "path": "${name}" }])).staff(&[]).start().await;
    app.stop().await;
    app.configure(json!({ "storage": { "url": "sqlite:data/shop.db" } }));
    app.start().await;
    app.agent("a").escalate("A private matter").await;
    assert!(app.path("data/shop.db-wal").exists());
    let reply = call(&app, "files.read", json!({ "name": "data/shop.db-wal" })).await;
    assert_eq!(verdict(&reply), "error not_found");
}

#[tokio::test]
async fn the_scope_picks_the_rows_and_a_file_that_cannot_heed_it_is_refused() {
    let actions = json!([
        { "name": "own", "path": "own.csv", "columns": { "customer_id": "客户" } },
        { "name": "all", "path": "all.csv" },
        { "name": "text", "path": "all.txt" },
    ]);
    let roles = json!({ "roles": { "support": { "actions": ["files.*"], "scope": ["customer_id"] } } });
    let app = folder("data", actions).config(roles).file("data/own.csv", "客户,item\nc1,mug\nc2,pot");
    let app = app.file("data/all.csv", "who,item\nc2,pot").file("data/all.txt", "c2 pot").start().await;
    let ask = async |action: &str| {
        let request = json!({ "type": "tool", "action": action, "args": {}, "context": { "customer_id": "c1" } });
        app.agent("a").reach(request).await
    };
    assert_eq!(ask("files.own").await["result"], json!([{ "customer_id": "c1", "item": "mug" }]));
    for action in ["files.all", "files.text"] {
        assert_eq!(verdict(&ask(action).await), "error unreadable");
    }
}

#[tokio::test]
async fn an_id_that_resembles_a_number_or_a_date_matches_only_itself() {
    let actions = json!([{ "name": "rows", "path": "rows.csv", "params": { "sku": { "type": "string" } } }]);
    let roles = json!({ "roles": { "support": { "actions": ["files.*"], "scope": ["customer_id"] } } });
    let rows = "Customer ID,sku\n7,2025.1.2\n7,2025.01.02\n7,A-100\n007,2025.1.2\n";
    let app = folder("data", actions).config(roles).file("data/rows.csv", rows).start().await;
    let request = json!({ "type": "tool", "action": "files.rows", "args": { "sku": "2025.1.2" }, "context": { "customer_id": 7 } });
    let reply = app.agent("a").reach(request).await;
    assert_eq!(reply["result"].as_array().map(Vec::len), Some(1), "{reply}");
}

#[tokio::test]
async fn a_time_matches_as_the_wall_clock_shows_it_and_a_code_is_no_date() {
    let params = json!({ "at": { "type": "datetime" }, "until": { "type": "date" }, "bin": { "type": "string" } });
    let rows = "bin,at,until\n1001-2-3,2025-03-05 14:30:00,2025-04-01\n1001-02-03,2025/3/5 9:05,9999-12-31\n";
    let app = folder("data", json!([{ "name": "rows", "path": "rows.csv", "params": params }]));
    let app = app.config(json!({ "timezone": "Asia/Shanghai" })).file("data/rows.csv", rows).start().await;
    for (args, bin) in [
        (json!({ "at": "2025-03-05T06:30:00Z" }), "1001-2-3"),
        (json!({ "at": "2025-03-05 09:05" }), "1001-02-03"),
        (json!({ "bin": "1001-2-3" }), "1001-2-3"),
        (json!({ "until": "2025-04-01" }), "1001-2-3"),
    ] {
        let reply = call(&app, "files.rows", args).await;
        assert_eq!((&reply["result"][0]["bin"], &reply["result"][1]), (&json!(bin), &Value::Null), "{reply}");
    }
}
