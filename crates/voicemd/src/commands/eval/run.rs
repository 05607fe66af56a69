//! `voicemd eval run`.

use std::io::Write;
use std::path::PathBuf;

use voicemd_lab::eval;
use voicemd_text::count;

use super::calls::CallOptions;
use super::{RESULTS, Subject};
use crate::commands::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::terminal::Output;

/// Send each case to a model under the contract, and keep the replies
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  voicemd eval run --cases cases.jsonl --base-url http://127.0.0.1:8080/v1 --model NAME"
)]
pub(super) struct Run {
    /// Where to write the results
    #[arg(long, short, value_name = "FILE", default_value = RESULTS)]
    output: PathBuf,

    /// Send the shorter form of the prompt
    #[arg(long)]
    compact: bool,

    #[command(flatten)]
    calls: CallOptions,

    #[command(flatten)]
    subject: Subject,
}

impl Run {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let model = self.calls.model(false)?;
        let (contract, corpus) = self.subject.load()?;
        let run =
            eval::Run::new(&corpus, &contract, &self.subject.selector.selector(), self.compact)?;
        let (output, questions) = (super::output(&self.output, "result_sha256")?, run.questions());
        if let Some(answers) = self.calls.ask(model.as_ref(), &questions, false, out)? {
            files::write(&output, &run.results(&answers))?;
            let results = count(questions.len(), "result");
            writeln!(
                out,
                "Wrote {results} to {}, for `voicemd eval score`.",
                self.output.display()
            )?;
        }
        Ok(Verdict::Fine)
    }
}
