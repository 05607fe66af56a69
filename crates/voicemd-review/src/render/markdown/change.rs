//! One entry of the comment: the words that changed, what that means, and the rest folded.

use voicemd_core::Value;
use voicemd_text::markdown::{code, span, words};
use voicemd_text::{capitalized, count, shorten};

use crate::render::phrase::{self, Mark, agreed, passage};
use crate::{Change, ContextDiff, Kind, Report, Side, Standing};

/// The most characters that an entry quotes.
const MAX_QUOTED: usize = 3_000;
/// The most witnesses, notes or ids that it lists.
const MAX_LISTED: usize = 10;

/// For changes that are alike and stand together.
pub(super) fn entry(report: &Report, changes: &[Change], contexts: &[&ContextDiff]) -> String {
    let Some(first) = changes.first() else { return String::new() };
    let findings = evidence(changes) + &floor(first) + &approvals(first);
    let parts = [quotation(changes), meaning(first), findings, details(report, changes, contexts)];
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n") + "\n---\n\n"
}

fn quotation(changes: &[Change]) -> String {
    let texts: Vec<_> = changes.iter().map(quoted_texts).collect();
    let marked = changes.iter().zip(&texts).flat_map(|(change, texts)| marked(change, texts));
    let mut lines = marked.filter(|line| line.iter().any(|(_, text)| !text.trim().is_empty()));

    let (mut quoted, mut room) = (Vec::new(), MAX_QUOTED);
    while room > 0
        && let Some(line) = lines.next()
    {
        quoted.push(format!("> {}\n", quoted_line(&line, &mut room)));
    }
    match lines.count() {
        0 => {}
        rest => quoted.push(format!("> *and {}*\n", count(rest, "more line"))),
    }
    quoted.join(">\n")
}

fn quoted_texts(change: &Change) -> [Option<String>; 2] {
    let whole_item = change.after.as_ref().xor(change.before.as_ref()).and_then(Value::as_map);
    let [old, new] = passage::before_and_after(change);
    match (change.kind, whole_item) {
        (Kind::ProseRewrapped, _) => [None, None],
        (Kind::ProseMoved, _) => [None, passage::movement(change).map(|(text, _)| text)],
        (_, Some(item)) if !item.is_empty() => {
            let lines = item.iter().map(|(key, node)| format!("{key}: {}", phrase::value(node)));
            let text = lines.collect::<Vec<_>>().join("\n");
            [old, new].map(|side| side.and(Some(text.clone())))
        }
        _ => [old, new],
    }
}

fn marked<'a>(change: &Change, [old, new]: &'a [Option<String>; 2]) -> Vec<Vec<(Mark, &'a str)>> {
    let text = match (old.as_deref(), new.as_deref()) {
        (Some(old), Some(new)) if old == new => vec![(Mark::Kept, new)],
        (Some(old), Some(new)) => passage::redline(old, new).unwrap_or_else(|| {
            let between = if old.len() + new.len() > 60 { "\n" } else { " → " };
            vec![(Mark::Removed, old), (Mark::Kept, between), (Mark::Added, new)]
        }),
        (None, Some(new)) if change.kind == Kind::ProseMoved => vec![(Mark::Kept, new)],
        (None, Some(new)) => vec![(Mark::Added, new)],
        (Some(old), None) => vec![(Mark::Removed, old)],
        (None, None) => Vec::new(),
    };
    passage::lines(&text)
}

/// A line with its edits struck through or underlined. It uses up `room`, and is cut where that ends.
fn quoted_line(line: &[(Mark, &str)], room: &mut usize) -> String {
    let mut out = String::new();
    for (mark, text) in line {
        if *room == 0 {
            return out + " …";
        }
        let text = shorten(text, *room);
        *room = room.saturating_sub(text.chars().count());
        let content = text.trim_matches(' ');
        let shown = if content.is_empty() { String::new() } else { words(content) };
        let (open, close) = match mark {
            Mark::Removed if !shown.is_empty() => ("<del>", "</del>"),
            Mark::Added if !shown.is_empty() => ("<ins><b>", "</b></ins>"),
            _ => ("", ""),
        };
        let is_replacement = *mark == Mark::Added && out.ends_with("</del>");
        let is_spaced = (text.starts_with(' ') || is_replacement) && !out.is_empty();
        let lead = if is_spaced && !out.ends_with(' ') { " " } else { "" };
        let tail = if text.ends_with(' ') && !shown.is_empty() { " " } else { "" };
        out.extend([lead, open, &shown, close, tail]);
    }
    out.trim_end().to_owned()
}

