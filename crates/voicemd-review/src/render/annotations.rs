//! The report as findings at a file and line: GitHub's workflow commands, and SARIF 2.1.0.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use voicemd_core::RepoPath;
use voicemd_diff::MODEL_RULES;
use voicemd_text::{printable, shorten};

use super::phrase;
use super::phrase::passage;
use crate::{Label, Place, Report, Rule, Standing};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The findings that are not changes: each one's id, and what it is.
const OTHER_RULES: [(&str, &str); 4] = [
    ("invalid", "A contract or a review file is invalid."),
    ("warning", "Something is worth a look."),
    ("broken-test", "A test of the base fails against the head."),
    ("replay", "Past replies are judged differently."),
];

/// It serializes as SARIF spells it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Note,
}

struct Annotation {
    rule: &'static str,
    level: Level,
    title: String,
    lines: Vec<String>,
    place: Option<Place>,
    id: Option<String>,
}

/// The most severe first, since GitHub shows only the first few.
fn annotations(report: &Report) -> Vec<Annotation> {
    let plain = |rule, level, title: &str, lines, place| Annotation {
        rule,
        level,
        title: title.to_owned(),
        lines,
        place,
        id: None,
    };
    let mut all = Vec::new();
    for diagnostic in report.notices.iter().map(|notice| &notice.diagnostic) {
        let place =
            diagnostic.location.as_ref().map(|at| Place::in_file(RepoPath::of(&at.path), at.line));
        let (rule, level) = if diagnostic.is_error() {
            ("invalid", Level::Error)
        } else {
            ("warning", Level::Warning)
        };
        all.push(plain(
            rule,
            level,
            rule,
            vec![diagnostic.message.clone(), format!("help: {}", diagnostic.help)],
            place,
        ));
    }
    for (change, contexts) in report
        .changes
        .iter()
        .zip(report.reach())
        .filter(|(change, _)| change.label() != Label::Cosmetic)
    {
        let title = format!("{}: {}", change.label(), phrase::title(change));
        let mut lines = vec![format!("{title}, {}", phrase::verb(change))];
        for (sign, text) in ["-", "+"].into_iter().zip(passage::before_and_after(change)) {
            lines.extend(
                text.map(|text| format!("{sign} {}", shorten(&text.replace('\n', " "), 400))),
            );
        }
        lines.extend(
            phrase::facts(report, change, &contexts, 4)
                .into_iter()
                .map(|(label, fact)| format!("{label}: {fact}")),
        );
        lines.extend(
            change
                .notes
                .iter()
                .filter(|note| !note.is_private)
                .map(|note| format!("note: {}", phrase::note(note))),
        );
        let level = match (&change.standing, change.label()) {
            (standing, _) if standing.fails() => Level::Error,
            (Standing::Free, label) if label.may_loosen() => Level::Warning,
            _ => Level::Note,
        };
        let (place, id) = (Some(change.cause.place.clone()), Some(change.id.to_string()));
        all.push(Annotation { rule: change.rule.id, level, title, lines, place, id });
    }
    for (ban, line) in report.masked_bans.iter().zip(phrase::floors::masked_bans(report)) {
        all.push(plain(
            "warning",
            Level::Warning,
            "masked ban",
            vec![line],
            Some(ban.source.clone()),
        ));
    }
    for test in &report.broken_tests {
        all.push(plain(
            "broken-test",
            Level::Warning,
            "broken test",
            vec![phrase::broken_test(test)],
            Some(test.source.clone()),
        ));
    }
    all.extend(
        report
            .replay
            .iter()
            .map(|it| plain("replay", Level::Note, "past replies", phrase::replay(it), None)),
    );
    all.sort_by_key(|annotation| annotation.level);
    all
}

impl Annotation {
    fn message(&self) -> String {
        self.lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

/// Writes workflow commands: the verdict, then each finding. Cosmetic changes are left out.
pub fn github(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(&printable(text)).replace(':', "%3A").replace(',', "%2C");
    // GitHub keeps only a step's first ten annotations of a level.
    let mut lines = vec![phrase::summary(report)];
    lines.extend(phrase::verdict(report));
    lines.extend(phrase::awaited(report).iter().map(|need| format!("Missing: {need}")));
    lines.extend(phrase::unclear_passed(report));
    lines.extend(phrase::approve_command(report, 200));
    let message = lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
    writeln!(
        out,
        "::{} title=VOICE.md review::{}",
        if report.passes() { "notice" } else { "error" },
        data(&message)
    )?;
    for annotation in annotations(report) {
        let command = match annotation.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let place = annotation
            .place
            .as_ref()
            .map(|it| format!("file={},line={},", property(&it.file), it.line));
        let title = property(&shorten(&annotation.title, 200));
        writeln!(
            out,
            "::{command} {}title={title}::{}",
            place.unwrap_or_default(),
            data(&annotation.message())
        )?;
    }
    Ok(())
}

/// Writes the findings as a SARIF log. Cosmetic changes are left out.
pub fn sarif(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let rules =
        Rule::all().chain(&MODEL_RULES).map(|rule| (rule.id, rule.about)).chain(OTHER_RULES);
    let rules: Vec<_> =
        rules.map(|(id, about)| json!({"id": id, "shortDescription": {"text": about}})).collect();
    let result = |annotation: Annotation| {
        // In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder.
        let text =
            annotation.message().replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
        let text = text.replace('{', "{{").replace('}', "}}");
        let mut result = json!({"level": annotation.level, "message": {"text": text}});
        if let Some(Place { file, line, .. }) = &annotation.place {
            result["ruleId"] = annotation.rule.into();
            result["locations"] = json!([{"physicalLocation": {"artifactLocation": {"uri": utf8_percent_encode(file, ESCAPED_IN_URI).to_string()}, "region": {"startLine": line}}}]);
        }
        if let Some(id) = annotation.id {
            result["partialFingerprints"] = json!({"voicemdChange/v1": id});
        }
        result
    };
    // Code scanning refuses a result that has no place.
    let (placed, general): (Vec<_>, Vec<_>) =
        annotations(report).into_iter().map(result).partition(|it| it.get("locations").is_some());
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "voicemd", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": general}],
            "results": placed,
        }],
    });
    writeln!(out, "{log:#}")
}
