//! The endorsements that lie beside a release. They are no part of it, so nothing lists them.

use serde_json::Value;
use voicemd_core::Sha256;
use voicemd_text::{count, decode};

use super::folder::{Folder, Parsed};
use super::report::Outcome;
use super::signature::{Quorum, the_keys};
use crate::Error;
use crate::evidence::build_info::BuildInfo;
use crate::evidence::endorsement::statement;
use crate::evidence::envelope::Envelope;
use crate::evidence::json::{self, first_difference};

const MAX_ENDORSEMENTS: usize = 256;

/// Those of the given keys that have endorsed the release, and the verdict on its endorsements, if it has any.
/// Among other downloads, a file that is no endorsement of it is only passed over.
pub(super) fn check(
    folder: &mut Folder,
    info: &BuildInfo,
    quorum: &Quorum<'_>,
    is_among_others: bool,
) -> Result<(Vec<Sha256>, Option<Outcome>), Error> {
    let files = folder.endorsements.clone();
    if files.is_empty() {
        return Ok((Vec::new(), None));
    }
    let Ok(digest) = folder.digest(&folder.names.build_info)? else {
        return Ok((Vec::new(), None));
    };
    if files.len() > MAX_ENDORSEMENTS {
        let problem = format!(
            "there are more than {MAX_ENDORSEMENTS}; keep those of the rebuilders that you trust"
        );
        return Ok((Vec::new(), Some(Outcome::failed(problem))));
    }
    let due = statement(info, (&folder.names.build_info, digest));
    let (mut endorsers, mut problems, mut others) = (Vec::new(), Vec::new(), 0);
    for name in &files {
        let opened: Parsed<_> = folder.evidence(name, |bytes| {
            let (envelope, payload) = Envelope::open(
                decode(bytes)
                    .map_err(|_| "it is not UTF-8; download it again".to_owned())?
                    .as_bytes(),
            )?;
            match first_difference(&json::parse::<Value>(&payload)?, &due) {
                Some((place, ..)) => {
                    Err(format!("it is no endorsement of this release: it differs at {place}"))
                }
                None => Ok((envelope, payload)),
            }
        })?;
        match opened {
            Ok((envelope, payload)) => {
                let signers = quorum.those_who(|key| envelope.is_signed_by(key, &payload));
                let broken = quorum
                    .those_who(|key| envelope.names(key.id()) && !signers.contains(&key.id()));
                others += usize::from(signers.is_empty() && broken.is_empty());
                problems.extend(broken.iter().map(|id| {
                    format!(
                        "{name}: its signature by the key {id:.12} does not hold; download it again"
                    )
                    .into()
                }));
                endorsers.extend(signers);
            }
            Err(problem) => problems.push(problem),
        }
    }
    // In the order in which the keys were given, each once.
    let endorsers = quorum.those_who(|key| endorsers.contains(&key.id()));
    let mut findings = Vec::new();
    if !endorsers.is_empty() {
        findings.push(format!("{} rebuilt it", the_keys(endorsers.iter())));
    }
    if others > 0 {
        findings.push(format!("not by a given key: {}", count(others, "endorsement")));
    }
    if is_among_others {
        findings.extend(problems.drain(..).map(|problem| format!("passed over: {problem}")));
    }
    let outcome = if endorsers.is_empty() && problems.is_empty() {
        Outcome::skipped(findings.join("; "))
    } else {
        Outcome::of(problems, findings.join("; "))
    };
    Ok((endorsers, Some(outcome)))
}
