//! Reads users' files into passages, and finds what completes each one.

mod completion;
mod markdown;
mod outline;
mod pdf;
mod plain;
mod sheet;
mod table;
#[cfg(test)]
mod tests;
mod word;

use std::io::Cursor;
use std::path::Path;

pub use completion::{Completed, Reason, complete, is_condition};
pub use outline::{Document, Piece, Shape, sentences};
pub use sheet::{BadSheet, Sheet};

pub const LARGEST_FILE: u64 = 50 << 20;
/// What a Word or Excel file may hold once unpacked.
const LARGEST_UNPACKED: u128 = 200 << 20;
/// How Office's older formats begin. Its newer ones are wrapped in the same container when they have a password.
const COMPOUND_FILE: &[u8] = &[0xd0, 0xcf, 0x11, 0xe0];

/// Why a file gives no passages, and what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is larger than {} MB, or than {} MB unpacked; split it", LARGEST_FILE >> 20, LARGEST_UNPACKED >> 20)]
    TooLarge,
    #[error("this kind of file cannot be read; save it as Markdown, text, HTML, PDF, DOCX, XLSX or CSV")]
    Unsupported,
    #[error("it is encrypted; save a copy without a password")]
    Encrypted,
    #[error("its pages are scanned pictures with no text; run OCR on it")]
    Scanned,
    #[error("its fonts use an old encoding that cannot be read; print it to a new PDF")]
    Fonts,
    #[error("it has no text")]
    Empty,
    #[error("it is not UTF-8; save it as UTF-8 (in Excel, as \"CSV UTF-8\")")]
    Encoding,
    #[error("its front matter is wrong: {0}")]
    FrontMatter(String),
    #[error("a quote in its row {0} is never closed; close it or remove it")]
    OpenQuote(usize),
    #[error("it is damaged ({0}); open it and save it again")]
    Damaged(String),
}

impl Unreadable {
    /// A name for the cause, by which a console can put it in its own words.
    pub fn code(&self) -> &'static str {
        match self {
            Self::TooLarge => "too_large",
            Self::Unsupported => "unsupported",
            Self::Encrypted => "encrypted",
            Self::Scanned => "scanned",
            Self::Fonts => "fonts",
            Self::Empty => "empty",
            Self::Encoding => "encoding",
            Self::FrontMatter(_) => "front_matter",
            Self::OpenQuote(_) => "open_quote",
            Self::Damaged(_) => "damaged",
        }
    }

    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// Reads a file's content in the format that its `name` ends in.
pub fn read(name: &str, bytes: &[u8]) -> Result<Document, Unreadable> {
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(Unreadable::TooLarge);
    }
    let parse = || match extension(name).as_str() {
        "md" | "markdown" => markdown::read(&text(bytes)?),
        "txt" => Ok(plain::read_text(&text(bytes)?)),
        "html" | "htm" => markdown::read_html(&text(bytes)?),
        "pdf" => pdf::read(bytes),
        "docx" => word::read(package(bytes)?),
        "xlsx" => table::read_workbook(package(bytes)?.into_inner()),
        "csv" => table::read_delimited(&text(bytes)?),
        _ => Err(Unreadable::Unsupported),
    };
    // The PDF library panics on what it does not understand, and one file must not stop the rest.
    let document = std::panic::catch_unwind(parse)
        .map_err(|_| Unreadable::damaged("its structure or its fonts cannot be read"))??;
    if document.pieces.is_empty() { Err(Unreadable::Empty) } else { Ok(document) }
}

/// A file's text in one piece: a PDF's or a Word file's under its headings, and any other's as it is.
pub fn read_whole(name: &str, bytes: &[u8]) -> Result<String, Unreadable> {
    if !matches!(extension(name).as_str(), "pdf" | "docx") {
        return if bytes.starts_with(COMPOUND_FILE) { Err(Unreadable::Unsupported) } else { text(bytes) };
    }
    let Document { pieces, scanned_pages, .. } = read(name, bytes)?;
    let sections = pieces.chunk_by(|one, next| one.section == next.section);
    let lines = sections.flat_map(|pieces| pieces[0].section.iter().chain(pieces.iter().map(|piece| &piece.text)));
    // It comes first, so that it survives a cut.
    let gap = scan_warning(&scanned_pages).map(|warning| format!("[{warning}]"));
    Ok(gap.iter().chain(lines).map(String::as_str).collect::<Vec<_>>().join("\n"))
}

/// What a reader must know of a document's [`Document::scanned_pages`].
pub fn scan_warning(pages: &[u32]) -> Option<String> {
    let numbers: Vec<_> = pages.iter().map(u32::to_string).collect();
    (!pages.is_empty())
        .then(|| format!("these pages are pictures, whose words are missing until you run OCR: {}", numbers.join(", ")))
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Follows a byte order mark, so the UTF-16 that Windows calls "Unicode" reads too.
pub fn text(bytes: &[u8]) -> Result<String, Unreadable> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Unreadable::Encoding);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

type Package<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

fn package(bytes: &[u8]) -> Result<Package<'_>, Unreadable> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(Unreadable::Encrypted);
    }
    let package = zip::ZipArchive::new(Cursor::new(bytes)).map_err(Unreadable::damaged)?;
    if package.decompressed_size().is_some_and(|size| size > LARGEST_UNPACKED) {
        return Err(Unreadable::TooLarge);
    }
    Ok(package)
}
