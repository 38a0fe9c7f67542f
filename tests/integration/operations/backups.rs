use std::sync::atomic::{AtomicBool, Ordering};

use reach_engine::store::sql;

use super::*;
use crate::app::{Exit, program};

fn tables(backup: &Path) -> BTreeMap<String, Vec<String>> {
    entries(backup).into_iter().filter(|(name, _)| name.starts_with("databases/")).collect()
}

#[tokio::test]
async fn every_row_survives_a_move_to_sqlite_and_back() {
    let (mut app, paths) = lived_in().await;
    let before = answers(&app, paths.clone()).await;
    app.stop().await;
    app.run(&["backup", "first.zip"]).await.ok();
    app.configure(json!({ "storage": { "url": "sqlite:moved?.db" } }));
    let said = app.run(&["restore", "first.zip", "."]).await.ok();
    assert!(said.matches("Kept ").count() == 1 && said.contains("agent-reach.yaml, which differs"), "{said}");
    app.run(&["backup", "second.zip"]).await.ok();
    assert!(!entries(&app.path("second.zip")).keys().any(|name| name.ends_with(".zip") || name.ends_with(".db")));

    let mut other = vacant().await;
    other.run(&["restore", text(&app.path("second.zip")), "."]).await.ok();
    other.run(&["backup", "third.zip"]).await.ok();
    assert_eq!(tables(&other.path("third.zip")), tables(&app.path("first.zip")));
    other.jump_to(app.now()).await;
    other.start().await;
    assert_eq!(answers(&other, paths).await, before);
    other.sign_in("front1").await;
    assert_eq!(refund(&other, 5).await["repeated"], true);
    let found = other.agent("a").reach(json!({ "type": "knowledge", "query": "engraving" })).await;
    assert_eq!(found["passages"][0]["text"], "Engraving costs 12 yuan.");
}

#[tokio::test]
async fn a_backup_made_under_load_is_one_moment() {
    let (app, is_done) = (TestApp::builder().staff(&["front1"]).start().await, AtomicBool::new(false));
    app.agent("a").escalate("Before the backup").await;
    let load = async {
        while !is_done.load(Ordering::SeqCst) {
            app.agent("a").escalate("During the backup").await;
        }
    };
    let backup = async {
        let printed = app.run(&["backup"]).await;
        is_done.store(true, Ordering::SeqCst);
        printed.ok()
    };
    let tables = tables(Path::new(tokio::join!(load, backup).1.trim()));
    let count = |table: &str| tables[&format!("databases/main/{table}.jsonl")].len();
    assert!(count("tickets") > 0);
    assert_eq!([count("ticket_contents"), count("ticket_digests"), count("ticket_history")], [count("tickets"); 3]);
}

#[tokio::test]
async fn a_new_folder_gets_the_files_back_but_for_the_secrets() {
    let mut app = TestApp::builder().staff(&[]).start().await;
    app.stop().await;
    app.configure(json!({ "storage": {} }));
    app.run(&["key", "issue", "a"]).await.ok();
    app.write(".env", "TOKEN=hunter22");
    app.write("tls/server.pem", rcgen::KeyPair::generate().unwrap().serialize_pem());
    app.write("handlers/说明 (1).txt", "kept");
    app.write("handlers/tools/pyvenv.cfg", "");
    let output = app.command(&["backup", "shop.zip"]).output().await.unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains(".env: it holds secrets") && said.contains("server.pem: it holds secrets"), "{said}");

    let (elsewhere, backup) = (tempfile::tempdir().unwrap(), app.path("shop.zip"));
    Exit::of(program().args(["restore", text(&backup), "new/shop"]).current_dir(&elsewhere), "").await.ok();
    let restored = |path| elsewhere.path().join("new/shop").join(path);
    assert_eq!(std::fs::read_to_string(restored("handlers/说明 (1).txt")).unwrap(), "kept");
    let paths = ["agent-reach.yaml", "knowledge", "storage/reach.db", ".env", "tls/server.pem", "handlers/tools"];
    assert_eq!(paths.map(|path| restored(path).exists()), [true, true, true, false, false, false]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&backup.metadata().unwrap()) & 0o777, 0o600);
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_that_cannot_be_read_gives_no_backup() {
    let app = vacant().await;
    std::os::unix::fs::symlink("mei@laptop.4242", app.path(".#notes.md")).unwrap();
    app.run(&["backup", "whole.zip"]).await.ok();
    std::os::unix::fs::symlink("unmounted/prices.csv", app.path("prices.csv")).unwrap();
    assert!(app.run(&["backup", "partial.zip"]).await.failed().contains("prices.csv cannot be saved"));
    assert!(!app.path("partial.zip").exists());
}

#[tokio::test]
async fn a_database_that_is_not_there_gives_no_backup() {
    let mut app = vacant().await;
    app.configure(json!({ "storage": { "url": "sqlite:mistyped.db" } }));
    assert!(app.run(&["backup", "shop.zip"]).await.failed().contains("no Agent-Reach database at"));
    assert!(!app.path("shop.zip").exists());
}

