//! A log, a blame and an explanation, for a terminal.

use std::io::{self, Write};

use voicemd_review::render::{TextOptions, phrase};
use voicemd_review::{Change, Status};
use voicemd_text::page::{BOLD, CYAN, DIM, PLAIN, Page, YELLOW};
use voicemd_text::{shorten, some};

use crate::{Blame, Explanation, Log};

pub(super) const CUT_SHORT: &str =
    "History is cut short: this is a shallow clone. Run `git fetch --unshallow` for the rest.";

/// Writes each commit with its hash and its changes. Where some are left out, `see_all` tells the
/// reader how to get them.
pub fn log_text(
    log: &Log,
    options: TextOptions,
    see_all: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    for entry in &log.commits {
        let byline = format!("{:.10}  {}  ", entry.date, entry.author);
        page.hang(
            (YELLOW, &format!("{:.10}  ", entry.commit)),
            &[(PLAIN, &byline), (BOLD, &entry.subject)],
        )?;
        let hash = entry.sha256.map_or("no hash".to_owned(), |hash| format!("sha256 {hash:.12}"));
        let status = match entry.status {
            Status::Inert if !entry.other_changes.is_empty() => {
                "changed under a selector".to_owned()
            }
            status => status.to_string(),
        };
        page.hang((PLAIN, "  "), &[(DIM, &format!("{status}, {hash}"))])?;
        let others = entry.other_changes.iter().map(|other| {
            let selectors = Vec::from_iter(other.selectors.iter().map(ToString::to_string));
            (&other.change, format!(" under {}", some(&selectors, 3)))
        });
        let own = entry.changes.iter().map(|change| (change, String::new()));
        let mut changes = Vec::from_iter(own.chain(others));
        changes.sort_by_key(|(change, _)| change.label());
        let shown = if options.verbose { changes.len() } else { changes.len().min(8) };
        for (change, under) in &changes[..shown] {
            let label = format!("  {:10}", change.label());
            page.hang((PLAIN, &label), &[(PLAIN, &brief(change)), (DIM, under)])?;
            if let Some(reading) = &change.reading {
                page.hang((PLAIN, &" ".repeat(12)), &[(DIM, reading)])?;
            }
        }
        if shown < changes.len() {
            page.hang(
                (PLAIN, "  "),
                &[(DIM, &format!("and {} more; {see_all}", changes.len() - shown))],
            )?;
        }
        page.blank()?;
    }
    if log.truncated { page.hang((PLAIN, ""), &[(BOLD, CUT_SHORT)]) } else { Ok(()) }
}

fn brief(change: &Change) -> String {
    let values = [&change.before, &change.after]
        .map(|it| it.as_ref().map(|it| shorten(&phrase::value(it), 40)));
    let detail = match values {
        _ if change.kind.is_prose() => phrase::verb(change).to_owned(),
        [Some(old), Some(new)] => format!("{old} → {new}"),
        [old, new] => format!("{} {}", phrase::verb(change), new.or(old).unwrap_or_default()),
    };
    format!("{}: {detail} ({})", phrase::title(change), change.cause.place.file)
}

/// Writes each value after the commit that last changed it.
pub fn blame_text(blame: &Blame, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    for run in blame.values.chunk_by(|a, b| a.commit == b.commit) {
        let [commit, date, author] = [&run[0].commit, &run[0].date, &run[0].author]
            .map(|it| it.as_deref().unwrap_or_default());
        let byline = if commit.is_empty() {
            "before this clone's history".to_owned()
        } else {
            format!("{commit:.10}  {date:.10}  {author}")
        };
        page.hang((PLAIN, ""), &[(YELLOW, &byline)])?;
        for setting in run {
            let value = setting.value.as_ref().map(|it| {
                format!(
                    " = {}",
                    shorten(&phrase::value(it), if options.verbose { usize::MAX } else { 40 })
                )
            });
            let spans = [
                (BOLD, setting.path.as_str()),
                (PLAIN, &value.unwrap_or_default()),
                (CYAN, &format!("  {}", setting.source)),
            ];
            page.wrap((PLAIN, "  "), (PLAIN, "    "), &spans)?;
        }
    }
    if blame.truncated { page.hang((PLAIN, ""), &[(BOLD, CUT_SHORT)]) } else { Ok(()) }
}

/// Writes the value in force, then what each layer says.
pub fn explanation_text(
    explanation: &Explanation,
    options: TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    let value = explanation
        .value
        .as_ref()
        .map_or(" is not set".to_owned(), |it| format!(" = {}", phrase::value(it)));
    page.hang(
        (PLAIN, ""),
        &[
            (BOLD, &explanation.path),
            (BOLD, &value),
            (DIM, &format!("  ({})", explanation.selector)),
        ],
    )?;
    for step in &explanation.steps {
        let overlay = step.overlay.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        let said = format!(
            "{overlay} {} {}",
            step.action,
            step.value.as_ref().map_or("it".to_owned(), phrase::value)
        );
        let spans = [
            (CYAN, &*step.source.to_string()),
            (PLAIN, &said),
            (DIM, if step.masked { "  (masked)" } else { "" }),
        ];
        page.wrap((PLAIN, "  "), (PLAIN, "    "), &spans)?;
    }
    Ok(())
}
