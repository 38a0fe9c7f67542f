use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::app::{Response, TestApp};

fn calendar(events: &[&str]) -> String {
    let events: String = events.iter().map(|lines| format!("BEGIN:VEVENT|{lines}|END:VEVENT|")).collect();
    format!("BEGIN:VCALENDAR|VERSION:2.0|{events}END:VCALENDAR|").replace('|', "\r\n")
}

async fn read(app: &TestApp, icalendar: &str) -> Response {
    upload(app, "holidays.ics", icalendar).await
}

async fn upload(app: &TestApp, name: &str, text: &str) -> Response {
    let file = json!({ "name": name, "content_type": "text/plain", "data": BASE64_STANDARD.encode(text) });
    app.staff("super").post("/v1/roster/holidays", json!({ "file": file, "timezone": "Asia/Shanghai" })).await
}

fn kinds(file: &Value) -> Vec<String> {
    file["days"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(date, day)| format!("{date} {}", day["kind"].as_str().unwrap()))
        .collect()
}

#[tokio::test]
async fn each_way_of_writing_a_day_is_read() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    let two_days: &[&str] = &["2025-05-01 holiday", "2025-05-02 holiday"];
    let cases: [(&[&str], &[&str]); 13] = [
        (
            &["SUMMARY:劳动节 假期 第1天/共1天|DTSTART;VALUE=DATE:20250501|DTEND;VALUE=DATE:20250501"],
            &["2025-05-01 holiday"],
        ),
        (
            &["SUMMARY;LANGUAGE=en-us:May| Day|DTSTART;TZID=\"China Standard Time\":20250501T000000|\
                 DTEND;TZID=\"China Standard Time\":20250503T000000|BEGIN:VALARM|TRIGGER:-PT15M|END:VALARM"],
            two_days,
        ),
        (
            &[
                "SUMMARY:劳动节|DESCRIPTION:公众假期|DTSTART;VALUE=DATE:20250501",
                "SUMMARY:植树节|DESCRIPTION:节日\\n如需隐藏，请前往 Google 日历的设置 > 中国节假日|DTSTART;VALUE=DATE:20250312",
            ],
            &["2025-05-01 holiday"],
        ),
        (&["SUMMARY:劳动节|DTSTART;VALUE=DATE:20250501|DTEND;VALUE=DATE:20250503"], two_days),
        (&["SUMMARY:May Day|DTSTART;VALUE=DATE:20250501|DURATION:P2D"], two_days),
        (&["SUMMARY:May Day|DTSTART:20250430T160000Z|DTEND:20250502T160000Z"], two_days),
        (
            &[
                "SUMMARY:May Day|DTSTART;TZID=China Standard Time:20250501T000000|DTEND;TZID=China Standard Time:20250502T235959",
            ],
            two_days,
        ),
        (&["SUMMARY:Non-working day|DTSTART:20250501"], &["2025-05-01 holiday"]),
        (&["SUMMARY:劳动节 补班|DTSTART:20250427T090000|DTEND:20250427T180000"], &["2025-04-27 working"]),
        (&["SUMMARY:劳动节（班）|DTSTART;VALUE=DATE:20250427"], &["2025-04-27 working"]),
        (
            &[
                "SUMMARY:劳动节（休）|DTSTART;VALUE=DATE:20250501|X-APPLE-SPECIAL-DAY:WORK-HOLIDAY",
                "SUMMARY:立夏|DTSTART;VALUE=DATE:20250505",
            ],
            &["2025-05-01 holiday"],
        ),
        (
            &[
                "SUMMARY:Thanksgiving|DTSTART;VALUE=DATE:20001123|RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH|EXDATE;VALUE=DATE:20261126",
            ],
            &["2025-11-27 holiday", "2027-11-25 holiday"],
        ),
        (
            &[
                "UID:x|SUMMARY:Outing|DTSTART;VALUE=DATE:20250601|RRULE:FREQ=YEARLY;UNTIL=20260601",
                "UID:x|SUMMARY:Outing|RECURRENCE-ID;VALUE=DATE:20250601|DTSTART;VALUE=DATE:20250602",
            ],
            &["2025-06-02 holiday", "2026-06-01 holiday"],
        ),
    ];
    for (events, expected) in cases {
        assert_eq!(kinds(&read(&app, &calendar(events)).await.ok()), expected, "{events:?}");
    }
}

#[tokio::test]
async fn events_that_close_no_day_are_named_and_left_out() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    let text = calendar(&[
        "SUMMARY:May Day|DTSTART;VALUE=DATE:20250501",
        "SUMMARY:Meeting|DTSTART:20250502T090000|DTEND:20250502T100000",
        "SUMMARY:Mother's Day|DESCRIPTION:Observance|DTSTART;VALUE=DATE:20250511",
        "SUMMARY:Outing|STATUS:CANCELLED|DTSTART;VALUE=DATE:20250512",
    ]);
    let file = read(&app, &format!("\u{feff}{}", text.replace('\r', ""))).await.ok();
    assert_eq!(kinds(&file), ["2025-05-01 holiday"]);
    assert_eq!(file["ignored"], json!(["Meeting", "Mother's Day", "Outing"]));
}

