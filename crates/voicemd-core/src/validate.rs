//! Decides whether a contract conforms: which data is checked, and in which contexts.

mod authority;
mod cases;
mod conflicts;
mod level;
mod references;
mod rules;

use foldhash::HashSet;

pub use authority::capability;
pub use level::Level;

use crate::diagnostic::{Problem, first_few};
use crate::limits::MAX_SELECTABLE_CONTEXTS;
use crate::normalize::{LANGUAGE_ALIAS, scopes};
use crate::scope::Scope;
use crate::select::{Refusal, select_alone};
use crate::{Axis, Contract, Diagnostic, Map, Selector, Severity, Value, schema};

/// The outcome of validating a whole contract.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The conformance level; nonconforming if there is any error.
    pub level: Level,
    /// Warnings, then errors.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the contract is of a kind that the reference cannot process at all, as opposed to one
    /// that it judges nonconforming. The two have different exit codes.
    pub is_unprocessable: bool,
}

impl Validation {
    /// Whether there is no error.
    pub fn is_valid(&self) -> bool {
        self.level != Level::Nonconforming
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Errors,
    Warnings,
    Strict,
}

impl Contract {
    /// Validates the contract and each context that it declares.
    ///
    /// This is the specification's verdict, so a document with another tool's frontmatter does not conform.
    pub fn validate(&self, strict: bool) -> Validation {
        whole(self.without_documents(), strict)
    }

    /// The errors of a permissive [`validate`](Self::validate), computed once and much faster.
    /// A document has none for being foreign.
    pub fn errors(&self) -> &[Diagnostic] {
        self.verdict().get_or_init(|| {
            let parent = self.parent().filter(|parent| parent.errors().is_empty());
            errors(self, parent.map(Self::data))
        })
    }
}

fn whole(contract: &Contract, strict: bool) -> Validation {
    let depth = if strict { Depth::Strict } else { Depth::Warnings };
    let mut problems = check_whole(contract, None, depth);
    problems.extend(level::shortfalls(contract, strict));
    let alias = scopes(contract.merged()).into_iter().find_map(|scope| scope.get(LANGUAGE_ALIAS));
    problems.extend(alias.map(|alias| {
        let message = "`default_language` is an old spelling";
        let problem = Problem::warning(
            "old-spelling",
            alias.origin,
            message,
            "set `language.default` instead",
        );
        Problem { key: Some(LANGUAGE_ALIAS.into()), ..problem }.about(LANGUAGE_ALIAS)
    }));

    let mut diagnostics = contract.read_diagnostics().to_vec();
    let is_unreadable = diagnostics.iter().any(Diagnostic::is_error);
    if !is_unreadable {
        diagnostics.extend(place(contract, problems));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    Validation {
        level: if is_valid { level::of(contract) } else { Level::Nonconforming },
        diagnostics,
        is_unprocessable: is_unreadable || !is_valid && stops_the_reference(contract),
    }
}

/// The errors of a permissive validation. `valid` is data that is known to have none.
fn errors(contract: &Contract, valid: Option<&Map>) -> Vec<Diagnostic> {
    match contract.require_readable() {
        Ok(()) => place(contract, check_whole(contract, valid, Depth::Errors)),
        Err(error) => error.into_diagnostics(),
    }
}

/// The errors of one exact context.
pub(crate) fn selected(contract: &Contract, data: &Map, valid: Option<&Map>) -> Vec<Diagnostic> {
    place(contract, check_one(contract, &Scope::new(data, valid), Depth::Errors))
}

fn check_one(contract: &Contract, scope: &Scope<'_>, depth: Depth) -> Vec<Problem> {
    let mut out = Vec::new();
    if !scope.data.is_empty() {
        check_data(scope, depth, &mut out);
        out.extend(contract.sources().iter().flat_map(|source| source.repeated_ids()).cloned());
    } else if contract.bodies().next().is_none() {
        let last = contract.sources().last().map(|source| source.start());
        let help = "write some guidance, or delete the file: an empty override hides the VOICE.md beside it";
        out.push(Problem::error("empty-contract", last, "the contract is empty", help));
    }
    out
}

fn check_whole(contract: &Contract, valid: Option<&Map>, depth: Depth) -> Vec<Problem> {
    let data = contract.data();
    let mut out = check_one(contract, &Scope::new(data, valid), depth);
    if references::selectable_contexts(data) > MAX_SELECTABLE_CONTEXTS {
        return out;
    }
    for selector in declared_contexts(data) {
        let selected = match selector {
            Declared::Alone(_, _, overlay) => select_alone(data, overlay, contract.has_aliases()),
            Declared::Selected(ref selector) => {
                contract.apply(selector).map(|it| it.data).map_err(|why| explain_refusal(why, data))
            }
        };
        let first = out.len();
        match selected {
            Ok(selected) => check_data(&Scope::new(&selected, Some(data)), depth, &mut out),
            Err(problem) => out.push(problem),
        }
        for problem in &mut out[first..] {
            problem.context = Some(Box::new(selector.to_selector()));
        }
    }
    out
}

fn check_data(scope: &Scope<'_>, depth: Depth, out: &mut Vec<Problem>) {
    if scope.is_checked() {
        return;
    }
    schema::check::check(scope, out);
    rules::check(scope, out);
    conflicts::check(scope, out);
    references::check(scope, out);
    authority::check(scope, depth == Depth::Strict, out);
    if depth == Depth::Errors {
        return;
    }
    let first = out.len();
    schema::unknown::find(scope, out);
    if depth == Depth::Strict {
        out[first..].iter_mut().for_each(|problem| problem.diagnostic.severity = Severity::Error);
    }
    if scope.is_fresh("tests") {
        out.extend(scope.data.items("tests").iter().flat_map(cases::warnings));
    }
}

/// A context that whole-contract validation must check.
enum Declared<'a> {
    Alone(Axis, &'a str, &'a Map),
    Selected(Selector),
}

impl Declared<'_> {
    fn to_selector(&self) -> Selector {
        match self {
            Self::Alone(axis, name, _) => Selector::default().with(*axis, *name),
            Self::Selected(selector) => selector.clone(),
        }
    }
}

