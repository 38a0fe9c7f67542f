//! Cutting into passages, on mutations of real documents.

use crate::outline::length;
use crate::{Sheet, complete, markdown, plain, table};

const POLICY: &str = "第一章 退货\n\n签收七天内可退货，但是定制商品除外。运费由买家承担；质量问题不在此列。\n一、条件\n（1）包装完好、\
    配件齐全\n- Goods must be unused. Refunds take five days, unless the bank is slower! Ask us? Yes.\n\n2. Keep the receipt";
const TABLE: &str = "Price list;;\n\nItem;Fee;Days\n刻字;\"12,5\";2\n\"Gift\nwrap\";3;\n";

#[test]
fn plain_text_loses_no_word() {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    reach_fuzz::texts(&[POLICY, &POLICY.replace('\n', " ").repeat(4), &"字".repeat(700)], 300, |text| {
        let pieces = plain::read_text(text).pieces;
        let headings: String = pieces.iter().flat_map(|piece| &piece.section).map(|heading| letters(heading)).collect();
        let body: String = pieces.iter().map(|piece| letters(&piece.text)).collect();
        assert!(text.lines().map(letters).all(|line| body.contains(&line) || headings.contains(&line)));
        assert!(pieces.iter().all(|piece| (1..=600).contains(&length(&piece.text))));
    });
}

#[test]
fn a_completed_passage_holds_its_hit_and_keeps_to_its_budget() {
    let samples = [include_str!("files/returns.md"), include_str!("files/returns.html"), POLICY, TABLE];
    reach_fuzz::texts(&samples, 150, |text| {
        // Not through `read`, which would catch a panic.
        for document in [markdown::read(text), markdown::read_html(text), table::read_delimited(text)] {
            let pieces = document.map_or_default(|document| document.pieces);
            for (at, piece) in pieces.iter().enumerate().take(8) {
                let completed = complete(&pieces, at, 200).text;
                assert!(completed.contains(&piece.text) && length(&completed) <= length(&piece.text).max(200));
            }
        }
    });
}

#[test]
fn a_heading_that_follows_another_section_counts_against_the_budget() {
    let text = "# Returns\n\nGifts cannot be returned.\n\n## A long heading about the time limit\n\nThirty days.";
    let pieces = markdown::read(text).unwrap().pieces;
    for budget in 20..120 {
        assert!(length(&complete(&pieces, 1, budget).text) <= budget, "{budget}");
    }
}

#[test]
fn a_sheet_is_square_and_names_each_column_once() {
    reach_fuzz::texts(&[TABLE, "a,b,,a\n1,2,3,4\n", "sep=|\nid|n\n7|8"], 1000, |text| {
        let Ok(Sheet { columns, rows }) = Sheet::read("a.csv", text.as_bytes(), None) else { return };
        assert!(rows.iter().all(|row| row.len() == columns.len()));
        assert!(columns.iter().enumerate().all(|(at, name)| !name.is_empty() && !columns[..at].contains(name)));
    });
}
