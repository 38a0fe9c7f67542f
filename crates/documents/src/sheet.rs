//! One table of a CSV or Excel file, as rows under named columns.

use crate::table::{self, Grid};
use crate::{Unreadable, extension, package, text};

const TOTALS: [&str; 6] = ["total", "totals", "grand total", "合计", "总计", "總計"];
const UNITS: &str = "% pc pcs piece pieces unit units g kg t lb mm cm m km ml l h min day days \
                     $ € £ ¥ ￥ cny rmb usd eur gbp jpy hkd 元 万元 美元 件 个 台 套 箱 只 克 千克 公斤 吨 米 天";

type NumberedRow = (usize, Vec<String>);

#[derive(Debug, PartialEq, Eq)]
pub struct Sheet {
    /// No two are alike, and none is empty.
    pub columns: Vec<String>,
    /// Each is as long as `columns`.
    pub rows: Vec<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadSheet {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("it has no sheet `{wanted}`; its sheets are {}", known.join(", "))]
    Missing { wanted: String, known: Vec<String> },
    #[error("its row {0} has more cells than the header; put quotes around values that hold the separator")]
    Overfull(usize),
    #[error("its row {0} or its row {1} could be the header; delete what is above the header, and name every column")]
    TwoHeaders(usize, usize),
}

impl Sheet {
    pub fn is_in(file: &str) -> bool {
        matches!(extension(file).as_str(), "csv" | "tsv" | "xlsx")
    }

    /// Without a `sheet`, a workbook's first visible one that holds a table, since a cover sheet may come before it.
    pub fn read(file: &str, bytes: &[u8], sheet: Option<&str>) -> Result<Self, BadSheet> {
        if extension(file) != "xlsx" {
            return Self::of(table::delimited(&text(bytes)?)?);
        }
        let mut sheets = table::sheets(package(bytes)?.into_inner())?;
        let found = match sheet {
            Some(wanted) => sheets.iter().position(|(name, _)| name == wanted),
            None if sheets.is_empty() => None,
            None => Some(sheets.iter().position(|(_, rows)| table::header(rows).is_some()).unwrap_or(0)),
        };
        match (found, sheet) {
            (Some(at), _) => Self::of(sheets.swap_remove(at).1),
            (None, None) => Err(Unreadable::Empty.into()),
            (None, Some(wanted)) => Err(BadSheet::Missing {
                wanted: wanted.into(),
                known: sheets.into_iter().map(|(name, _)| name).collect(),
            }),
        }
    }

    /// Every table of the file with no header assumed: the rows that are not blank, each with its number from 1.
    pub fn numbered_rows(file: &str, bytes: &[u8]) -> Result<Vec<Vec<NumberedRow>>, Unreadable> {
        let grids = match extension(file).as_str() {
            "xlsx" => table::sheets(package(bytes)?.into_inner())?.into_iter().map(|(_, grid)| grid).collect(),
            _ => vec![table::delimited(&text(bytes)?)?],
        };
        Ok(grids.into_iter().map(|grid| table::filled_rows(grid).collect()).collect())
    }

    fn of(grid: Grid) -> Result<Self, BadSheet> {
        let (numbers, rows): (Vec<_>, Grid) = table::filled_rows(grid).unzip();
        let header = table::header(&rows).unwrap_or(0);
        let names = rows.get(header).ok_or(Unreadable::Empty)?;
        if let Some(rival) = table::rival(&rows, header) {
            return Err(BadSheet::TwoHeaders(numbers[rival], numbers[header]));
        }
        let overfull =
            rows.iter().skip(header).position(|row| row.iter().skip(names.len()).any(|cell| !cell.is_empty()));
        if let Some(at) = overfull {
            return Err(BadSheet::Overfull(numbers[header + at]));
        }
        let mut body: Vec<_> = rows[header + 1..].iter().filter(|row| *row != names).collect();
        if body.split_first().is_some_and(|(first, below)| gives_units(first, below)) {
            body.remove(0);
        }
        if body.split_last().is_some_and(|(last, above)| gives_totals(last, above)) {
            body.pop();
        }
        let is_used = |at: &usize| {
            !names[*at].is_empty() || body.iter().any(|row| row.get(*at).is_some_and(|cell| !cell.is_empty()))
        };
        let used: Vec<_> = (0..names.len()).filter(is_used).collect();
        let name = |&at: &usize| match &names[at] {
            name if name.is_empty() => format!("column {}", at + 1),
            name if names[..at].contains(name) => format!("{name} (column {})", at + 1),
            name => name.clone(),
        };
        let cells = |row: &&Vec<String>| used.iter().map(|at| row.get(*at).cloned().unwrap_or_default()).collect();
        Ok(Self { columns: used.iter().map(name).collect(), rows: body.iter().map(cells).collect() })
    }
}

/// Known units, each above a column of numbers, and otherwise only dashes.
fn gives_units(row: &[String], below: &[&Vec<String>]) -> bool {
    let mut units = filled_cells(row).filter(|(_, cell)| *cell != "-").peekable();
    units.peek().is_some()
        && units.all(|(at, cell)| {
            let unit = cell.trim_matches(['(', ')', '[', ']', '（', '）']).to_lowercase();
            let mut cells = column(below, at).peekable();
            unit.split('/').all(|part| UNITS.split(' ').any(|known| known == part))
                && cells.peek().is_some()
                && cells.all(|cell| number(cell, '.').or(number(cell, ',')).is_some())
        })
}

/// Total is also a brand, so the label is not enough: every other cell must be the sum of its column.
fn gives_totals(row: &[String], above: &[&Vec<String>]) -> bool {
    let cells: Vec<_> = filled_cells(row).collect();
    let [(_, label), sums @ ..] = &cells[..] else { return false };
    let is_sum = |at: usize, cell: &str, point: char| {
        let sum: f64 = column(above, at).filter_map(|cell| number(cell, point)).sum();
        number(cell, point).is_some_and(|total| (total - sum).abs() < 0.005)
    };
    // The sum of one row is that row, so only a gap tells its total from a second row.
    let is_telling = above.len() > 1 || above.first().is_some_and(|only| filled_cells(only).count() > cells.len());
    TOTALS.contains(&label.trim_end_matches([':', '：']).to_lowercase().as_str())
        && is_telling
        && !sums.is_empty()
        && sums.iter().all(|(at, cell)| is_sum(*at, cell, '.') || is_sum(*at, cell, ','))
}

fn filled_cells(row: &[String]) -> impl Iterator<Item = (usize, &String)> {
    row.iter().enumerate().filter(|(_, cell)| !cell.is_empty())
}

fn column<'a>(rows: &[&'a Vec<String>], at: usize) -> impl Iterator<Item = &'a String> {
    rows.iter().filter_map(move |row| row.get(at)).filter(|cell| !cell.is_empty())
}

/// Whatever its currency sign and its grouping, given its decimal point.
fn number(cell: &str, point: char) -> Option<f64> {
    let digits = cell.replace(|sign: char| !(sign.is_alphanumeric() || sign == '-' || sign == point), "");
    digits.replace(point, ".").parse().ok()
}
