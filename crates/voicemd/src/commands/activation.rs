//! `voicemd activation`.

use std::io::Write;

use serde_json::json;
use voicemd_text::write_versioned;

use super::Verdict;
use crate::failure::Failure;
use crate::options::SourceOptions;
use crate::selector::SelectorOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  voicemd activation chat --request '@no-voice just the log, please'"
)]
pub(crate) struct Activation {
    /// What is about to be written, such as chat, email, spoken, code, tool_call or exact_quote
    category: String,

    /// The user's request, in which markers such as @voice and @no-voice count
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    request: String,

    /// The application asks for the contract, as an on-marker would
    #[arg(long)]
    selected: bool,

    /// The output must come out exactly as given
    #[arg(long)]
    exact: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    selector: SelectorOptions,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Activation {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mut output = voicemd_core::Output::new(&self.category);
        (output.request, output.is_selected, output.is_exact) =
            (&self.request, self.selected, self.exact);
        let decision = output.activation(&self.sources.context(&self.selector)?.selection().data);
        let (applies, reason) = (decision.applies(), decision.name());
        match self.json {
            true => write_versioned(&json!({"applies": applies, "reason": reason}), out),
            false => {
                writeln!(out, "{}: {reason}", if applies { "applies" } else { "does not apply" })
            }
        }?;
        Ok(Verdict::negative_if(!applies))
    }
}
