//! `voicemd rollback`.

use voicemd_history::plan_rollback;

use super::Verdict;
use super::channel_move::MoveOptions;
use crate::failure::Failure;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  voicemd rollback prod --start apps/support --reason 'Too curt' --push"
)]
pub(crate) struct Rollback {
    #[command(flatten)]
    options: MoveOptions,
}

impl Rollback {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, start) = self.options.open()?;
        let (channel, mut meant) = (self.options.channel(), None);
        self.options.record(&repository, &start, &[], out, |ledger| {
            let plan = plan_rollback(ledger, channel, &start, &self.options.reason)?;
            // Two people who roll back at once mean one step, not two.
            let moves = plan.before.moves(&plan.after).map(|(name, from, to)| (name.to_owned(), from, to));
            let tie = (plan.after.from != plan.before.from).then(|| plan.after.from.clone());
            let step = (Vec::from_iter(moves), tie);
            if *meant.get_or_insert_with(|| step.clone()) != step {
                return Err(Failure::new(
                    format!("someone else has just moved these pins on {channel}, so nothing was rolled back"),
                    format!("see `voicemd channels {channel}`, and run this again if it is still needed"),
                ));
            }
            Ok(plan)
        })
    }
}