fn declared_contexts(data: &Map) -> impl Iterator<Item = Declared<'_>> {
    let variants = Axis::VARIANTS.into_iter().flat_map(|axis| {
        let members = data.map(axis.section()).into_iter().flat_map(Map::iter);
        members.filter_map(move |(name, node)| Some(Declared::Alone(axis, name, node.as_map()?)))
    });
    let profiles =
        Axis::Profile.names(data).map(|name| Selector::default().with(Axis::Profile, name));
    let cases =
        data.enabled("tests").map(Selector::of_case).filter(|selector| !selector.is_empty());
    let mut seen = HashSet::default();
    let selected = profiles.chain(cases).filter(move |selector| seen.insert(selector.clone()));
    variants.chain(selected.map(Declared::Selected))
}

pub(crate) fn explain_refusal(refusal: Refusal, data: &Map) -> Problem {
    match refusal {
        Refusal::Broken(problem) => *problem,
        Refusal::Unknown { axis, name, bound_by } => {
            references::undefined(data, axis, &name, bound_by.map(|node| node.origin))
        }
    }
}

/// Gives each problem its file, and reports a fault once however many contexts show it.
fn place(contract: &Contract, problems: Vec<Problem>) -> Vec<Diagnostic> {
    let mut messages = HashSet::default();
    let mut flagged = HashSet::default();
    let mut is_new = |problem: &Problem| {
        let diagnostic = &problem.diagnostic;
        let is_echo = problem.context.is_some()
            && diagnostic.is_error()
            && (flagged.contains(&problem.origin)
                || problem.origin.is_none() && !flagged.is_empty());
        if diagnostic.is_error() && problem.context.is_none() {
            flagged.insert(problem.origin);
        }
        let identity = if problem.key.is_some() { "" } else { &diagnostic.message };
        !is_echo && messages.insert((problem.origin, problem.key.clone(), identity.to_owned()))
    };
    first_few(problems.into_iter().filter(|problem| is_new(problem)))
        .into_iter()
        .map(|mut problem| {
            if let Some(selector) = &problem.context {
                problem.diagnostic.message += &format!(" (with {selector})");
            }
            contract.place(problem)
        })
        .collect()
}

/// The reference raises a type error on a selected overlay that is a number or a boolean, and on a
/// rule whose `assert` is a collection.
fn stops_the_reference(contract: &Contract) -> bool {
    let data = contract.data();
    let has_odd_assert = data.enabled("rules").any(|rule| {
        rule.text("pattern").is_some_and(|pattern| !pattern.is_empty())
            && rule.get("assert").is_some_and(|it| it.as_list().is_some() || it.as_map().is_some())
    });
    let selects_scalar = |selector: &Selector| {
        let active = contract.active(selector);
        Axis::VARIANTS.into_iter().any(|axis| {
            let member = active.get(axis).and_then(|name| data.map(axis.section())?.get(name));
            member.is_some_and(|it| {
                !matches!(it.value, Value::Map(_) | Value::List(_) | Value::Text(_))
            })
        })
    };
    has_odd_assert
        || declared_contexts(data)
            .any(|it| matches!(&it, Declared::Selected(s) if selects_scalar(s)))
}
