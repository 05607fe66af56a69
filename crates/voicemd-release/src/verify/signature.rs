//! Who must sign; the signatures on the provenance, and the signed link of each build.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;
use voicemd_core::Sha256;
use voicemd_text::count;

use super::VerifyRequest;
use super::folder::Parsed;
use super::reason::Reason;
use super::report::Outcome;
use crate::evidence::build_info::BuildInfo;
use crate::evidence::envelope::Envelope;
use crate::evidence::json;
use crate::names::Names;
use crate::{Error, Mistake, PublicKey};

/// The keys that the consumer trusts, each once, and how many of them must have signed.
pub(super) struct Quorum<'a> {
    keys: Vec<&'a PublicKey>,
    threshold: usize,
    /// Whether a threshold or a publisher was asked for. If not, each key means a publisher.
    takes_endorsements: bool,
    /// Those that must have signed, whatever the others did.
    publishers: Vec<Sha256>,
    /// Those that have endorsed the release.
    pub(super) endorsers: Vec<Sha256>,
}

/// What one key has done for one file.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Signed,
    /// It has endorsed the release, and not signed the file.
    Endorsed,
    Absent,
}

impl<'a> Quorum<'a> {
    pub(super) fn of(request: &'a VerifyRequest) -> Result<Self, Error> {
        let mut seen = BTreeSet::new();
        let keys: Vec<_> = request
            .publishers
            .iter()
            .chain(&request.key)
            .chain(&request.keys)
            .filter(|key| seen.insert(key.id()))
            .collect();
        let refuse =
            |cause: String| Error::mistake(Mistake::BadThreshold { keys: keys.len() }, cause);
        match request.threshold {
            Some(0) => Err(refuse("a threshold of 0 would require no signature".into())),
            Some(threshold) if threshold > keys.len() => {
                let keys = count(keys.len(), "different key");
                Err(refuse(format!("a threshold of {threshold} cannot be met with {keys}")))
            }
            threshold => Ok(Self {
                threshold: threshold.unwrap_or(keys.len()),
                takes_endorsements: request.takes_endorsements(),
                keys,
                publishers: request.publishers.iter().map(PublicKey::id).collect(),
                endorsers: Vec::new(),
            }),
        }
    }

    /// The ids of the keys that signed the envelope in the file `name`; or why they are too few.
    pub(super) fn signers(
        &self,
        name: &str,
        (envelope, payload): &(Envelope, Vec<u8>),
    ) -> Result<Vec<Sha256>, Vec<Reason>> {
        if envelope.signatures.is_empty() && self.threshold > 0 && self.endorsers.is_empty() {
            let reason =
                if self.publishers.is_empty() { Reason::Other } else { Reason::NotAsSigned };
            return Err(vec![reason(format!("{name} has no signature"))]);
        }
        let named = envelope.signatures.iter().map(|signature| &signature.keyid);
        let expects_rebuilders = !self.endorsers.is_empty() || !self.publishers.is_empty();
        let names_others = |id: Sha256| {
            format!("{name} names {}, not this key, {id:.12}", the_keys(named.clone()))
        };
        let problem = |id: Sha256, part| match part {
            Part::Endorsed => Reason::OnlyEndorsed(format!(
                "{name} is not signed by the key {id:.12}, which only endorsed the release"
            )),
            _ if envelope.names(id) => {
                Reason::NotAsSigned(format!("{name} is not what this key signed, {id:.12}"))
            }
            _ if self.publishers.contains(&id) => Reason::NotAsSigned(names_others(id)),
            _ if expects_rebuilders => Reason::Other(format!(
                "the key {id:.12} has neither signed {name} nor endorsed the release"
            )),
            _ => Reason::Other(names_others(id)),
        };
        self.tally(name, |key| envelope.is_signed_by(key, payload), problem)
    }

    /// It counts keys and not signatures, so that no key counts twice.
    fn tally(
        &self,
        name: &str,
        has_signed: impl Fn(&PublicKey) -> bool,
        problem: impl Fn(Sha256, Part) -> Reason,
    ) -> Result<Vec<Sha256>, Vec<Reason>> {
        let part_of = |key: &&PublicKey| match key.id() {
            id if has_signed(key) => (id, Part::Signed),
            id if self.endorsers.contains(&id) => (id, Part::Endorsed),
            id => (id, Part::Absent),
        };
        let parts = Vec::from_iter(self.keys.iter().map(part_of));
        let problems_of = |is_lacking: &dyn Fn(Sha256, Part) -> bool| {
            let lacking = parts.iter().filter(|(id, part)| is_lacking(*id, *part));
            Vec::from_iter(lacking.map(|(id, part)| problem(*id, *part)))
        };
        let counts =
            |part| part == Part::Signed || (part == Part::Endorsed && self.takes_endorsements);

        let vouched = parts.iter().filter(|(_, part)| counts(*part)).count();
        let (given, needed) = (parts.len(), self.threshold);
        if vouched < needed {
            let mut problems = problems_of(&|_, part| !counts(part));
            let has_endorsements = self.takes_endorsements && !self.endorsers.is_empty();
            let verb = if has_endorsements { "signed or endorsed" } else { "signed" };
            if self.allows_absence() || has_endorsements {
                let shortfall = format!(
                    "{name} is {verb} by {vouched} of the {given} keys, and needs {needed}"
                );
                problems.insert(0, shortfall.into());
            }
            return Err(problems);
        }
        let problems =
            problems_of(&|id, part| self.publishers.contains(&id) && part != Part::Signed);
        let signers = parts.iter().filter(|(_, part)| *part == Part::Signed).map(|(id, _)| *id);
        if problems.is_empty() { Ok(signers.collect()) } else { Err(problems) }
    }

