//! `voicemd explain`.

use voicemd_history::render;

use super::Verdict;
use crate::failure::Failure;
use crate::files::current_folder;
use crate::options::{OutputOptions, SourceOptions};
use crate::selector::SelectorOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd explain response.max_words --profile spoken")]
pub(crate) struct Explain {
    /// Such as response.max_words or rules[ID].severity
    #[arg(value_name = "KEY.PATH")]
    key: String,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    selector: SelectorOptions,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Explain {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mut explanation =
            voicemd_history::explain(&self.sources.context(&self.selector)?, &self.key)?;
        let current = current_folder()?;
        let top =
            current.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&current);
        for file in explanation.steps.iter_mut().map(|step| &mut step.source.file) {
            if let Ok(inside) = std::path::Path::new(file).strip_prefix(top) {
                *file = inside.display().to_string();
            }
        }
        self.output.print(&explanation, render::explanation_text, out)?;
        Ok(Verdict::Fine)
    }
}