/// The reading, or else the rule that gives the direction; what the gate makes of it; and where it is.
fn meaning(change: &Change) -> String {
    let meaning = match &change.reading {
        Some(reading) => format!("**{}**.", words(&capitalized(reading))),
        // The first sentence says what happened, and the rest is the rule's fine print.
        None => {
            let first = change.rule.about.split(". ").next().unwrap_or_default();
            format!("**{}**.", first.trim_end_matches('.'))
        }
    };
    let standing = match &change.standing {
        Standing::Free => "",
        Standing::Approved(_) => " This is approved.",
        Standing::NeedsApproval => " This needs approval.",
        Standing::Blocked if change.breaks_a_floor() => " This is blocked by a floor.",
        Standing::Blocked => " This is blocked by a note.",
    };
    let is_section = matches!(
        change.kind,
        Kind::SectionAdded | Kind::SectionRemoved | Kind::SectionMoved | Kind::SectionRenamed
    );
    let subject = match change.path.strip_prefix("body > ") {
        Some(headings) if is_section => format!(": {},", span(headings)),
        Some(headings) => format!(" under {},", span(headings)),
        None if change.path == "body" => String::new(),
        None => format!(" in {},", span(&change.path)),
    };
    let origin = match change.before.as_ref().and_then(Value::as_text) {
        Some(from) if change.kind == Kind::ProseMoved && from != change.path => {
            format!(" It stood under {}.", span(from.strip_prefix("body > ").unwrap_or(from)))
        }
        _ => String::new(),
    };
    let side = if change.cause.side == Side::Base { " of the old text" } else { "" };
    format!(
        "{meaning}{standing}\n\n{}{subject} at {}{side}.{origin}\n",
        capitalized(phrase::verb(change)),
        span(&change.cause.place.to_string())
    )
}

/// What helps to judge the changes: a model's opinion, replies that show the effect, and the team's notes.
fn evidence(changes: &[Change]) -> String {
    let opinions = changes.iter().filter_map(|change| change.second_opinion.as_ref());
    let opinions = opinions.map(|opinion| {
        let (verdict, model) = (phrase::model_verdict(opinion), span(&opinion.model));
        format!("- A model's opinion, from {model}: {verdict}. {}\n", code(&opinion.explanation))
    });
    let witnesses = changes.iter().filter_map(|change| change.witness.as_ref()).take(MAX_LISTED);
    let witnesses =
        witnesses.map(|witness| format!("- For example: {}\n", words(&phrase::witness(witness))));
    let mut said = foldhash::HashSet::default();
    let notes = changes.iter().flat_map(|change| &change.notes).filter(|note| !note.is_private);
    let notes = notes.map(phrase::note).filter(|note| said.insert(note.clone())).take(MAX_LISTED);
    let notes = notes.map(|note| format!("- Note: {}\n", span(&note)));
    opinions.chain(witnesses).chain(notes).collect()
}

fn floor(change: &Change) -> String {
    let Some(floor) = &change.floor else { return String::new() };
    let (under, at) = (span(&phrase::floors::under(floor)), span(&floor.at.to_string()));
    format!("- Floor: {under}\n- The line to change: {at}\n")
}

/// Who has approved it, when and why, and who has yet to.
fn approvals(change: &Change) -> String {
    let given = change.agreements.iter().take(agreed::MAX_NAMED).map(|agreement| {
        let who = agreed::who(agreement, span).map(|who| format!(" by {who}"));
        let who = who.unwrap_or_else(|| ", not signed".to_owned());
        format!("- Approved{who}: {}\n", code(&agreed::reason(agreement)))
    });
    given.chain(agreed::needs(change).map(|need| format!("- Needs {}\n", span(&need)))).collect()
}

fn details(report: &Report, changes: &[Change], contexts: &[&ContextDiff]) -> String {
    let first = &changes[0];
    let ids: Vec<_> = changes.iter().map(|change| format!("{:.8}", change.id)).collect();
    let mut facts = vec![
        (if ids.len() == 1 { "id" } else { "ids" }, voicemd_text::some(&ids, MAX_LISTED)),
        ("path", phrase::title(first)),
        ("rule", format!("{} ({})", first.rule.id, first.label())),
    ];
    facts.extend(phrase::standing(first));
    facts.extend(phrase::spread(report, first, contexts, 4));
    let lines: String = facts
        .iter()
        .map(|(label, fact)| format!("- {}: {}\n", capitalized(label), span(fact)))
        .collect();
    format!("<details><summary>Details</summary>\n\n{lines}\n</details>\n")
}
