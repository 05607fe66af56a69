//! Scores, verdicts and comparisons, for people. What a model or a case says is only ever text.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;
use voicemd_review::render::TextOptions;
use voicemd_review::render::phrase::root_named;
use voicemd_text::markdown::{fence, span};
use voicemd_text::page::wrap;
use voicemd_text::{count, printable, shorten};

use super::compare::{Answer, Compared, LeftOut, Reason, SIDES, Shift};
use super::run::Tally;
use super::trial::Outcome;
use super::{Comparison, Scores, Verdicts};

/// Below this width the two replies stand one above the other.
const NARROWEST: usize = 60;
const MAX_REPLY_CHARS: usize = 1_200;
/// GitHub takes 65,536 characters in a comment.
const MAX_MARKDOWN_BYTES: usize = 60_000;

/// What the program tells the reader of a comparison to do next. Each ends a sentence.
pub struct Hints {
    /// After the count of the contexts that are not listed.
    pub more_left_out: &'static str,
    /// After the warning that a difference may be chance.
    pub chance: &'static str,
    /// After a contract that is invalid at the head.
    pub invalid_at_head: &'static str,
    /// After a contract that can be run at the head alone.
    pub only_at_head: &'static str,
}

/// One line for each case, with the reasons below it.
pub fn scores(scores: &Scores, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
    for case in &scores.cases {
        let (word, style) = mark(case.score.outcome, options);
        let is_unchecked = case.score.outcome == Outcome::Unchecked;
        let why = if is_unchecked { ": no assertion or check of the linter applies" } else { "" };
        writeln!(out, "{style}{word}{style:#} {}{why}", printable(&case.id))?;
        for reason in case.score.failures.iter().chain(&case.score.remarks) {
            indented(reason, options, out)?;
        }
    }
    writeln!(out, "\n{}", rate(&scores.summary))
}

/// One line for each case; for one that fails, the judge's reasons too.
pub fn verdicts(
    verdicts: &Verdicts,
    least: Option<f64>,
    options: TextOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    for case in &verdicts.cases {
        let passes = case.passes(least);
        let (word, style) = mark(if passes { Outcome::Passed } else { Outcome::Failed }, options);
        writeln!(out, "{style}{word}{style:#} {:.2} {}", case.weighted_score, printable(&case.id))?;
        for failure in &case.judgment.critical_failures {
            indented(&format!("critical: {failure}"), options, out)?;
        }
        if !passes {
            indented(&case.judgment.rationale, options, out)?;
        }
    }
    let total: f64 = verdicts.cases.iter().map(|it| it.weighted_score).sum();
    let (cases, judge) = (verdicts.cases.len(), printable(&verdicts.judge.model));
    writeln!(out, "\nMean {:.2} of 5 over {}.", total / cases as f64, count(cases, "case"))?;
    writeln!(out, "These scores are model-labelled, by {judge}.")
}

/// The replies in two columns.
pub fn text(
    comparison: &Comparison,
    options: TextOptions,
    hints: &Hints,
    out: &mut impl Write,
) -> io::Result<()> {
    for line in summary(comparison, hints).iter().flat_map(|it| wrap(it, options.width)) {
        writeln!(out, "{line}")?;
    }
    for case in &comparison.cases {
        let bold = if options.color { Style::new().bold() } else { Style::new() };
        writeln!(out)?;
        for line in wrap(&format!("{}: {}", shift(case), title(case)), options.width) {
            writeln!(out, "{bold}{line}{bold:#}")?;
        }
        indented(&format!("> {}", shorten(&case.prompt, MAX_REPLY_CHARS)), options, out)?;
        columns(case, options, out)?;
    }
    let most = if options.verbose { usize::MAX } else { 10 };
    if !comparison.left_out.is_empty() {
        writeln!(out, "\nNot run:")?;
    }
    for context in comparison.left_out.iter().take(most) {
        indented(&left_out(context, hints), options, out)?;
    }
    match comparison.left_out.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more, {}", hints.more_left_out),
    }
}

fn columns(case: &Compared, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
    let is_stacked = options.width < NARROWEST;
    let width = if is_stacked { options.width.saturating_sub(2) } else { (options.width - 5) / 2 };
    let most = if options.verbose { usize::MAX } else { MAX_REPLY_CHARS };
    let [left, right] = [(SIDES[0], &case.base), (SIDES[1], &case.head)].map(|(side, answer)| {
        let (word, style) = mark(answer.score.outcome, options);
        let plain = wrap(&shorten(&answer.response, most), width).into_iter();
        let failures = answer.score.failures.iter().flat_map(|it| wrap(&format!("✗ {it}"), width));
        std::iter::once((style, format!("{side}: {word}")))
            .chain(plain.map(|line| (Style::new(), line)))
            .chain(failures.map(|line| (style, line)))
            .collect::<Vec<_>>()
    });
    if is_stacked {
        let mut lines = left.iter().chain(&right);
        return lines.try_for_each(|(style, line)| writeln!(out, "  {style}{line}{style:#}"));
    }
    for row in 0..left.len().max(right.len()) {
        let [(a, old), (b, new)] =
            [&left, &right].map(|it| it.get(row).cloned().unwrap_or_default());
        let gap = " ".repeat(width.saturating_sub(old.width()));
        writeln!(out, "{}", format!("  {a}{old}{a:#}{gap} │ {b}{new}{b:#}").trim_end())?;
    }
    Ok(())
}

