//! Holds a release to the revision and the channel that were asked for.

use voicemd_git::is_channel;

use super::VerifyRequest;
use super::reason::{Reason, RevisionRole};
use super::report::Outcome;
use super::source::SourceRoot;
use crate::evidence::build_info::BuildInfo;
use crate::{Error, Mistake};

/// What the consumer asks for.
pub(super) struct Expected {
    /// The start of the id of each revision.
    revisions: Vec<(RevisionRole, String)>,
    /// All channels are on one branch, so the commit does not tell them apart.
    channels: Vec<String>,
}

impl Expected {
    pub(super) fn new(request: &VerifyRequest, root: Option<&SourceRoot>) -> Result<Self, Error> {
        const SHORTEST: usize = 7;
        let resolve = |revision: &str| match root {
            // An id comes first, so that no branch of a stranger's repository can stand in for it.
            _ if revision.len() >= SHORTEST
                && revision.bytes().all(|it| it.is_ascii_hexdigit()) =>
            {
                Ok(revision.to_ascii_lowercase())
            }
            Some(SourceRoot::Git(repository)) if is_channel(revision) => {
                Ok(repository.locate_channel(revision)?.0.to_string())
            }
            Some(SourceRoot::Git(repository)) => Ok(repository.commit(revision)?.id().to_string()),
            _ => Err(Error::mistake(
                Mistake::NotACommitId { fewest_digits: SHORTEST },
                format!("`{revision}` is not the id of a commit"),
            )),
        };
        let roles = [
            (RevisionRole::Source, &request.source_revision),
            (RevisionRole::Release, &request.release_revision),
        ];
        let given =
            roles.into_iter().filter_map(|(role, revision)| Some((role, revision.as_ref()?)));
        let named = given
            .clone()
            .map(|(_, it)| it)
            .filter(|it| is_channel(it))
            .filter_map(|it| it.split('@').nth(1));
        let asked = request.channel.as_deref().map(|it| it.trim_start_matches('@'));
        let channels = asked.into_iter().chain(named).map(str::to_owned).collect();
        let revisions = given
            .map(|(role, revision)| Ok((role, resolve(revision)?)))
            .collect::<Result<_, Error>>()?;
        Ok(Self { revisions, channels })
    }

    /// BUILD_INFO's own check holds its two revisions to each other.
    pub(super) fn check(&self, info: &BuildInfo) -> Outcome {
        if self.revisions.is_empty() && self.channels.is_empty() {
            return Outcome::skipped(Reason::NoRevision);
        }
        let commit = &info.source_revision;
        let wrong = self.revisions.iter().filter(|(_, id)| !commit.starts_with(id));
        let wrong = wrong.map(|(role, id)| Reason::OtherRevision {
            role: *role,
            named: commit.clone(),
            asked: id.clone(),
        });
        let other = self.channels.iter().filter(|it| info.channel.as_ref() != Some(it));
        let wrong =
            wrong
                .chain(other.map(|name| {
                    format!("BUILD_INFO.json does not name the channel {name}").into()
                }));
        let detail = match self.channels.first() {
            Some(channel) if self.revisions.is_empty() => {
                format!("it names the channel {channel}; no commit was asked for")
            }
            _ => format!("it names the commit {commit}"),
        };
        Outcome::of(wrong, detail)
    }
}
