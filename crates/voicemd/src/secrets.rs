//! The flags that say where keys come from.

use std::path::{Path, PathBuf};

use voicemd_lab::{EnvFile, Environment};

use crate::failure::Failure;
use crate::files::expand_home;

#[derive(clap::Args)]
#[command(next_help_heading = "Keys")]
pub(crate) struct SecretOptions {
    /// Read the variables that are not set from this file, of mode 0600 [default: .env, if there is one]
    #[arg(long, value_name = "FILE", global = true)]
    env_file: Option<PathBuf>,

    /// Read no such file
    #[arg(long, conflicts_with = "env_file", global = true)]
    no_env_file: bool,

    // Known only so that it can be refused without being repeated.
    #[arg(long, alias = "azure-api-key", hide = true, global = true, allow_hyphen_values = true)]
    api_key: Option<String>,
}

impl SecretOptions {
    pub(crate) fn refuse_key_flag(&self) -> Result<(), Failure> {
        self.api_key.as_ref().map_or(Ok(()), |_| {
            Err(Failure::new(
                "a key is never taken from a flag, which other users and the shell's history can read",
                "replace that key, and set VOICEMD_API_KEY or AZURE_OPENAI_API_KEY in the environment or in .env",
            ))
        })
    }

    pub(crate) fn environment(&self) -> Result<Environment, Failure> {
        self.refuse_key_flag()?;
        let named = self.env_file.as_deref().map(expand_home);
        let file = match &named {
            _ if self.no_env_file => EnvFile::None,
            Some(path) if path != Path::new(".env") => EnvFile::Named(path),
            _ => EnvFile::Usual(Path::new(".env")),
        };
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()));
        Ok(Environment::new(variables, file)?)
    }
}
