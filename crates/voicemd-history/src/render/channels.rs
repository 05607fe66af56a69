//! Channels, their audit trail, and the origin of a hash, for a terminal.

use std::collections::BTreeMap;
use std::io::{self, Write};

use voicemd_review::render::TextOptions;
use voicemd_review::render::phrase::root_named;
use voicemd_text::page::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use voicemd_text::{count, some};

use crate::render::phrase;
use crate::{ChannelStatus, Lag, TrailEntry, Which};

/// Writes the pins of a channel. Those that are alike share a line.
pub fn channel_text(
    status: &ChannelStatus,
    options: TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    let lagging = status.pins.iter().filter(|pin| pin.state != Lag::Current).count();
    let tie = status.from.as_ref().map(|it| format!(", tied to {it}")).unwrap_or_default();
    let branch =
        status.against_branch.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
    let summary = format!(
        "{}, {lagging} lagging{tie}; compared with {:.10}{branch}",
        count(status.pins.len(), "pin"),
        status.against
    );
    page.hang((BOLD, &format!("@{}  ", status.name)), &[(PLAIN, &summary)])?;

    let most = if options.verbose { usize::MAX } else { 6 };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for pin in &status.pins {
        groups
            .entry((pin.behind, pin.commit, pin.state, pin.changes))
            .or_default()
            .push(root_named(&pin.contract));
    }
    for ((behind, commit, state, changes), names) in groups {
        let style = match state {
            Lag::Current => GREEN,
            Lag::Differs => YELLOW,
            Lag::Gone | Lag::Invalid => RED,
        };
        let lag = format!("{:8}", phrase::lag(state));
        let behind = (behind > 0).then(|| format!(" ({} behind)", count(behind, "commit")));
        let changes = changes.filter(|_| state == Lag::Differs);
        let changes = changes.map(|changes| format!(", by {}", count(changes, "change")));
        let behind = String::from_iter(behind.into_iter().chain(changes));
        page.hang(
            (style, &format!("  {lag}")),
            &[(CYAN, &format!("{commit:.10}  ")), (PLAIN, &some(&names, most)), (DIM, &behind)],
        )?;
    }
    if !status.unpinned.is_empty() {
        let names: Vec<_> = status.unpinned.iter().map(|it| root_named(it)).collect();
        page.hang((DIM, "  no pin  "), &[(PLAIN, &some(&names, most))])?;
    }
    page.blank()
}

/// Writes entries of the audit trail.
pub fn trail_text(
    trail: &[TrailEntry],
    options: TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    for entry in trail {
        let byline = format!("{}  {}", entry.time, entry.author);
        page.hang((YELLOW, &format!("{:.10}  ", entry.entry)), &[(PLAIN, &byline)])?;
        page.hang((PLAIN, "  "), &[(BOLD, &phrase::entry(entry))])?;
        entry.reason.lines().try_for_each(|line| page.hang((PLAIN, "  "), &[(PLAIN, line)]))?;
    }
    Ok(())
}

/// Writes each context that has had a hash, with its commits and its periods.
pub fn which_text(which: &Which, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page::new(out, options.width, options.color);
    which.sha256.iter().try_for_each(|hash| page.unbroken(&hash.to_string()))?;
    for found in &which.matches {
        page.blank()?;
        page.hang(
            (PLAIN, ""),
            &[(BOLD, root_named(&found.contract)), (PLAIN, &format!(", {}", found.selector))],
        )?;
        for span in &found.commits {
            let last = if span.last == span.first {
                String::new()
            } else {
                format!(" to {:.10}", span.last)
            };
            let byline = format!("  {:.10}  {}  {}", span.time, span.author, span.subject);
            page.hang(
                (DIM, "  commits  "),
                &[(CYAN, &format!("{:.10}{last}", span.first)), (PLAIN, &byline)],
            )?;
        }
        for period in &found.periods {
            let until = period.until.map_or("now".to_owned(), |it| it.to_string());
            let commits: Vec<_> = period.commits.iter().map(|it| format!("{it:.10}")).collect();
            let text = format!("from {} until {until}, at {}", period.from, some(&commits, 3));
            page.hang((GREEN, &format!("  @{:6}  ", period.channel)), &[(PLAIN, &text)])?;
        }
        if found.periods.is_empty() {
            page.hang((PLAIN, "  "), &[(DIM, "never on a channel")])?;
        }
    }
    if which.truncated {
        page.hang((PLAIN, ""), &[(BOLD, super::context::CUT_SHORT)])
    } else {
        Ok(())
    }
}
