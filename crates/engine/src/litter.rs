//! The files in a user's folder that the user did not put there.

/// Hidden files, and what editors, file managers and Python leave about.
pub(crate) fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '~'])
        || [".tmp", ".bak", "~"].iter().any(|ending| name.ends_with(ending))
        || ["Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__"].contains(&name)
}
