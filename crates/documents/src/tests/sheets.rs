//! Tables as a look-up reads them.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{BadSheet, Sheet};

/// The header and the rows, as `a|b / 1|2`.
fn shown(file: &str, bytes: &[u8]) -> String {
    match Sheet::read(file, bytes, None) {
        Ok(Sheet { columns, rows }) => {
            [columns].into_iter().chain(rows).map(|row| row.join("|")).collect::<Vec<_>>().join(" / ")
        }
        Err(why) => why.to_string(),
    }
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shown("a.csv", text.as_bytes()), *expected, "{text}");
    }
}

/// A cell that is a number is formatted as a duration.
fn workbook(rows: &[[&str; 2]], merged: &[&str]) -> Vec<u8> {
    let row = |(number, cells): (u32, &[&str; 2])| {
        let cell = |(column, text): (char, &&str)| match text.parse::<f64>() {
            _ if text.is_empty() => String::new(),
            Ok(days) => format!(r#"<c r="{column}{number}" s="1"><v>{days}</v></c>"#),
            Err(_) => format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>"#),
        };
        format!(r#"<row r="{number}">{}</row>"#, ('B'..).zip(cells).map(cell).collect::<String>())
    };
    let rows: String = (2..).zip(rows).map(row).collect();
    let merged: String = merged.iter().map(|area| format!(r#"<mergeCell ref="{area}"/>"#)).collect();
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, target| {
        format!(r#"<Relationships><Relationship Id="r1" Type="{kinds}/{kind}" Target="{target}"/></Relationships>"#)
    };
    let sheets = r#"<sheets><sheet name="One" sheetId="1" r:id="r1"/></sheets>"#;
    let formats = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="46"/></cellXfs>"#;
    let cells = format!("<sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells>");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kinds}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/one.xml")),
        ("xl/styles.xml", format!("<styleSheet>{formats}</styleSheet>")),
        ("xl/worksheets/one.xml", format!("<worksheet>{cells}</worksheet>")),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_merged_cell_belongs_to_each_of_its_rows() {
    let rows = [["zone", "city"], ["East", "Suzhou"], ["", "Wuxi"], ["West", "Xining"], ["", ""], ["", "Macau"]];
    let book = workbook(&rows, &["B3:B4", "B5:B6", "C5:C6", "A1:A9", "F2:F900"]);
    assert_eq!(shown("a.xlsx", &book), "zone|city / East|Suzhou / East|Wuxi / West|Xining / |Macau");
}

#[test]
fn a_duration_is_no_date() {
    assert_eq!(shown("a.xlsx", &workbook(&[["job", "takes"], ["A", "1.53125"]], &[])), "job|takes / A|36:45:00");
}

#[test]
fn a_quote_that_is_never_closed_is_refused_with_its_row() {
    check(&[
        ("a,b\n1,2\n\n3,\"big\n5,6\n", "a quote in its row 4 is never closed; close it or remove it"),
        ("a,b\n1,5\" pipe\n2,\"two\nlines\"", "a|b / 1|5\" pipe / 2|two lines"),
    ]);
}

#[test]
fn the_separator_is_the_named_one_or_else_the_one_least_likely_in_a_value() {
    check(&[
        ("sku;price, CNY\nA;42,5", "sku|price, CNY / A|42,5"),
        ("sku\tprice, CNY\nA\t42,5", "sku|price, CNY / A|42,5"),
        ("sep=,\r\nsku,size;fit\r\nA,M;slim", "sku|size;fit / A|M;slim"),
        ("sku,tags\nA,new;red", "sku|tags / A|new;red"),
    ]);
}

#[test]
fn labels_with_their_values_are_no_header() {
    check(&[
        ("Supplier:,Acme,Date:,2025-03-01\nsku,price\nA,5", "sku|price / A|5"),
        ("报价单,日期：,2025-03-01\nsku,price\nA,5", "sku|price / A|5"),
        ("sku:,price:\nA,5", "sku:|price: / A|5"),
        ("sku,price:,note\nA,5,new", "sku|price:|note / A|5|new"),
    ]);
}

#[test]
fn units_and_totals_are_left_out_only_where_they_cannot_be_data() {
    check(&[
        ("sku,n,price\n,pcs,CNY\nA,1,2.5\nB,2,4\nTotal,3,6.5", "sku|n|price / A|1|2.5 / B|2|4"),
        ("sku;n;price\n;(件);元/件\nA;1;2,5\nB;2;4\n合计：;;6,5", "sku|n|price / A|1|2,5 / B|2|4"),
        ("sku,n,price\n,-,$\nA,1,2", "sku|n|price / A|1|2"),
        ("brand,n,price\nShell,1,40\nBP,2,45\nTotal,3,50", "brand|n|price / Shell|1|40 / BP|2|45 / Total|3|50"),
        ("brand,price\nShell,40\nTotal,40", "brand|price / Shell|40 / Total|40"),
        ("sku,n,price\n,none,TBD\nA,1,2", "sku|n|price / |none|TBD / A|1|2"),
        ("sku,unit,currency\n,pcs,CNY\nA,kg,USD", "sku|unit|currency / |pcs|CNY / A|kg|USD"),
    ]);
}

#[test]
fn a_markdown_fence_is_no_row() {
    check(&[("```csv\nid,name\n1,Ann\n```\n", "id|name / 1|Ann"), ("```\nid\n1\n2\n```", "id / 1 / 2")]);
}

#[test]
fn remarks_beside_a_row_do_not_make_it_the_header() {
    let names = "item|cover|column 3|column 4";
    check(&[
        ("item,cover,,\nKettle,2,,\nLamp,1,seen,Bob", &format!("{names} / Kettle|2|| / Lamp|1|seen|Bob")),
        ("item,cover,,\nA,no,,\nB,no,,\nC,no,seen,Bob", &format!("{names} / A|no|| / B|no|| / C|no|seen|Bob")),
        ("Prices,2027\nsku,price,cut,note\nA,5,,\nB,6,,", "sku|price|cut|note / A|5|| / B|6||"),
        ("Prices,Acme,,\nsku,n,unit,price\nA,1,kg,5", "sku|n|unit|price / A|1|kg|5"),
    ]);
}

#[test]
fn a_header_that_cannot_be_told_from_a_row_with_remarks_is_refused() {
    let refusal = BadSheet::TwoHeaders(1, 2).to_string();
    check(&[
        ("item,cover,,\nKettle,no,seen,Bob\nLamp,yes,,", &refusal),
        ("Cover,Acme,,\nitem,cover,note,by\nKettle,no,,\nLamp,yes,,", &refusal),
        ("Cover,Acme,\nitem,cover,by\nKettle,no,Bob\nLamp,yes,Mei", "item|cover|by / Kettle|no|Bob / Lamp|yes|Mei"),
    ]);
}