/// The same as a comment on a pull request, with the least important cases left out to fit.
pub fn markdown(comparison: &Comparison, hints: &Hints, out: &mut impl Write) -> io::Result<()> {
    let bullet = |line: &String| format!("- {}\n", span(line));
    let mut page = "## VOICE.md replies, before and after\n\n".to_owned();
    page.extend(summary(comparison, hints).iter().map(bullet));
    let not_run = comparison
        .left_out
        .iter()
        .map(|context| bullet(&format!("not run: {}", left_out(context, hints))));
    let mut items = not_run.take(20).chain(comparison.cases.iter().map(table));
    let mut shown = 0;
    while let Some(item) = items.next().filter(|it| page.len() + it.len() <= MAX_MARKDOWN_BYTES) {
        page += &item;
        shown += 1;
    }
    match comparison.left_out.len() + comparison.cases.len() - shown {
        0 => write!(out, "{page}"),
        more => writeln!(
            out,
            "{page}\n**{} left out to fit.** The JSON form has all.",
            count(more, "item")
        ),
    }
}

/// The cells are HTML, since no cell of a Markdown table can hold a fence.
fn table(case: &Compared) -> String {
    let cell = |answer: &Answer| {
        let reply = fence("text", &wrap(&shorten(&answer.response, MAX_REPLY_CHARS), 44));
        let failures = answer.score.failures.iter().take(10).map(|it| format!("- {}\n", span(it)));
        format!("<td valign=\"top\">\n\n{reply}{}\n</td>", failures.collect::<String>())
    };
    let [old, new] =
        [&case.base, &case.head].map(|it| mark(it.score.outcome, TextOptions::default()).0);
    format!(
        "\n### {}: {}\n\n{}\n\n<table><tr><th>base: {old}</th><th>head: {new}</th></tr><tr>{}{}</tr></table>\n",
        shift(case),
        span(&title(case)),
        span(&case.prompt),
        cell(&case.base),
        cell(&case.head),
    )
}

fn summary(
    Comparison { base, head, model, cases, left_out }: &Comparison,
    hints: &Hints,
) -> Vec<String> {
    let Some(model) = model.as_ref().filter(|_| !cases.is_empty()) else {
        let why = if left_out.is_empty() {
            "No prompt has changed"
        } else {
            "No case can be run on both sides"
        };
        return vec![format!("{why} from {} to {}.", base.revision.rev, head.revision.rev)];
    };
    let [regressed, fixed] = [Shift::Regressed, Shift::Fixed]
        .map(|shift| cases.iter().filter(|it| it.shift == shift).count());
    let mut lines = vec![
        format!(
            "{} of replies from {}: {regressed} regressed, {fixed} fixed",
            count(cases.len(), "pair"),
            model.model
        ),
        format!("base {}: {}", base.revision.rev, rate(&base.tally)),
        format!("head {}: {}", head.revision.rev, rate(&head.tally)),
    ];
    if model.sampling.temperature != Some(0.0) {
        lines.push(format!(
            "Each reply is one sample, so a difference may be chance; {}.",
            hints.chance
        ));
    }
    lines
}

fn rate(Tally { passed, failed, unchecked, pass_rate }: &Tally) -> String {
    let mut text = format!("{passed} of {} passed", passed + failed);
    // Rounded down, so that 100% means all.
    text.extend(pass_rate.map(|_| format!(" ({}%)", passed * 100 / (passed + failed))));
    text.extend((*unchecked > 0).then(|| format!(", and {unchecked} had nothing to check")));
    text
}

fn shift(case: &Compared) -> &'static str {
    match (case.shift, case.head.score.outcome) {
        (Shift::Regressed, _) => "Regressed",
        (Shift::Fixed, _) => "Fixed",
        (_, Outcome::Passed) => "Passes",
        (_, Outcome::Failed) => "Still fails",
        (_, Outcome::Unchecked) => "Unchecked",
    }
}

fn title(case: &Compared) -> String {
    format!("{} in {}, {}", case.id, root_named(&case.contract), case.selector)
}

fn left_out(LeftOut { contract, selector, reason }: &LeftOut, hints: &Hints) -> String {
    let why = match reason {
        Reason::InvalidAtHead => &format!("it is invalid at the head; {}", hints.invalid_at_head),
        Reason::OnlyAtHead => {
            &format!("it is missing or invalid at the base; {}", hints.only_at_head)
        }
        Reason::OnlyAtBase => "it is gone at the head",
        Reason::NoCase => "its prompt changed, but no case applies to it",
    };
    format!("{}, {selector}: {why}", root_named(contract))
}

fn mark(outcome: Outcome, options: TextOptions) -> (&'static str, Style) {
    let (word, color) = match outcome {
        Outcome::Passed => ("PASS", AnsiColor::Green),
        Outcome::Failed => ("FAIL", AnsiColor::Red),
        Outcome::Unchecked => ("SKIP", AnsiColor::Yellow),
    };
    (word, if options.color { color.on_default() } else { Style::new() })
}

fn indented(text: &str, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
    wrap(text, options.width.saturating_sub(2)).iter().try_for_each(|it| writeln!(out, "  {it}"))
}
