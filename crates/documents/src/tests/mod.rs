//! One policy in each format, and files as people save them.

mod fuzz;
mod sheets;

use super::*;

macro_rules! sample {
    ($name:literal) => {
        read($name, include_bytes!(concat!("files/", $name)))
    };
}

fn texts(read: Result<Document, Unreadable>) -> Vec<String> {
    read.unwrap().pieces.into_iter().map(|piece| piece.text).collect()
}

#[test]
fn markdown_html_and_word_give_the_same_passages() {
    let pieces = sample!("returns.md").unwrap().pieces;
    assert_eq!(pieces[0].section, ["Returns", "Window"]);
    assert_eq!(pieces[1].text, "Service: Engraving; Fee: 12");
    assert_eq!(sample!("returns.html").unwrap().pieces, pieces);
    assert_eq!(sample!("returns.docx").unwrap().pieces, pieces);
}

#[test]
fn a_pdf_gives_its_paragraphs_or_the_reason_that_it_cannot() {
    assert_eq!(texts(sample!("returns.pdf")), ["Goods can be returned within 7 days.", "Invoices follow dispatch."]);
    assert!(matches!(sample!("locked.pdf"), Err(Unreadable::Encrypted)));
    assert!(matches!(sample!("scan.pdf"), Err(Unreadable::Scanned)));
}

#[test]
fn a_pdf_with_some_scanned_pages_gives_the_rest_and_names_them() {
    let mixed = sample!("mixed.pdf").unwrap();
    assert_eq!(mixed.scanned_pages, [2, 4]);
    assert!(mixed.pieces[0].text.starts_with("Goods can be returned"));
    let whole = read_whole("a.pdf", include_bytes!("files/mixed.pdf")).unwrap();
    assert!(whole.lines().next().unwrap().ends_with("OCR: 2, 4]"), "{whole}");
}

#[test]
fn a_pdf_that_leaves_its_chinese_font_to_the_reader_is_read_or_blames_the_font() {
    assert_eq!(texts(sample!("chinese.pdf")), ["签收七天内可退货。"]);
    let mut legacy = include_bytes!("files/chinese.pdf").to_vec();
    let at = legacy.windows(12).position(|name| name == b"UniGB-UCS2-H").unwrap();
    legacy[at..at + 12].copy_from_slice(b"GBK-EUC-H   ");
    assert!(matches!(read("a.pdf", &legacy), Err(Unreadable::Fonts)));
}

#[test]
fn a_workbook_shows_dates_and_percentages_as_excel_does() {
    assert_eq!(texts(sample!("fees.xlsx")), ["Service: Engraving; Fee: 12.5; Since: 2025-01-31; Discount: 15%"]);
}

#[test]
fn a_row_names_its_columns_however_the_table_was_saved() {
    let unicode = "\u{feff}Item\tFee\tDays\r\n刻字\t12\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        "\u{feff}Item;Fee;Days\r\n\r\n刻字;12;2\r\n",
        "Price list,,\nItem,Fee,Days\n刻字,12,2",
        "What,Terms,\nItem,Fee,Days\n刻字,12,2",
    ];
    for bytes in saved.map(Vec::from).into_iter().chain([unicode]) {
        assert_eq!(texts(read("fees.CSV", &bytes)).last().unwrap(), "Item: 刻字; Fee: 12; Days: 2");
    }
}

#[test]
fn a_late_list_item_comes_with_its_lead_in_within_the_budget() {
    let items: String = (1..60).map(|number| format!("- goods of kind number {number}\n")).collect();
    let pieces = read("a.md", format!("These are final sale:\n\n{items}").as_bytes()).unwrap().pieces;
    let completed = complete(&pieces, pieces.len() - 1, 600);
    assert!(completed.text.starts_with("These are final sale:") && completed.text.ends_with("number 59"));
    assert!(completed.text.chars().count() <= 600);
    assert!(complete(&pieces, pieces.len() - 1, 10).is_partial);
}

#[test]
fn a_hit_comes_with_the_conditions_above_it_and_exceptions_in_subsections_or_tables() {
    let policy = "# Returns\n\nAll of this is only for members.\n\n## Window\n\nReturn within 7 days.\n\n\
                  ## Invoices\n\nInvoices must be signed.\n\n## Exceptions\n\n| Goods | Days |\n|-|-|\n| Food | 0 |\n\n\
                  ### Software\n\nA broken seal ends it.";
    let text = complete(&read("a.md", policy.as_bytes()).unwrap().pieces, 1, 600).text;
    assert!(["members", "Food", "broken seal"].iter().all(|part| text.contains(part)), "{text}");
    assert!(!text.contains("signed"), "{text}");
}

#[test]
fn a_misspelt_expiry_is_refused_and_another_tool_s_key_is_not() {
    let with = |key: &str| crate::read("a.md", format!("---\n{key}: 2026-01-01\n---\nText").as_bytes());
    for key in ["expire_at", "Expires_At", "expiryDate", "valid until", "effective_date", "失效日期"] {
        assert!(with(key).err().is_some_and(|why| why.to_string().contains(key)), "{key}");
    }
    for key in ["expiresAt", "date", "effective_rate", "expiry_reminder"] {
        assert!(with(key).is_ok(), "{key}");
    }
}
