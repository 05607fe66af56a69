//! `voicemd lint`.

use std::io::Write;
use std::path::PathBuf;

use voicemd_core::{Diagnostic, Finding};
use voicemd_text::retyped;

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::options::SourceOptions;
use crate::selector::SelectorOptions;
use crate::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd lint --profile spoken --text \"We guarantee it!\"")]
pub(crate) struct Lint {
    /// The reply; with neither this nor --file, it is read from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,

    /// A file that holds the reply
    #[arg(long)]
    file: Option<PathBuf>,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    selector: SelectorOptions,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Lint {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let linter = self.sources.context(&self.selector)?.linter();
        let text = match self.text {
            Some(text) => text,
            None => files::read_reply(self.file.as_deref())?,
        };
        let findings = linter.lint(&text);
        let rules = |all: &[Finding]| all.iter().map(|it| it.rule_id.clone()).collect::<Vec<_>>();
        if retyped(&text).is_some_and(|typed| rules(&linter.lint(&typed)) != rules(&findings)) {
            terminal::report(&[Diagnostic::warning(
                "the reply has a byte-order mark, a decomposed accent or an unusual space, which changes the findings",
                "the specification checks a reply just as it is; save it as UTF-8 in the NFC form, with plain spaces and no mark",
            )]);
        }
        if self.json {
            writeln!(out, "{:#}", serde_json::json!(findings))?;
        } else if findings.is_empty() {
            writeln!(out, "PASS")?;
        } else {
            for Finding { rule_id, severity, message, evidence, .. } in &findings {
                let evidence = evidence
                    .as_ref()
                    .filter(|text| !text.is_empty())
                    .map(|text| format!(" [{text}]"));
                writeln!(out, "{severity}: {rule_id}: {message}{}", evidence.unwrap_or_default())?;
            }
        }
        Ok(Verdict::negative_if(findings.iter().any(Finding::is_error)))
    }
}
