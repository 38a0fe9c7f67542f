//! Tables, from any format. Each row becomes a passage that names its columns.

use std::io::Cursor;

use calamine::{Data, DataType, Dimensions, Reader, SheetVisible, Style, Xlsx};

use crate::outline::{Outline, tidy};
use crate::{Document, Unreadable};

/// A sheet is laid out in memory from its first cell to its last.
const MOST_CELLS: u64 = 5_000_000;
/// Lines of several cells that may stand above a header whose columns are seldom filled.
const MOST_TITLES: usize = 2;

pub(crate) type Grid = Vec<Vec<String>>;

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_words(row: &[String]) -> bool {
    !row.iter().any(|cell| cell.contains(char::is_numeric))
}

/// The rows that are not blank, tidied, each with its number from 1.
pub(crate) fn filled_rows(rows: Grid) -> impl Iterator<Item = (usize, Vec<String>)> {
    let rows = rows.into_iter().map(|row| row.iter().map(|cell| tidy(cell)).collect::<Vec<_>>());
    (1..).zip(rows).filter(|(_, row)| filled(row) > 0)
}

/// Which row names the columns.
pub(crate) fn header(rows: &[Vec<String>]) -> Option<usize> {
    // Lines above the header, such as a title or a date, fill fewer columns than the table does.
    let first_of = |width| rows.iter().position(|row| filled(row) > 1 && 2 * filled(row) > width && !is_caption(row));
    let widest = rows.iter().filter(|row| !is_caption(row)).map(|row| filled(row)).max().unwrap_or_default();
    let usual = usual_width(rows);
    // A row that is wider than the rest either names columns that are seldom filled, or has remarks beside it.
    let (header, width) = match (first_of(usual), first_of(widest)) {
        (Some(early), Some(wide)) if wide > early + MOST_TITLES || wide > early && !is_words(&rows[wide]) => {
            (Some(early), usual)
        }
        (_, wide) => (wide, widest),
    };
    // A row that names groups of columns has gaps, and the columns' own names come under it.
    let names_columns = |at: usize| {
        let has_gaps = rows[at].iter().skip(1).any(String::is_empty) && filled(&rows[at]) < width;
        !(has_gaps && rows.get(at + 1).is_some_and(|next| filled(next) >= width && is_words(next)))
    };
    header.map(|at| if names_columns(at) { at } else { at + 1 })
}

/// An earlier row that could as well be the header. Without numbers, a row with remarks looks like one under a title.
pub(crate) fn rival(rows: &[Vec<String>], header: usize) -> Option<usize> {
    let width = usual_width(rows).max(2);
    let earlier = rows[..header].iter().position(|row| filled(row) >= width && is_words(row) && !is_caption(row));
    earlier.filter(|_| rows[header..].iter().all(|row| is_words(row)))
}

/// How many columns are filled in more than a few rows.
fn usual_width(rows: &[Vec<String>]) -> usize {
    let mut uses = Vec::new();
    for row in rows.iter().filter(|row| !is_caption(row)) {
        uses.resize(uses.len().max(row.len()), 0);
        uses.iter_mut().zip(row).for_each(|(uses, cell)| *uses += usize::from(!cell.is_empty()));
    }
    uses.into_iter().filter(|uses| *uses > 1 && 5 * uses >= rows.len()).count()
}

/// Labels with their values, as in `Supplier:,Acme,Date:,2025-03-01`. Labels alone may well be a header.
fn is_caption(row: &[String]) -> bool {
    let is_label = |cell: &String| cell.ends_with([':', '：']);
    let mut cells = row.iter().filter(|cell| !cell.is_empty());
    cells.next().is_some_and(is_label) && !cells.all(is_label)
        || row.array_windows().any(|[label, value]| is_label(label) && value.starts_with(char::is_numeric))
}

pub(crate) fn add(outline: &mut Outline, rows: Grid) {
    let rows: Grid = filled_rows(rows).map(|(_, row)| row).collect();
    let header = header(&rows);
    let (above, table) = rows.split_at(header.filter(|header| header + 1 < rows.len()).unwrap_or(rows.len()));
    above.iter().for_each(|row| outline.paragraph(&row.join(" ")));
    let Some((names, rows)) = table.split_first() else { return };
    for row in rows.iter().filter(|row| *row != names) {
        let cells = row.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let labelled = cells.map(|(column, cell)| match names.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("{name}: {cell}"),
            None => cell.clone(),
        });
        outline.row(&labelled.collect::<Vec<_>>().join("; "));
    }
}

pub(crate) fn read_delimited(text: &str) -> Result<Document, Unreadable> {
    let mut outline = Outline::default();
    add(&mut outline, delimited(text)?);
    Ok(outline.finish())
}

