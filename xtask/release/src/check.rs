//! Rebuilds a published release, and compares every byte but the signatures. If all agree, it may endorse it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use voicemd_core::Sha256;
use voicemd_release::SigningKey;
use voicemd_release::authoring::{BuildInfo, Envelope, Files, Names, Signer, Tool, endorse};
use voicemd_text::printable;
use xtask_base::workspace::write;

use crate::build::{self, VARIANTS};
use crate::export::Export;
use crate::{NotReproduced, Packager, Plan, links, mismatch};

pub(crate) fn run(
    repository: &git2::Repository,
    folder: &Path,
    out: Option<&Path>,
    keys: &[SigningKey],
    packager: Option<Packager>,
) -> Result<String> {
    ensure!(
        out.is_none() || !keys.is_empty(),
        "with --check, --out is for an endorsement; add --sign-key"
    );
    let mut theirs = read(folder)?;
    let [names] = &Names::among(theirs.keys().map(String::as_str))[..] else {
        bail!("{} has several targets; give each a folder of its own", folder.display());
    };
    theirs.retain(|name, _| !names.is_endorsement(name));
    let recorded = theirs.get(&names.build_info);
    let recorded =
        recorded.with_context(|| format!("{} has no {}", folder.display(), names.build_info))?;
    let recorded =
        BuildInfo::parse(recorded).map_err(|it| anyhow!("{}: {it}", names.build_info))?;
    let target = recorded
        .target
        .as_deref()
        .context("this is a bundle; `verify-release --source-root` recompiles it")?;
    // It is a stranger's text, on its way into a command line and a folder's name.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    ensure!(
        target.chars().all(is_plain) && !target.ends_with(".json"),
        "{target:?} is not a target"
    );

    let commit = git2::Oid::from_str(&recorded.source_revision)?;
    let plan = Plan::new(Export::of(repository, commit)?, Some(target), packager)?;
    let warning = other_tools(&plan, &recorded);
    eprintln!(
        "{}",
        warning
            .as_deref()
            .unwrap_or("The compiler, the linker and the C library are the recorded ones")
    );

    // A download that is damaged should not cost a build.
    crate::require_verified(folder, None, &[]).map_err(|error| NotReproduced(error.to_string()))?;

    let out = out.unwrap_or(folder);
    if !keys.is_empty() {
        let probe = fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out));
        probe.with_context(|| {
            format!(
                "cannot write an endorsement to {}; name another folder with --out",
                out.display()
            )
        })?;
    }
    let built = build::run(&plan, &VARIANTS[0])?;
    let info = plan.describe([&built, &built]);
    let envelope = theirs.get(&names.provenance).and_then(|it| Envelope::open(it).ok());
    let signer = Signer::Copied(envelope.map(|it| it.0.signatures).unwrap_or_default());
    let links = links::with_signatures_of(&theirs, &info)?;
    let ours = plan.complete(built, info, links, signer, names)?;

    let mut problems = Vec::new();
    for (name, bytes) in &ours {
        match theirs.get(name) {
            Some(published) if published == bytes => {}
            Some(published) => problems.push(mismatch::locate(name, published, bytes)),
            None => problems.push(format!("{name} is missing")),
        }
    }
    let extra = theirs.keys().filter(|name| !ours.contains_key(*name));
    problems.extend(extra.map(|name| format!("{name} is an extra file")));
    if problems.is_empty() {
        let mut verdict = format!(
            "Rebuilt from {commit}: all {} files are identical.\nNo signature was checked; `verify-release --key` does that.",
            ours.len()
        );
        for (name, bytes) in endorse(&recorded, Sha256::of(&ours[&names.build_info]), names, keys)?
        {
            write(&out.join(&name), bytes)?;
            verdict +=
                &format!("\nWrote {}, to publish beside the release.", out.join(name).display());
        }
        return Ok(verdict);
    }
    problems.extend(warning);
    if repository.head().ok().and_then(|head| head.target()) != Some(commit) {
        problems.push(format!("This xtask is not that commit's, and may pack differently; try again after `git switch --detach {commit}`."));
    }
    let lines: Vec<_> = problems.iter().flat_map(|it| it.lines()).map(printable).collect();
    Err(NotReproduced(format!(
        "the release is not what its commit builds here; the published side comes first\n{}",
        lines.join("\n")
    ))
    .into())
}

/// The regular files of `folder`. Verifying it refuses anything else.
fn read(folder: &Path) -> Result<Files> {
    let mut files = Files::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            files.insert(entry.file_name().to_string_lossy().into(), fs::read(entry.path())?);
        }
    }
    Ok(files)
}

/// How the tools here differ from those that were recorded, and how to get those.
fn other_tools(plan: &Plan, recorded: &BuildInfo) -> Option<String> {
    let here = &plan.toolchain;
    let show = |tool: Option<&Tool>| match tool {
        Some(Tool { version, sha256: Some(it), .. }) => {
            format!("{} (libc.a {it:.12})", printable(version))
        }
        Some(tool) => printable(&tool.version).into_owned(),
        None => "none".into(),
    };
    let named = |name: &str| recorded.toolchain.iter().find(|tool| tool.name == name);
    let pairs = [
        ("compiler", named("rustc"), &here.rustc),
        ("Cargo", named("cargo"), &here.cargo),
        ("linker", recorded.linker.as_ref(), &here.linker),
        ("C library", recorded.c_library.as_ref(), &here.c_library),
    ];
    let differing = pairs.into_iter().filter(|(_, theirs, ours)| *theirs != Some(ours));
    let lines: String = differing
        .map(|(what, theirs, ours)| {
            format!("The {what} differs. Recorded: {}. Here: {}.\n", show(theirs), show(Some(ours)))
        })
        .collect();
    let image = plan.settings.image.as_ref().filter(|_| here.target.contains("-linux-"));
    let image = image.map(|image| {
        format!(
            " Its releases are built in the image {}, so run this check there.",
            printable(image)
        )
    });
    (!lines.is_empty()).then(|| {
        format!(
            "{lines}With other tools the bytes will differ. `rustup toolchain install {}` gets the compiler; \
             the linker and the C library are your system's packages of those versions.{}",
            plan.settings.rust,
            image.unwrap_or_default()
        )
    })
}
