//! `voicemd mcp`.

use super::Verdict;
use crate::failure::Failure;
use crate::options::SourceOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add voicemd -- voicemd mcp")]
pub(crate) struct Mcp {
    #[command(flatten)]
    sources: SourceOptions,
}

impl Mcp {
    pub(super) fn run(self, _: &mut Output) -> Result<Verdict, Failure> {
        voicemd_mcp::run(self.sources.origin()?, self.sources.discovery()?)?;
        Ok(Verdict::Fine)
    }
}