pub(crate) fn delimited(text: &str) -> Result<Grid, Unreadable> {
    // The reader does not report a quote that is left open, but such a quote swallows this row too.
    const LAST_ROW: &str = "end";
    let whole = format!("{text}\n{LAST_ROW}");
    // Excel separates with the list separator of its region, and may name it in a first line.
    let (named, text) = whole.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).unwrap_or(("", &whole));
    let records = |delimiter| {
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes()).into_records()
    };
    let rows_split = |delimiter: &u8| records(*delimiter).take(50).flatten().filter(|row| row.len() > 1).count();
    // The last wins a tie, since values hold commas far more often than semicolons or tabs.
    let likeliest = || b"|,;\t".iter().copied().max_by_key(rows_split);
    let named = named.bytes().next().filter(|sign| sign.is_ascii_punctuation() || b" \t".contains(sign));
    let rows =
        records(named.or_else(likeliest).unwrap_or(b',')).map(|row| Ok(row?.iter().map(str::to_owned).collect()));
    let mut rows: Grid = rows.collect::<csv::Result<_>>().map_err(Unreadable::damaged)?;
    // A table copied from a chat comes with its Markdown fence. Blanking it keeps the other rows' numbers.
    rows.iter_mut().filter(|row| matches!(&row[..], [cell] if cell.starts_with("```"))).for_each(Vec::clear);
    match rows.pop().and_then(|mut row| row.pop()) {
        Some(cell) if cell != LAST_ROW => {
            Err(Unreadable::OpenQuote(whole.lines().count() - cell.matches('\n').count()))
        }
        _ => Ok(rows),
    }
}

pub(crate) fn read_workbook(file: Cursor<&[u8]>) -> Result<Document, Unreadable> {
    let mut outline = Outline::default();
    for (name, rows) in sheets(file)? {
        outline.heading(1, &name);
        add(&mut outline, rows);
    }
    Ok(outline.finish())
}

/// Those that are visible and not empty, each with its name.
pub(crate) fn sheets(file: Cursor<&[u8]>) -> Result<Vec<(String, Grid)>, Unreadable> {
    let mut workbook = Xlsx::new(file).map_err(Unreadable::damaged)?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec().iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let cells = workbook.worksheet_cells_reader(&sheet.name).map(|cells| cells.dimensions().len());
        if cells.is_ok_and(|cells| cells > MOST_CELLS) {
            return Err(Unreadable::TooLarge);
        }
        let range = workbook.worksheet_range(&sheet.name).map_err(Unreadable::damaged)?;
        let Some((top, left)) = range.start() else { continue };
        let styles = workbook.worksheet_style(&sheet.name).map_err(Unreadable::damaged)?;
        let rows = range.rows().zip(top..).map(|(cells, row)| {
            cells.iter().zip(left..).map(|(cell, column)| shown(cell, styles.get((row, column)))).collect()
        });
        let mut rows: Grid = rows.collect();
        let merged = workbook.merge_cells_by_sheet_name(&sheet.name).map_err(Unreadable::damaged)?;
        fill_down(&mut rows, (top, left), &merged);
        sheets.push((sheet.name.clone(), rows));
    }
    Ok(sheets)
}

/// A cell that is merged over several rows belongs to each, though only the first stores it.
fn fill_down(rows: &mut Grid, (top, left): (u32, u32), merged: &[Dimensions]) {
    // A row with nothing of its own only makes the one above it taller.
    let is_blank: Vec<_> = rows.iter().map(|row| filled(row) == 0).collect();
    let covered = merged.iter().filter_map(|Dimensions { start, end }| {
        let (first, column) = (start.0.checked_sub(top)? as usize, start.1.checked_sub(left)? as usize);
        let below = first + 1..is_blank.len().min(end.0.checked_sub(top)? as usize + 1);
        Some(below.map(move |row| (first, row, column)))
    });
    for (first, row, column) in covered.flatten().take(MOST_CELLS as usize).filter(|(_, row, _)| !is_blank[*row]) {
        if let Some(text) = rows[first].get(column).cloned() {
            rows[row][column] = text;
        }
    }
}

fn shown(cell: &Data, style: Option<&Style>) -> String {
    // Excel shows 15 digits, which hides the noise in a computed 0.1 + 0.2.
    let rounded = |number: f64| format!("{number:.14e}").parse().unwrap_or(number);
    let format = style.and_then(|style| style.number_format.as_ref()).map_or("", |format| &format.format_code);
    match (cell, cell.is_datetime().then(|| cell.as_datetime()).flatten()) {
        (Data::DateTime(span), _) if span.is_duration() => {
            let seconds = (span.as_f64() * 86_400.0).round() as i64;
            let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        (_, Some(time)) if cell.as_f64().is_some_and(|days| days < 1.0) => time.time().to_string(),
        (_, Some(time)) if time.time() == chrono::NaiveTime::MIN => time.date().to_string(),
        (_, Some(time)) => time.to_string(),
        // Beyond 15 digits Excel has lost the rest, and zeros in their place would pass for an id.
        (Data::Float(number), _) if *number >= 1e15 => format!("{number:.5E}").replace('E', "E+"),
        // A postcode or an id keeps its leading zeros only through a format such as 00000.
        (Data::Float(number), _) if number.fract() == 0.0 && format.bytes().all(|sign| sign == b'0') => {
            format!("{number:0digits$}", digits = format.len())
        }
        (Data::Float(number), _) if is_percentage(format) => format!("{}%", rounded(number * 100.0)),
        (Data::Float(number), _) => rounded(*number).to_string(),
        _ => cell.to_string(),
    }
}

/// A sign that is quoted or escaped is mere text, and does not scale the number.
fn is_percentage(format: &str) -> bool {
    format.split('"').step_by(2).any(|unquoted| unquoted.replace(r"\%", "").contains('%'))
}
