//! `voicemd bundle`.

use std::io::Write;
use std::path::PathBuf;

use voicemd_git::Repository;
use voicemd_release::{Bundle as Compiled, SigningKey};
use voicemd_text::{count, printable, shell_word};

use super::Verdict;
use crate::failure::Failure;
use crate::files::{current_folder, expand_home};
use crate::interrupt;
use crate::scope::{AsOf, warn_of_uncommitted_edits};
use crate::terminal::Output;

const EXAMPLES: &str = "Example:
  voicemd bundle v1.4 --out policy --sign-key key.pem
  verify-release policy --key public.pem --source-root .

Exit status: 0 written; 1 a contract is invalid; 2 it could not be made.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Bundle {
    /// The commit or @CHANNEL; uncommitted edits play no part
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,

    /// The folder to write, which must be new or empty
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Sign it with this Ed25519 private key; repeat it for several
    #[arg(long, value_name = "PEM")]
    sign_key: Vec<PathBuf>,

    #[command(flatten)]
    as_of: AsOf,
}

impl Bundle {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let keys = SigningKey::read_all(self.sign_key.iter().map(|file| expand_home(file)))?;
        let repository =
            self.as_of.apply(Repository::discover(&current_folder()?)?, [&self.revision])?;
        let bundle = Compiled::compile(&repository, &self.revision)?;
        let summary = format!(
            "Bundled {} of {} at {:.12}, {}",
            count(bundle.contexts(), "context"),
            count(bundle.contracts(), "contract"),
            bundle.revision(),
            SigningKey::describe(&keys),
        );
        let ignored = bundle.ignored().join(", ");
        interrupt::after(|| bundle.write(&expand_home(&self.out), &keys))?;
        writeln!(out, "{summary}")?;
        if !ignored.is_empty() {
            writeln!(out, "Left out, as review.yaml ignores them: {}", printable(&ignored))?;
        }
        let folder = shell_word(&self.out.to_string_lossy());
        writeln!(
            out,
            "To check it: verify-release {}{} --source-root REPOSITORY",
            printable(&folder),
            " --key PUBLIC.pem".repeat(keys.len())
        )?;
        if self.revision == "HEAD" {
            warn_of_uncommitted_edits(&repository, "".as_ref());
        }
        Ok(Verdict::Fine)
    }
}
