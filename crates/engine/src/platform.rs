//! What the engine must do differently on Unix and on Windows. On Windows, a file takes its folder's permissions.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

pub use system::interrupted;
pub(crate) use system::{is_executable, make_executable, shield_from_ctrl_c, sync_folder};

/// Makes a folder, and any above it that are missing, for their owner's eyes alone.
pub(crate) fn private_folder(path: &Path) -> io::Result<()> {
    system::for_owner_folder(DirBuilder::new().recursive(true)).create(path)
}

/// Makes the file's folder, and gives options that create the file for its owner's eyes alone.
pub(crate) fn private_file(path: &Path) -> io::Result<OpenOptions> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    Ok(system::for_owner_file(File::options().create(true)).clone())
}

#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
    use std::path::Path;

    use tokio::process::Command;
    use tokio::signal::unix::{SignalKind, signal};

    pub fn for_owner_folder(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder.mode(0o700)
    }

    pub fn for_owner_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }

    pub fn is_executable(file: &Metadata) -> bool {
        file.permissions().mode() & 0o100 != 0
    }

    /// For whoever may read it.
    pub fn make_executable(file: &Path) -> io::Result<()> {
        let mode = file.metadata()?.permissions().mode();
        fs::set_permissions(file, PermissionsExt::from_mode(mode | ((mode & 0o444) >> 2)))
    }

    /// Puts the names of the folder's files on disk.
    pub fn sync_folder(folder: &Path) -> io::Result<()> {
        File::open(folder)?.sync_all()
    }

    /// Waits for Ctrl+C, or for the signal by which a service manager asks us to stop. It listens from the call on.
    pub fn interrupted() -> impl Future<Output = io::Result<()>> {
        let (interrupt, terminate) = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()));
        async {
            let (mut interrupt, mut terminate) = (interrupt?, terminate?);
            tokio::select! {
                _ = interrupt.recv() => Ok(()),
                _ = terminate.recv() => Ok(()),
            }
        }
    }

    /// A terminal sends Ctrl+C to the engine's children too, and one may be in the middle of a write.
    pub fn shield_from_ctrl_c(command: &mut Command) -> &mut Command {
        command.process_group(0)
    }
}

#[cfg(windows)]
mod system {
    use std::fs::{DirBuilder, Metadata, OpenOptions};
    use std::io;
    use std::path::Path;

    use tokio::process::Command;

    pub fn interrupted() -> impl Future<Output = io::Result<()>> {
        let interrupt = tokio::signal::windows::ctrl_c();
        async {
            interrupt?.recv().await;
            Ok(())
        }
    }

    pub fn shield_from_ctrl_c(command: &mut Command) -> &mut Command {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    pub fn for_owner_folder(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder
    }

    pub fn for_owner_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub fn make_executable(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }
}