    /// The ids of the keys that pass `test`, in the order in which they were given.
    pub(super) fn those_who(&self, test: impl Fn(&PublicKey) -> bool) -> Vec<Sha256> {
        self.keys.iter().filter(|key| test(key)).map(|key| key.id()).collect()
    }

    fn allows_absence(&self) -> bool {
        self.threshold < self.keys.len()
    }
}

/// The keys that signed the provenance, and whether they are enough.
pub(super) fn provenance(
    envelope: &Parsed<(Envelope, Vec<u8>)>,
    quorum: &Quorum<'_>,
    names: &Names,
) -> (Vec<Sha256>, Outcome) {
    let refusal = match (&quorum.keys[..], envelope) {
        ([], Ok((envelope, _))) if envelope.signatures.is_empty() => {
            Outcome::skipped(Reason::NoKeyOrSignature)
        }
        ([], _) => Outcome::skipped(Reason::NoKey),
        (_, Err(problem)) => Outcome::failed(problem.clone()),
        (_, Ok(opened)) => match quorum.signers(&names.provenance, opened) {
            Ok(signers) if signers.is_empty() => {
                Outcome::passed("enough of the keys endorsed it; none signed the provenance")
            }
            Ok(signers) => {
                let detail = format!("{} signed the provenance", the_keys(signers.iter()));
                return (signers, Outcome::passed(detail));
            }
            Err(problems) => Outcome::of(problems, ""),
        },
    };
    (Vec::new(), refusal)
}

pub(super) fn the_keys(ids: impl Iterator<Item: Display>) -> String {
    let ids: Vec<_> = ids.map(|id| format!("{id:.12}")).collect();
    format!("the {} {}", if ids.len() == 1 { "key" } else { "keys" }, ids.join(" and "))
}

/// An in-toto link.
#[derive(Deserialize)]
pub(super) struct Link {
    signatures: Vec<LinkSignature>,
    signed: Value,
}

#[derive(Deserialize)]
struct LinkSignature {
    sig: String,
}

impl Link {
    fn is_signed_by(&self, key: &PublicKey) -> bool {
        // in-toto's canonical JSON differs from this only for characters that no link of ours has.
        let mut signed = self.signed.clone();
        signed.sort_all_objects();
        let signed = json::compact(&signed);
        let mut signatures = self.signatures.iter().filter_map(|it| from_hex(&it.sig));
        signatures.any(|signature| key.signed(&signed, &signature))
    }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let byte = |pair: &[u8]| u8::try_from(digit(pair[0])? * 16 + digit(*pair.get(1)?)?).ok();
    text.as_bytes().chunks(2).map(byte).collect()
}

pub(super) fn links(
    links: &[(String, Parsed<Link>)],
    info: &BuildInfo,
    quorum: &Quorum<'_>,
) -> Outcome {
    if links.is_empty() {
        return Outcome::skipped("they are not here");
    }
    let judge = |(name, link): &(String, Parsed<Link>)| -> Parsed<()> {
        let link = link.as_ref().map_err(Reason::clone)?;
        let build = info.builds.iter().find(|build| link.signed["name"] == build.name);
        let source = &link.signed["materials"]["source"]["sha256"];
        if build.is_none_or(|it| link.signed["products"] != serde_json::json!(it.artifacts))
            || *source != info.source_sha256.to_string()
        {
            return Err(format!("{name} is not of either build of this release").into());
        }
        let problem = |id, _| {
            let could_endorse = quorum.takes_endorsements && !quorum.publishers.contains(&id);
            let nor =
                if could_endorse { ", which has not endorsed the release either" } else { "" };
            format!("{name} is not signed by this key, {id:.12}{nor}").into()
        };
        match quorum.tally(name, |key| link.is_signed_by(key), problem) {
            Ok(_) => Ok(()),
            Err(mut problems) => Err(problems.swap_remove(0)),
        }
    };
    let signed = match quorum.keys[..] {
        [] => "",
        _ if !quorum.endorsers.is_empty() => "",
        [_] => ", and this key signed them",
        _ if quorum.allows_absence() => ", and enough of the keys signed them",
        _ => ", and each key signed them",
    };
    let detail = format!("{} links match the source and the artifacts{signed}", links.len());
    Outcome::of(links.iter().filter_map(|link| judge(link).err()), detail)
}
