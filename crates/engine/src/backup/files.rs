//! Which of a workspace's files go into a backup, and how they come back.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::iter::once;
use std::path::{Path, PathBuf};

use percent_encoding::{CONTROLS, percent_encode};
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::manifest::{Manifest, Zip};
use crate::platform;

pub const WORKSPACE: &str = "workspace";
/// Apart, because `observer.archive` may be anywhere.
pub const ARCHIVES: &str = "archives";

/// Folders that a tool makes again.
const REBUILT: [&str; 5] = [".cache", ".git", "__pycache__", "lost+found", "node_modules"];
/// A PEM file with a key and a whole chain of certificates is shorter.
const LONGEST_KEY_FILE: u64 = 64 << 10;

/// A file that its owner may expect in a backup, and must keep some other way.
#[derive(Debug)]
pub struct LeftOut {
    pub path: PathBuf,
    pub why: String,
}

pub struct Packer<'a, W: Write + Seek> {
    pub zip: &'a mut ZipWriter<W>,
    pub options: SimpleFileOptions,
    /// Paths without links, of what is saved some other way or is of no use later.
    pub skipped: Vec<PathBuf>,
    pub count: u64,
    pub left_out: Vec<LeftOut>,
}

impl<W: Write + Seek> Packer<'_, W> {
    /// Puts the folder's contents under `prefix`. A link is saved as what it leads to. Fails on what it cannot read,
    /// since a backup that passes for whole gets the older ones deleted.
    pub fn pack(&mut self, folder: &Path, prefix: &str) -> io::Result<()> {
        let mut entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    match error.io_error() {
                        Some(cause) => unless_gone(path, cause)?,
                        // A link to a folder above it, whose files are saved there.
                        None => self.leave_out(path, &error),
                    }
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(name_in_archive);
            let name = parts.fold(prefix.to_owned(), |name, part| format!("{name}/{part}"));
            let is_skipped = path.canonicalize().is_ok_and(|real| self.skipped.contains(&real));
            if kind.is_dir() && (is_skipped || is_rebuilt(path)) {
                entries.skip_current_dir();
            } else if kind.is_dir() {
                self.zip.add_directory(name, self.options.unix_permissions(0o700))?;
            } else if kind.is_file() && !is_skipped && !is_backup(path) {
                match open_unless_secret(path) {
                    Ok(Some(file)) => self.add(name, file).map_err(|cause| unsaved(path, &cause))?,
                    Ok(None) => self.leave_out(path, "it holds secrets"),
                    Err(cause) => unless_gone(path, &cause)?,
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, mut file: File) -> io::Result<()> {
        let mode = if platform::is_executable(&file.metadata()?) { 0o700 } else { 0o600 };
        self.zip.start_file(name, self.options.unix_permissions(mode))?;
        self.count += 1;
        io::copy(&mut file, self.zip).map(drop)
    }

    fn leave_out(&mut self, path: &Path, why: impl ToString) {
        self.left_out.push(LeftOut { path: path.to_owned(), why: why.to_string() });
    }
}

/// A file that was deleted since it was listed is no loss. Nor is an editor's lock, which is a link to nowhere.
fn unless_gone(path: &Path, cause: &io::Error) -> io::Result<()> {
    let is_lock = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(".#"));
    let is_gone = cause.kind() == io::ErrorKind::NotFound && (is_lock || !path.is_symlink());
    if is_gone { Ok(()) } else { Err(unsaved(path, cause)) }
}

fn unsaved(path: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(format!("{} cannot be saved: {cause}", path.display()))
}

fn is_rebuilt(folder: &Path) -> bool {
    REBUILT.iter().any(|name| folder.ends_with(name)) || folder.join("pyvenv.cfg").exists()
}

/// Or each backup kept in the workspace would hold all those before it.
fn is_backup(file: &Path) -> bool {
    Manifest::open(file).is_ok()
}

fn open_unless_secret(path: &Path) -> io::Result<Option<File>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.starts_with(".env") || name.ends_with(".env") {
        return Ok(None);
    }
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    Read::take(&mut file, LONGEST_KEY_FILE).read_to_end(&mut start)?;
    let is_key = start
        .split(|byte| *byte == b'\n')
        .any(|line| line.starts_with(b"-----BEGIN ") && line.trim_ascii_end().ends_with(b"PRIVATE KEY-----"));
    file.rewind().map(|()| (!is_key).then_some(file))
}

#[derive(Debug, Default)]
pub struct Unpacked {
    pub written: u64,
    /// Files that were there already, and are not as in the backup.
    pub kept: Vec<PathBuf>,
}

/// Writes what is under `prefix` into `folder`, apart from files that are already there.
pub fn unpack(zip: &mut Zip, prefix: &str, folder: &Path, tally: &mut Unpacked) -> io::Result<()> {
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = entry.enclosed_name().unwrap_or_default();
        let Ok(inner) = name.strip_prefix(prefix) else { continue };
        if inner.components().any(|part| part == std::path::Component::ParentDir) {
            return Err(io::Error::other(format!("{} leads out of the workspace", name.display())));
        }
        let path = folder.join(inner);
        if entry.is_dir() {
            platform::private_folder(&path)?;
        } else if fs::symlink_metadata(&path).is_err() {
            let parent = path.parent().unwrap_or(folder);
            platform::private_folder(parent)?;
            // Half a file would pass for a whole one when the restore is run again.
            let mut draft = tempfile::NamedTempFile::new_in(parent)?;
            io::copy(&mut entry, &mut draft)?;
            draft.persist_noclobber(&path)?.sync_all()?;
            if entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0) {
                platform::make_executable(&path)?;
            }
            tally.written += 1;
        } else if checksum(&path).ok() != Some(entry.crc32()) {
            tally.kept.push(path);
        }
    }
    Ok(())
}

fn checksum(file: &Path) -> io::Result<u32> {
    let mut reader = flate2::CrcReader::new(File::open(file)?);
    io::copy(&mut reader, &mut io::sink())?;
    Ok(reader.crc().sum())
}

/// Bytes that are not UTF-8 are percent-encoded, so that names which differ only in them stay apart.
fn name_in_archive(part: &OsStr) -> String {
    let chunks = part.as_encoded_bytes().utf8_chunks();
    chunks.flat_map(|chunk| once(chunk.valid()).chain(percent_encode(chunk.invalid(), CONTROLS))).collect()
}