#[tokio::test]
async fn a_folder_gets_dated_backups_and_loses_what_a_crashed_one_left() {
    let app = vacant().await;
    let first = app.run(&["backup", "nightly/"]).await.ok();
    let [crashed, running] = ["nightly/.unfinished-backup-1", "nightly/.unfinished-backup-2"].map(|name| {
        app.write(name, "PK");
        app.path(name)
    });
    let held = std::fs::File::open(&running).unwrap();
    held.lock().unwrap();
    let second = app.run(&["backup", "nightly"]).await.ok();
    assert_ne!(first, second);
    let paths = [Path::new(first.trim()), Path::new(second.trim()), &crashed, &running];
    assert_eq!(paths.map(Path::is_file), [true, true, false, true]);
}

#[tokio::test]
async fn nothing_is_overwritten() {
    let mut app = TestApp::builder().staff(&["front1"]).file("knowledge/old.md", "Withdrawn since.").start().await;
    app.run(&["backup", "shop.zip"]).await.ok();
    assert!(app.run(&["backup", "shop.zip"]).await.failed().contains("already there"));
    let ticket = app.agent("a").escalate("After the backup").await;
    std::fs::remove_file(app.path("knowledge/old.md")).unwrap();
    assert!(app.run(&["restore", "shop.zip", "."]).await.failed().contains("already being served"));
    app.stop().await;
    assert!(app.run(&["restore", "shop.zip", "."]).await.failed().contains("has data"));
    assert!(!app.path("knowledge/old.md").exists());
    app.start().await;
    assert_eq!(app.staff("front1").ticket(&ticket).await["status"], "open");
}

#[tokio::test]
async fn a_damaged_backup_is_refused_before_anything_is_written() {
    let app = TestApp::builder().start().await;
    app.run(&["backup", "whole.zip"]).await.ok();
    let whole = std::fs::read(app.path("whole.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(&whole)).unwrap();
    let mut flipped = whole.clone();
    flipped[zip.by_name("databases/main/staff.jsonl").unwrap().data_start().unwrap() as usize + 40] ^= 1;
    for (bytes, why) in [(&whole[..whole.len() / 2], "not a whole"), (&[], "not a whole"), (&flipped, "is damaged")] {
        app.write("broken.zip", bytes);
        assert!(app.run(&["restore", "broken.zip", "new"]).await.failed().contains(why));
        assert!(!app.path("new").exists());
    }
}

#[tokio::test]
async fn another_programs_table_is_neither_saved_nor_dropped() {
    let (app, mut other) = (TestApp::builder().start().await, vacant().await);
    other.start().await;
    for store in [&app.engine().base.store, &other.engine().base.store] {
        let mut tx = store.begin().await.unwrap();
        sql("CREATE TABLE orders (placed TIMESTAMP)").run(&mut tx).await.unwrap();
        tx.commit().await.unwrap();
    }
    app.run(&["backup", "shop.zip"]).await.ok();
    assert!(!tables(&app.path("shop.zip")).contains_key("databases/main/orders.jsonl"));
    other.stop().await;
    other.run(&["restore", text(&app.path("shop.zip")), "."]).await.ok();
    other.start().await;
    assert_eq!(sql("SELECT COUNT(*) FROM orders").one::<i64>(&other.engine().base.store).await.unwrap(), 0);
}

#[tokio::test]
async fn an_admin_makes_and_deletes_backups_and_both_are_audited() {
    let app = TestApp::builder().start().await;
    let admin = app.staff("admin");
    app.staff("super").post("/v1/backups", json!({})).await.refused(403);
    let first = admin.post("/v1/backups", json!({})).await.ok();
    let second = admin.post("/v1/backups", json!({})).await.ok();
    assert_eq!([&first["name"], &second["name"]], ["2025-03-05-100000.zip", "2025-03-05-100000-2.zip"]);
    assert_eq!(tables(Path::new(second["path"].as_str().unwrap()))["databases/main/staff.jsonl"].len(), TEAM.len());
    admin.delete("/v1/backups/..%2F..%2Fagent-reach.yaml").await.refused(404);
    admin.delete("/v1/backups/2025-03-05-100000.zip").await.ok();
    assert_eq!(admin.get("/v1/backups").await.ok()["items"], json!([second]));
    assert_eq!(admin.get("/v1/audit?text=backup.").await.ok()["items"].as_array().unwrap().len(), 3);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn files_whose_names_are_not_utf8_are_saved_apart_and_named_by_check() {
    use std::os::unix::ffi::OsStrExt;

    let app = vacant().await;
    for (name, content) in [(b"\xb7\xb5.md", "one"), (b"\xb7\xb6.md", "other")] {
        std::fs::write(app.path("knowledge").join(std::ffi::OsStr::from_bytes(name)), content).unwrap();
    }
    app.run(&["backup", "shop.zip"]).await.ok();
    let mut zip = zip::ZipArchive::new(std::fs::File::open(app.path("shop.zip")).unwrap()).unwrap();
    let saved =
        |name| std::io::read_to_string(zip.by_name(&format!("workspace/knowledge/{name}.md")).unwrap()).unwrap();
    assert_eq!(["%B7%B5", "%B7%B6"].map(saved), ["one", "other"]);
    let checked = app.command(&["check"]).output().await.unwrap();
    assert!(String::from_utf8(checked.stdout).unwrap().contains("its name is not UTF-8"));
}
