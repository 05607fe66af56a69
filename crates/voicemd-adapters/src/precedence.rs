//! Of several files of instructions, a harness may read just one. So a file that we create can hide
//! the user's, and one of theirs can hide ours.

use std::collections::BTreeSet;

use memchr::memmem;
use voicemd_core::Diagnostic;

use crate::artifacts::{Artifact, Fallback};
use crate::project::Project;
use crate::{Target, block};

const CODEX_FILE: &str = "AGENTS.md";
const CODEX_OVERRIDE: &str = "AGENTS.override.md";
/// The default of Codex's `project_doc_max_bytes`.
const CODEX_MAX_BYTES: usize = 32 << 10;

/// The user's files to which our block in `artifact` must lead: those that nothing but our block
/// hides. Once it leads to one it goes on doing so, whatever the user writes around it.
pub(crate) fn fallbacks_to_keep(project: &Project, artifact: &Artifact) -> Vec<&'static Fallback> {
    let is_needed = |fallback: &&Fallback| {
        let is_hidden_anyway = has_users_text(project, artifact.path)
            || fallback.also_hidden_by.is_some_and(|path| project.root.join(path).is_file());
        has_users_text(project, fallback.path)
            && (!is_hidden_anyway || leads_to(project, artifact, fallback))
    };
    artifact.fallbacks().filter(is_needed).collect()
}

/// Whether our block in `artifact`, as it is on disk, has the line for `fallback`.
pub(crate) fn leads_to(project: &Project, artifact: &Artifact, fallback: &Fallback) -> bool {
    let block = project.find(artifact).ok().and_then(|found| found.file.zip(found.part));
    block.is_some_and(|(file, (at, _))| memmem::find(&file[at], fallback.line.as_bytes()).is_some())
}

fn has_users_text(project: &Project, path: &str) -> bool {
    let is_blank = |text: &[u8]| text.trim_ascii().is_empty();
    match project.read(path) {
        Ok(None) => false,
        Ok(Some(file)) => {
            let ours = block::find(&file).ok().flatten().unwrap_or_default();
            !(is_blank(&file[..ours.start]) && is_blank(&file[ours.end..]))
        }
        // A harness follows a link, though we do not.
        Err(_) => project.root.join(path).is_file(),
    }
}

/// Why one of `owners` would not read our block, if `file` were the content of `artifact`.
pub(crate) fn why_unread(
    project: &Project,
    artifact: &Artifact,
    owners: &BTreeSet<Target>,
    file: &[u8],
) -> Option<Diagnostic> {
    let is_for_codex = owners.contains(&Target::Codex) || owners.contains(&Target::Universal);
    if artifact.path != CODEX_FILE || !is_for_codex {
        return None;
    }
    let (path, end) = if project.root.join(CODEX_OVERRIDE).is_file() {
        let file = project.read(CODEX_OVERRIDE).ok().flatten().unwrap_or_default();
        (CODEX_OVERRIDE, end_of_block(&file))
    } else {
        (CODEX_FILE, Some(end_of_block(file)?))
    };
    match end {
        None => Some(Diagnostic::warning(
            format!("Codex reads {CODEX_OVERRIDE} in place of {CODEX_FILE}, and misses our block"),
            format!("copy the voicemd block into {CODEX_OVERRIDE}, or delete that file"),
        )),
        Some(end) if end > CODEX_MAX_BYTES => Some(Diagnostic::warning(
            format!("by default Codex reads only 32 KiB of {path}, and our block ends after that"),
            "move the voicemd block, markers included, to the top of the file",
        )),
        Some(_) => None,
    }
}

fn end_of_block(file: &[u8]) -> Option<usize> {
    block::find(file).ok().flatten().map(|at| at.end)
}