#[tokio::test]
async fn a_file_that_an_editor_has_touched_reads_the_same() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    let clean = calendar(&["SUMMARY:May Day|DESCRIPTION:Closed|DTSTART;VALUE=DATE:20250501"]);
    let expected = read(&app, &clean).await.ok();
    for text in [
        clean.replace('\n', ""),
        clean.replace('\r', "\r\r"),
        clean.replace('\r', " \r"),
        clean.replace("DTSTART", "dtstart"),
        clean.replace("Closed", &"Sales begin: 9:00. ".repeat(9)),
    ] {
        assert_eq!(read(&app, &text).await.ok(), expected, "{text:?}");
    }
}

#[tokio::test]
async fn a_bad_file_is_refused_with_its_cause() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    let good = calendar(&["SUMMARY:May Day|DTSTART;VALUE=DATE:20250501"]);
    for (text, cause) in [
        ("date,name\n2025-05-01,May Day".to_owned(), "not one iCalendar"),
        (good[..60].to_owned(), "cut short"),
        (good.replace("May", "\u{fffd}"), "not UTF-8"),
        (good.replace("20250501", "2025-05-01"), "`May Day` has no DTSTART"),
        (good.replace("2025", "2019"), "no whole-day event from 2025-03-05"),
        (good.replace("SUMMARY", &format!("{}SUMMARY", "BEGIN:X\n".repeat(50_000))), "without their END"),
        (calendar(&["SUMMARY:Tick|DTSTART:20250501T000000Z|RRULE:FREQ=MINUTELY"]), "`Tick` repeats too often"),
    ] {
        let message = read(&app, &text).await.refused(400);
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn each_way_of_keeping_a_list_gives_the_same_days() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    for list in [
        "date,name\n2025-04-27,Working day\n2025-05-01,May Day\n2025-05-02,May Day",
        "2025/5/1,Thursday,May Day\n2025/5/2,Friday,May Day\n2025/4/27,Sunday,Working day",
        "\u{feff}Holidays 2025;;\r\nUpdated;2025-06-01;\r\n\r\nName;Start date;End date\r\n\
         May Day;01.05.2025;02.05.2025\r\nWorking day;27.04.2025;\r\nTotal;;",
        "Holiday,Date\nMay Day,\"May 1, 2025\"\nMay Day,2-May-2025\nWorking day,4/27/2025 0:00",
        "节日,放假日期,补班日期\n劳动节,2025年5月1日至2025年5月2日,2025年4月27日",
        "节日,放假日期,调休日期\n劳动节,2025-05-01至2025-05-02,2025-04-27",
        "Name,Date,Created date,Last updated\nMay Day,2025-05-01~2025-05-02,2025-03-20,2025-05-05\nWorking day,2025-04-27",
        "Subject,Start Date,Start Time,End Date,End Time,All day event,Reminder Date\n\
         May Day,5/1/2025,12:00:00 AM,5/3/2025,12:00:00 AM,True,4/30/2025\n\
         Standup,5/6/2025,9:00:00 AM,5/6/2025,9:30:00 AM,False,5/6/2025\n\
         Working day,4/27/2025,12:00:00 AM,4/28/2025,12:00:00 AM,True,4/26/2025",
        "日期,名称,调休\n2025-04-27,劳动节,上班\n2025-05-01~2025-05-02,劳动节,",
        "Holiday,Date (updated),Make-up day\nMay Day,2025-05-01~2025-05-02,2025-04-27",
        "日期,名称,是否放假\n20250427,劳动节,否\n20250501,劳动节,是\n20250502,劳动节,是",
        "日期\t名称\t类型\t备注\n2025.4.27\t劳动节\t补班\n2025.5.1~2025.5.2\t劳动节\t放假\t4月27日上班",
    ] {
        let file = upload(&app, "holidays.csv", list).await.ok();
        assert_eq!(kinds(&file), ["2025-04-27 working", "2025-05-01 holiday", "2025-05-02 holiday"], "{list}");
        assert!(["May Day", "劳动节"].contains(&file["days"]["2025-05-01"]["name"].as_str().unwrap()), "{list}");
    }
}

#[tokio::test]
async fn a_date_that_could_be_misread_is_refused_by_name() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    for (cell, code) in [
        ("01/05/2025", "ambiguous_date"),
        ("5月1日", "bad_date"),
        ("2025年5月1日至5日", "bad_date"),
        ("45778", "bad_date"),
        ("2025-02-30", "bad_date"),
    ] {
        let refusal = upload(&app, "holidays.csv", &format!("date,name\n2025-10-01,A\n{cell},B")).await;
        assert_eq!((&refusal.body["error"]["code"], &refusal.body["error"]["subject"]), (&json!(code), &json!(cell)));
        assert!(refusal.refused(400).starts_with("row 3:"));
    }
}

#[tokio::test]
async fn each_pair_of_headings_gives_the_days_between() {
    let app = TestApp::builder().staff(&["super"]).start().await;
    for headings in [
        "Date From,Date To",
        "Holiday Start Date,Holiday End Date",
        "date_start,date_end",
        "开始日期,终止日期",
        "Start,Finish",
    ] {
        let file = upload(&app, "holidays.csv", &format!("{headings}\n2025-05-01,2025-05-03")).await.ok();
        assert_eq!(kinds(&file), ["2025-05-01 holiday", "2025-05-02 holiday", "2025-05-03 holiday"], "{headings}");
    }
}
