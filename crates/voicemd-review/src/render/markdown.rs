//! The report as a comment on a pull request.
//!
//! Text from the repository appears only inside code spans and fences that it cannot close, so it
//! can make no HTML, mention, link, image or table.

use std::io::{self, Write};

use voicemd_text::markdown::{fence, span};
use voicemd_text::{count, shorten};

use super::phrase;
use crate::{Change, ContextDiff, Direction, Notice, Report, Standing};

/// GitHub's limit is 65,536. This counts bytes, which is never fewer than characters.
const MAX_BYTES: usize = 64_000;
const MAX_BLOCK_CHARS: usize = 1_500;

/// Writes the report as Markdown: the verdict, what fails or loosens, and the rest folded.
pub fn markdown(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let reach = report.reach();
    let entries = |wanted: &dyn Fn(&Change) -> bool| {
        let mut chosen: Vec<_> =
            report.changes.iter().zip(&reach).filter(|(change, _)| wanted(change)).collect();
        chosen.sort_by_key(|(change, _)| !change.standing.fails());
        chosen
    };
    let notices = |errors: bool| {
        report.notices.iter().filter(move |it| it.diagnostic.is_error() == errors).map(notice)
    };

    let mut page = Page { text: heading(report), dropped: 0, is_full: false };
    page.section(
        "Errors",
        false,
        notices(true).take(20),
        report.notices.iter().filter(|it| it.diagnostic.is_error()).count(),
    );
    for (title, is_folded, wanted) in [
        (
            "Loosened",
            false,
            &(|it: &Change| it.direction == Direction::Loosened) as &dyn Fn(&Change) -> bool,
        ),
        ("Also held by the gate", false, &|it| {
            it.direction != Direction::Loosened && it.standing.fails()
        }),
        ("Tightened", true, &|it| it.direction == Direction::Tightened && !it.standing.fails()),
        ("Altered", true, &|it| it.direction == Direction::Altered && !it.standing.fails()),
    ] {
        let chosen = entries(wanted);
        page.section(
            title,
            is_folded,
            chosen.iter().map(|(change, contexts)| entry(report, change, contexts)),
            chosen.len(),
        );
        if title == "Also held by the gate" {
            page.bullets(
                "Tests of the base that now fail",
                false,
                report.broken_tests.iter().map(phrase::broken_test).collect(),
            );
            page.bullets(
                "Past replies",
                false,
                report.replay.iter().flat_map(phrase::replay).collect(),
            );
        }
    }
    page.section("Warnings", true, notices(false), notices(false).count());
    let cosmetic = entries(&|it| it.direction == Direction::Cosmetic);
    page.section(
        "Cosmetic",
        true,
        cosmetic.iter().map(|(change, contexts)| entry(report, change, contexts)),
        cosmetic.len(),
    );
    page.bullets(
        "Moved, with no change",
        true,
        report.moves.iter().map(|it| format!("{} → {}", it.from, it.to)).collect(),
    );
    page.section("Contexts", true, report.contexts.iter().map(context), report.contexts.len());

    out.write_all(page.text.as_bytes())?;
    match page.dropped {
        0 => Ok(()),
        dropped => writeln!(
            out,
            "\n**{} left out to fit**, the least important first. `voicemd diff` shows everything.",
            count(dropped, "item")
        ),
    }
}

/// Takes items in order of importance until one does not fit.
struct Page {
    text: String,
    dropped: usize,
    is_full: bool,
}

impl Page {
    fn section(
        &mut self,
        title: &str,
        is_folded: bool,
        items: impl Iterator<Item = String>,
        total: usize,
    ) {
        let (open, close) = match is_folded {
            true => {
                (format!("\n<details><summary>{title} ({total})</summary>\n\n"), "\n</details>\n")
            }
            false => (format!("\n### {title}\n\n"), ""),
        };
        let mut room = MAX_BYTES.saturating_sub(self.text.len() + open.len() + close.len());
        let mut is_full = self.is_full;
        let fits = |item: &String| {
            is_full |= item.len() > room;
            room = room.saturating_sub(item.len());
            !is_full
        };
        let items: Vec<_> = items.take_while(fits).collect();
        self.dropped += total - items.len();
        self.is_full |= is_full;
        if !items.is_empty() {
            self.text.extend([open, items.concat(), close.to_owned()]);
        }
    }

    fn bullets(&mut self, title: &str, is_folded: bool, lines: Vec<String>) {
        self.section(
            title,
            is_folded,
            lines.iter().map(|line| format!("- {}\n", span(line))),
            lines.len(),
        );
    }
}

fn heading(report: &Report) -> String {
    let verdict = phrase::verdict(report).unwrap_or_else(|| "No gate is set".to_owned());
    let mut text = format!(
        "## VOICE.md review: {verdict}\n\n{}.\n\n{}\n",
        phrase::summary(report),
        span(&phrase::sides(report))
    );
    if let Some(command) = phrase::approve_command(report, 200).filter(|it| it.len() < 8_000) {
        text += &format!(
            "\nTo approve, run this on the branch and commit the file that it writes:\n\n{}",
            fence("sh", &[command])
        );
    }
    text
}

fn entry(report: &Report, change: &Change, contexts: &[&ContextDiff]) -> String {
    let standing = match &change.standing {
        Standing::Free => "",
        Standing::Approved(_) => ", **approved**",
        Standing::NeedsApproval => ", **needs approval**",
        Standing::Blocked => ", **blocked**",
    };
    let (title, place) = (span(&phrase::title(change)), span(&change.cause.place.to_string()));
    let mut text = format!(
        "{title}: {} at {place} (`{:.8}`){standing}\n\n",
        phrase::verb(change.kind),
        change.id
    );
    let lines: Vec<String> = phrase::before_and_after(change)
        .flat_map(|(sign, text)| {
            shorten(&text, MAX_BLOCK_CHARS)
                .lines()
                .map(|line| format!("{sign} {line}"))
                .collect::<Vec<_>>()
        })
        .collect();
    text += &fence("diff", &lines);
    let notes = change
        .notes
        .iter()
        .filter(|note| !note.is_private)
        .map(|note| ("Note", phrase::note(note)));
    let facts = phrase::facts(report, change, contexts, 4).into_iter().chain(notes.take(10));
    text.extend(facts.map(|(label, fact)| {
        format!("- {}{}: {}\n", label[..1].to_uppercase(), &label[1..], span(&fact))
    }));
    text + "\n---\n\n"
}

fn notice(Notice { diagnostic, contracts, .. }: &Notice) -> String {
    let whom = if contracts.is_empty() {
        String::new()
    } else {
        format!(" in {}", span(&voicemd_text::some(contracts, 4)))
    };
    format!("- {}{whom}; help: {}\n", span(&diagnostic.to_string()), span(&diagnostic.help))
}

fn context(context: &ContextDiff) -> String {
    let [old, new] = [context.base_sha256, context.head_sha256]
        .map(|it| it.map_or("none".into(), |hash| format!("`{hash:.12}`")));
    format!(
        "- {} {}: {old} → {new}\n",
        context.status,
        span(&format!("{}, {}", phrase::root_named(&context.contract), context.selector))
    )
}
