//! The files of a package, from a folder or a ZIP archive.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::MANIFEST;
use crate::config::ConfigError;
use crate::litter::is_litter;

const LARGEST: u64 = 50 << 20;
const MOST_FILES: usize = 2000;

/// By path, with `/` between its parts on every system.
#[derive(Default)]
pub struct Contents {
    files: BTreeMap<String, Vec<u8>>,
    size: u64,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let contents = if path.is_dir() { Self::of_folder(path) } else { Self::of_archive(path) };
        let contents = contents.map_err(|error| ConfigError::at(path, error))?;
        let missing = || ConfigError::at(path, format!("it has no {MANIFEST}, so it is not a connector package"));
        contents.files.contains_key(MANIFEST).then_some(contents).ok_or_else(missing)
    }

    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for (name, bytes) in &self.files {
            digest.update(Sha256::digest(name));
            digest.update(Sha256::digest(bytes));
        }
        const_hex::encode(digest.finalize())
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (name, bytes) in &self.files {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            fs::write(&file, bytes)?;
            // An archive made on Windows has no modes, so the content decides.
            if bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF") {
                crate::platform::make_executable(&file)?;
            }
        }
        Ok(())
    }

    fn of_folder(folder: &Path) -> io::Result<Self> {
        let mut contents = Self::default();
        let entries = WalkDir::new(folder).min_depth(1).into_iter();
        for entry in entries.filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
            let entry = entry?;
            let path = entry.path().strip_prefix(folder).map_err(io::Error::other)?;
            match entry.file_type() {
                kind if kind.is_dir() => {}
                kind if kind.is_file() => contents.add(path, File::open(entry.path())?)?,
                _ => return Err(stray(path.display())),
            }
        }
        Ok(contents)
    }

    fn of_archive(file: &Path) -> io::Result<Self> {
        let not_zip = |error| io::Error::other(format!("a package is a folder or a ZIP archive ({error})"));
        let mut archive = zip::ZipArchive::new(File::open(file)?).map_err(not_zip)?;
        let mut contents = Self::default();
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let path: Option<PathBuf> = entry.enclosed_name().filter(|_| !entry.is_symlink());
            let path = path.ok_or_else(|| stray(format_args!("entry {}", index + 1)))?;
            if entry.is_file() && !is_in_litter(&path) {
                contents.add(&path, entry)?;
            }
        }
        // Archivers put a folder's own name at the top.
        let top =
            contents.files.keys().find_map(|name| name.split_inclusive('/').next()).unwrap_or_default().to_owned();
        if top.ends_with('/') && contents.files.keys().all(|name| name.starts_with(&top)) {
            contents.files =
                contents.files.into_iter().map(|(name, bytes)| (name[top.len()..].to_owned(), bytes)).collect();
        }
        Ok(contents)
    }

    fn add(&mut self, path: &Path, file: impl Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        self.size += file.take(LARGEST + 1 - self.size).read_to_end(&mut bytes)? as u64;
        if self.size > LARGEST || self.files.len() == MOST_FILES {
            return Err(io::Error::other(format!(
                "a package holds at most {} MB in {MOST_FILES} files",
                LARGEST >> 20
            )));
        }
        self.files.insert(path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"), bytes);
        Ok(())
    }
}

fn is_in_litter(path: &Path) -> bool {
    path.iter().any(|part| part != "." && is_litter(&part.to_string_lossy()))
}

fn stray(name: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{name} is a link, or leads out of the package"))
}
