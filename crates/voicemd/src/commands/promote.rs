//! `voicemd promote`.

use voicemd_review::Promotion;

use super::Verdict;
use crate::entry::EntryOptions;
use crate::failure::Failure;
use crate::terminal::Output;

const EXAMPLES: &str = "Examples:
  voicemd promote prod --from main --reason 'Spring campaign' --push
  voicemd promote prod @staging --start apps/support --reason 'A week on staging' --push

Exit status: 0 promoted; 1 a contract is invalid; 2 nothing was promoted, for another reason.";

/// Pin the contracts at or below a folder to a commit, on a channel
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Promote {
    #[command(flatten)]
    entry: EntryOptions,

    /// The commit, or another channel whose pins to copy
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,

    /// From now on, refuse a commit that is not on this branch
    #[arg(long, value_name = "BRANCH")]
    from: Option<String>,

    /// Let --from replace the branch that the channel is tied to
    #[arg(long, requires = "from")]
    retie: bool,
}

impl Promote {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, start) = self.entry.open()?;
        let mut promotion = Promotion::new(&repository.snapshot(&self.revision)?, &start)?;
        (promotion.from, promotion.retie) = (self.from, self.retie);
        let (channel, reason) = (self.entry.channel(), &self.entry.reason);
        self.entry.record(&repository, &start, out, |ledger| {
            Ok(promotion.plan(&repository, ledger, channel, reason)?)
        })
    }
}
