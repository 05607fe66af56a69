//! `voicemd lint`.

use std::io::{self, Write};
use std::path::PathBuf;

use utf8_zero::BufReadDecoder;
use voicemd_core::{Diagnostic, Finding, Guard, Linter};
use voicemd_text::{retyped, some};

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::options::SourceOptions;
use crate::selector::SelectorOptions;
use crate::terminal::{self, Output};

const EXAMPLES: &str = "Examples:
  voicemd lint --profile spoken --text \"We guarantee it!\"
  model | voicemd lint --stream | speak";
/// From this many bytes on, the two ways of matching are tried at the same time.
const LONG_REPLY: usize = 64 << 10;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Lint {
    /// The reply; with neither this nor --file, it is read from standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,

    /// A file that holds the reply
    #[arg(long)]
    file: Option<PathBuf>,

    /// Pass standard input on as it comes, up to the first error; the findings go to standard error
    #[arg(long, conflicts_with_all = ["text", "file"])]
    stream: bool,

    /// Match as a person reads, even if the contract does not set `x-voicemd.match: normalized`
    #[arg(long)]
    normalize: bool,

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
        let mut linter = self.sources.context(&self.selector)?.linter();
        if self.normalize {
            linter = linter.normalized();
        }
        let findings;
        if self.stream {
            findings = pass_on(linter, out)?;
            if self.json || !findings.is_empty() {
                terminal::note(&self.show(&findings));
            }
        } else {
            findings = match &self.text {
                Some(text) => lint_and_warn(&linter, text),
                None => lint_and_warn(&linter, &files::read_reply(self.file.as_deref())?),
            };
            writeln!(out, "{}", self.show(&findings))?;
        }
        Ok(Verdict::negative_if(findings.iter().any(Finding::is_error)))
    }

    fn show(&self, findings: &[Finding]) -> String {
        let line = |Finding { rule_id, severity, message, evidence, .. }: &Finding| {
            let evidence =
                evidence.as_ref().filter(|text| !text.is_empty()).map(|text| format!(" [{text}]"));
            format!("{severity}: {rule_id}: {message}{}", evidence.unwrap_or_default())
        };
        match findings {
            _ if self.json => format!("{:#}", serde_json::json!(findings)),
            [] => "PASS".to_owned(),
            _ => Vec::from_iter(findings.iter().map(line)).join("\n"),
        }
    }
}

/// What is held back when the input breaks off is never sent.
fn pass_on(linter: Linter, out: &mut Output) -> Result<Vec<Finding>, Failure> {
    let mut as_read =
        (!linter.is_normalized()).then(|| Guard::new(linter.second_reading()).stream());
    let mut stream = Guard::new(linter).stream();
    let mut input = BufReadDecoder::new(io::stdin().lock());
    while let Some(piece) = input.next_strict() {
        let piece = piece.map_err(|error| {
            Failure::new(format!("cannot read standard input: {error}"), "send the reply as UTF-8")
        })?;
        out.write_all(stream.feed(piece).as_bytes())?;
        out.flush()?;
        if let Some(as_read) = &mut as_read {
            as_read.feed(piece);
        }
    }
    out.write_all(stream.finish().as_bytes())?;
    out.flush()?;
    let findings = stream.findings();
    if let Some(mut as_read) = as_read {
        as_read.finish();
        terminal::report(missed(&findings, as_read.findings()).as_slice());
    }
    Ok(findings)
}

/// The findings, with a warning if a person would see others.
fn lint_and_warn(linter: &Linter, text: &str) -> Vec<Finding> {
    let as_read =
        || if linter.is_normalized() { Vec::new() } else { linter.second_reading().lint(text) };
    let (findings, more) = match text.len() < LONG_REPLY {
        true => (linter.lint(text), as_read()),
        false => rayon::join(|| linter.lint(text), as_read),
    };
    let rules = |all: &[Finding]| Vec::from_iter(all.iter().map(|finding| finding.rule_id.clone()));
    if let Some(warning) = missed(&findings, more) {
        terminal::report(&[warning]);
    } else if retyped(text).is_some_and(|typed| rules(&linter.lint(&typed)) != rules(&findings)) {
        terminal::report(&[Diagnostic::warning(
            "the reply has a byte-order mark, a decomposed accent or an unusual space, which changes the findings",
            "the specification checks a reply just as it is; save it as UTF-8 in the NFC form, with plain spaces and no mark",
        )]);
    }
    findings
}

/// A warning of what is in `as_read`, and not among `findings`.
fn missed(findings: &[Finding], mut as_read: Vec<Finding>) -> Option<Diagnostic> {
    as_read.retain(|new| {
        findings.iter().all(|own| (&own.rule_id, &own.phrase) != (&new.rule_id, &new.phrase))
    });
    let messages = Vec::from_iter(as_read.iter().map(|finding| &finding.message));
    (!messages.is_empty()).then(|| {
        Diagnostic::warning(
            format!("read as a person would, the reply has more that is wrong: {}", some(&messages, 3)),
            "the specification checks a reply just as it is written; add `--normalize`, or set `x-voicemd.match: normalized` in the contract",
        )
    })
}
