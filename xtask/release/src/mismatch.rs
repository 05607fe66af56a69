//! Says which file differs between two builds, where, and probably why.

use anyhow::Result;
use memchr::memmem;
use voicemd_git::Time;
use voicemd_release::authoring::{first_difference, parse};

use crate::NotReproduced;
use crate::archive::{self, Entries};
use crate::build::Built;
use xtask_base::workspace::write;

pub(crate) fn require_equal(first: &Built, second: &Built) -> Result<()> {
    let mut report = Vec::new();
    for (name, bytes) in &first.artifacts {
        match second.artifacts.get(name) {
            Some(other) if other == bytes => {}
            Some(other) => report.push(locate(name, bytes, other)),
            None => report.push(format!("{name} is in only one")),
        }
    }
    if report.is_empty() {
        return Ok(());
    }
    let differing = first.entries.iter().find_map(|(name, ours)| {
        let theirs = second.entries.get(name).filter(|theirs| theirs.content != ours.content)?;
        Some((name, [(first, &ours.content[..]), (second, &theirs.content[..])]))
    });
    if let Some((name, sides)) = differing {
        report.push(format!("Likely cause: {}", likely_cause(sides)));
        let kept = tempfile::Builder::new().prefix("voicemd-mismatch-").tempdir()?.keep();
        for (built, content) in sides {
            write(&kept.join(built.variant.name).join(name), content)?;
        }
        report.push(format!("Both versions of {name}, for diffoscope, are in {}", kept.display()));
    }
    Err(NotReproduced(format!(
        "the two builds differ, so nothing was written\n{}",
        report.join("\n")
    ))
    .into())
}

/// Where two versions of the file `name` first differ.
pub(crate) fn locate(name: &str, one: &[u8], other: &[u8]) -> String {
    if name.ends_with(".tar.gz")
        && let (Ok(one), Ok(other)) = (archive::unpack(one), archive::unpack(other))
        && one != other
    {
        return format!("{name} differs:{}", locate_entries(&one, &other));
    }
    if let (Ok(one), Ok(other)) = (parse(one), parse(other))
        && let Some((place, one, other)) = first_difference(&one, &other)
    {
        return format!("{name} differs at {place}: {one}, against {other}");
    }
    let at = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    format!("{name} differs from byte {at} on; it has {} bytes, against {}", one.len(), other.len())
}

fn locate_entries(one: &Entries, other: &Entries) -> String {
    let lone = other.keys().filter(|name| !one.contains_key(*name));
    let line = |name: &String| match one.get(name).zip(other.get(name)) {
        Some((one, other)) if one == other => None,
        Some((one, other)) if one.content == other.content => {
            Some(format!("{name} differs in its mode"))
        }
        // An archive inside this one is not opened in turn.
        Some((one, other)) => Some(locate(&format!("`{name}`"), &one.content, &other.content)),
        None => Some(format!("`{name}` is in only one")),
    };
    one.keys().chain(lone).filter_map(line).map(|line| format!("\n  {line}")).collect()
}

/// Looks in each version for what was peculiar to its build.
fn likely_cause(sides: [(&Built, &[u8]); 2]) -> String {
    type Traces = fn(&Built) -> Vec<String>;
    const SUSPECTS: [(&str, &str, Traces); 5] = [
        ("its folder", "use a relative path", |it| vec![it.folder.to_string_lossy().into()]),
        ("the clock", "use SOURCE_DATE_EPOCH", |it| {
            let forms = |second: u64| {
                [second.to_string(), Time::from_seconds(second as i64).to_string()[11..19].into()]
            };
            it.period.clone().flat_map(forms).collect()
        }),
        ("the time zone", "use UTC", |it| vec![it.variant.time_zone.into()]),
        ("the locale", "leave it out", |it| vec![it.variant.locale.into()]),
        ("the name of the user or the host", "leave it out", |it| vec![it.variant.builder.into()]),
    ];
    for (what, cure, traces) in SUSPECTS {
        let find = |side: usize| {
            let (own, other) = (sides[side].1, sides[1 - side].1);
            let only_here = |trace: &String| memmem::find(other, trace.as_bytes()).is_none();
            let found = |trace: String| Some((memmem::find(own, trace.as_bytes())?, trace));
            traces(sides[side].0).into_iter().filter_map(found).find(|(_, trace)| only_here(trace))
        };
        if let (Some((at, first)), Some((_, second))) = (find(0), find(1)) {
            return format!(
                "the build embeds {what}: `{first}` at byte {at}, against `{second}`. \
                 Find the build script or the macro that does it, and {cure}."
            );
        }
    }
    "neither has its folder, the time or the locale as text. Look for a build script or a macro \
     that uses the clock, random numbers, file modes, or the order of a folder or a hash map."
        .into()
}
