//! `agent-reach import`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use reach_engine::config::tools::Description;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Import {
    /// Print an OpenAPI 3.0, 3.1 or 3.2 description as a connector, in YAML
    Openapi {
        /// The description, in JSON or YAML
        file: PathBuf,
        /// The connector's name; by default, the file's
        #[arg(long)]
        name: Option<String>,
    },
}

impl Import {
    pub fn run(self) -> Outcome {
        let Self::Openapi { file, name } = self;
        let description = Description::read(&file)?;
        let name = name.unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into());
        std::io::stdout().write_all(description.to_yaml(&name)?.as_bytes())?;
        description.skipped.iter().for_each(|why| eprintln!("skipped {why}"));
        eprintln!("actions imported: {}. No agent can use one until a role grants it.", description.action_count());
        Ok(ExitCode::SUCCESS)
    }
}
