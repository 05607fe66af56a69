//! Runs the specification's conformance vectors through the engine's public interface.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::{Value, json};
use voicemd_core::{
    Axis, CompileOptions, Contract, Format, Hierarchy, MemoryTree, Outcome, Selector,
};

use super::Tally;
use crate::reference::Reference;
use crate::workspace::read;

const PUBLISHED_VECTORS: usize = 57;

pub(super) fn check(reference: &Reference) -> Result<Tally> {
    let suite: Value = serde_json::from_str(&read(&reference.source("conformance/vectors.json"))?)?;
    let groups = suite["vectors"].as_object().context("the suite has no vectors")?;
    let vectors: Vec<_> =
        groups.iter().flat_map(|(group, all)| items(all).map(move |it| (group, it))).collect();
    ensure!(vectors.len() == PUBLISHED_VECTORS, "the suite has {} vectors", vectors.len());
    let run = |(group, vector): &(&String, &Value)| {
        let mut vector = (*vector).clone();
        if let Some((_, other)) =
            vectors.iter().find(|(_, other)| other["id"] == vector["contract_ref"])
        {
            vector["contract"] = other["contract"].clone();
        }
        let result = match group.as_str() {
            "merge" => merge(&vector),
            "selection" => selection(&vector),
            "canonical" => compiled(&vector, Format::CanonicalJson, "expected_canonical")
                .and_then(|()| compiled(&vector, Format::Sha256, "expected_sha256")),
            "compact" => compiled(&vector, Format::Prompt, "expected"),
            "regex" => regex(&vector),
            "assertions" => assertions(&vector),
            "invalid" => invalid(&vector),
            _ => Err(anyhow::anyhow!("unknown group {group}")),
        };
        result.map_err(|error| format!("{}: {error}", vector["id"]))
    };
    Ok(vectors.iter().map(run).collect())
}

fn merge(vector: &Value) -> Result<()> {
    let merged = if vector["append_unique_arrays"] == true {
        data(load([source(&vector["base"]), source(&vector["override"])])?.data())
    } else {
        let mut base = vector["base"].clone();
        base["tones"] = json!({"it": vector["override"]});
        let mut merged =
            data(&load([source(&base)])?.preview(&Selector::default().with(Axis::Tone, "it")).data);
        merged.as_object_mut().map(|members| members.remove("tones"));
        merged
    };
    same(&merged, &vector["expected"])
}

fn selection(vector: &Value) -> Result<()> {
    let context = contract(vector)?.select(&selector(vector))?;
    let selected = data(&context.selection().data);
    same(&json!(context.selection().active), &vector["expected_active"])?;
    for (pointer, expected) in vector["expected_values"].as_object().into_iter().flatten() {
        same(selected.pointer(pointer).with_context(|| format!("{pointer} is absent"))?, expected)?;
    }
    for pointer in items(&vector["expected_absent"]).filter_map(Value::as_str) {
        ensure!(selected.pointer(pointer).is_none(), "{pointer} is present");
    }
    Ok(())
}

fn compiled(vector: &Value, format: Format, expected: &str) -> Result<()> {
    let mut options = CompileOptions::default();
    (options.format, options.compact) = (format, true);
    same(&contract(vector)?.select(&selector(vector))?.compile(&options)?.into(), &vector[expected])
}

fn regex(vector: &Value) -> Result<()> {
    let rule = json!({"id": "it", "pattern": vector["pattern"], "flags": vector["flags"], "assert": "must_not_match"});
    let linter = minimal("rules", rule)?.select(&Selector::default())?.linter();
    let findings = linter.lint(vector["text"].as_str().context("no text")?);
    same(&(!findings.is_empty()).into(), &vector["expected_match"])
}

fn assertions(vector: &Value) -> Result<()> {
    let case =
        json!({"id": "it", "response": vector["response"], "assertions": vector["assertions"]});
    let results = minimal("tests", case)?.run_tests(&BTreeMap::new())?;
    same(&(results[0].outcome == Outcome::Passed).into(), &vector["expected_pass"])
}

/// The vector must be refused, and for the reason that it names.
fn invalid(vector: &Value) -> Result<()> {
    let signs: &[&str] = match vector["expected_error"].as_str().unwrap_or_default() {
        "unknown-profile" => &["has no profile"],
        "profile-overrides-not-object" => &["`overrides` must be a mapping"],
        "empty-selector" => &["is blank", "must be a name"],
        "default-language-conflict" => &["conflicts with `language.default`"],
        "invalid-executable-integer" => &["must be a whole number"],
        "non-ijson-number" => &["has no hash"],
        "invalid-unicode" => &["surrogate"],
        other => bail!("unknown reason {other}"),
    };
    match contract(vector)?.select(&selector(vector)).and_then(|context| context.sha256()) {
        Ok(hash) => bail!("it was accepted, as {hash}"),
        Err(error) => ensure!(
            signs.iter().any(|sign| error.to_string().contains(sign)),
            "refused with: {error}"
        ),
    }
    Ok(())
}

fn contract(vector: &Value) -> Result<Contract> {
    // JSON cannot hold a lone surrogate, so the vector gives its code units apart.
    let mut data = vector["contract"].clone();
    let mut escapes = String::new();
    for encoded in items(&vector["encoded_values"]) {
        *data
            .pointer_mut(encoded["pointer"].as_str().unwrap_or_default())
            .context("a bad pointer")? = "ENCODED".into();
        escapes = items(&encoded["utf16_code_units"])
            .filter_map(Value::as_u64)
            .map(|it| format!("\\u{it:04x}"))
            .collect();
    }
    let bodies = items(&vector["bodies"]).filter_map(Value::as_str).map(str::to_owned);
    load(std::iter::once(source(&data).replace("ENCODED", &escapes)).chain(bodies))
}

fn minimal(list: &str, item: Value) -> Result<Contract> {
    load([source(
        &json!({"voice_spec": "0.1", "kind": "VoiceContract", "name": "Vector", list: [item]}),
    )])
}

/// JSON is YAML, once the one character that YAML 1.1 takes for a line end is escaped.
fn source(data: &Value) -> String {
    format!("---\n{}\n---\n", data.to_string().replace('\u{85}', "\\u0085"))
}

fn load(texts: impl IntoIterator<Item = String>) -> Result<Contract> {
    let files: Vec<_> = texts
        .into_iter()
        .enumerate()
        .map(|(index, text)| (PathBuf::from(index.to_string()), text))
        .collect();
    let names: Vec<_> = files.iter().map(|(name, _)| name.clone()).collect();
    Hierarchy::new(&MemoryTree::from_iter(files)).explicit(&names)?.context("no sources")
}

fn selector(vector: &Value) -> Selector {
    Selector::from_fn(|axis| vector["selectors"][axis.key()].as_str())
}

fn data(map: &voicemd_core::Map) -> Value {
    json!(voicemd_core::Value::Map(map.clone()))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn same(actual: &Value, expected: &Value) -> Result<()> {
    ensure!(actual == expected, "got {actual}, not {expected}");
    Ok(())
}
