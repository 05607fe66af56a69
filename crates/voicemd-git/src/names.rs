//! Refuses a short name that could mean two commits. Git would warn, and take the tag.

use gix::ObjectId;

use crate::Error;
use crate::error::damaged;

/// Git abbreviates no id further. A shorter name, such as `2026`, matches one only by chance.
const SHORTEST_PREFIX: usize = 7;

/// Fails if the name that `revision` starts with has several meanings, and they do not all agree.
pub(crate) fn require_one_meaning(
    repository: &gix::Repository,
    revision: &str,
) -> Result<(), Error> {
    let name = revision.split(['~', '^', ':']).next().unwrap_or(revision);
    let is_whole_id = ObjectId::from_hex(name.as_bytes()).is_ok();
    if name == "HEAD" || name.starts_with("refs/") || is_whole_id {
        return Ok(());
    }
    let unreadable = |error: gix::Error| damaged(format_args!("`{name}`"), error.probable_cause());
    let in_folders = ["", "tags/", "heads/", "remotes/"].map(|kind| format!("refs/{kind}{name}"));
    let mut refs = Vec::new();
    for full in in_folders.into_iter().chain([format!("refs/remotes/{name}/HEAD")]) {
        if let Ok(valid) = <&gix::refs::FullNameRef>::try_from(&*full)
            && let Some(found) = repository.try_find_reference(valid).map_err(unreadable)?
        {
            refs.push((full, found));
        }
    }
    let commit = if refs.is_empty() { None } else { commit_by_prefix(repository, name) };
    if refs.len() + usize::from(commit.is_some()) < 2 {
        return Ok(());
    }
    let mut meanings = Vec::from_iter(commit.map(|id| (id.to_string(), id)));
    for (full, mut found) in refs {
        meanings.push((full, found.peel_to_id().map_err(unreadable)?.detach()));
    }
    if meanings.iter().all(|(_, id)| *id == meanings[0].1) {
        return Ok(());
    }
    let meanings = meanings.into_iter().map(|(full, _)| full).collect();
    Err(Error::Ambiguous { name: name.to_owned(), meanings })
}

fn commit_by_prefix(repository: &gix::Repository, digits: &str) -> Option<ObjectId> {
    let width = repository.object_hash().len_in_hex();
    let padded = ObjectId::from_hex(format!("{digits:0<width$}").as_bytes()).ok()?;
    if digits.len() < SHORTEST_PREFIX || digits.len() > width {
        return None;
    }
    let prefix = gix::hash::Prefix::new(&padded, digits.len()).ok()?;
    let id = repository.objects.lookup_prefix(prefix, None).ok()??.ok()?;
    repository.find_header(id).ok()?.kind().is_commit().then_some(id)
}
