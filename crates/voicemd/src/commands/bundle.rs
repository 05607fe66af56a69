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

    /// Sign it with this Ed25519 private key
    #[arg(long, value_name = "PEM")]
    sign_key: Option<PathBuf>,

    #[command(flatten)]
    as_of: AsOf,
}

impl Bundle {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let key = self.sign_key.map(|it| SigningKey::read(&expand_home(&it))).transpose()?;
        let repository =
            self.as_of.apply(Repository::discover(&current_folder()?)?, [&self.revision])?;
        let bundle = Compiled::compile(&repository, &self.revision)?;
        let summary = format!(
            "Bundled {} of {} at {:.12}, {}",
            count(bundle.contexts(), "context"),
            count(bundle.contracts(), "contract"),
            bundle.revision(),
            key.as_ref()
                .map_or("unsigned".into(), |it| format!("signed by {:.12}", it.public().id())),
        );
        let ignored = bundle.ignored().join(", ");
        interrupt::after(|| bundle.write(&expand_home(&self.out), key.as_ref()))?;
        writeln!(out, "{summary}")?;
        if !ignored.is_empty() {
            writeln!(out, "Left out, as review.yaml ignores them: {}", printable(&ignored))?;
        }
        let folder = shell_word(&self.out.to_string_lossy());
        writeln!(
            out,
            "To check it: verify-release {}{} --source-root REPOSITORY",
            printable(&folder),
            key.map_or("", |_| " --key PUBLIC.pem")
        )?;
        if self.revision == "HEAD" {
            warn_of_uncommitted_edits(&repository, "".as_ref());
        }
        Ok(Verdict::Fine)
    }
}
