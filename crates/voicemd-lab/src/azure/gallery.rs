//! A static page on which to hear the runs side by side.

use std::fs;
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use voicemd_text::{count, printable};

use super::manifest::Manifest;
use super::verify::{Run, runs_in};
use crate::Mistake;
use crate::error::Result;

/// The page for the runs under `root`, all of which must verify. `output` is its absolute path,
/// with links resolved: it finds the sounds from there.
pub fn gallery(root: &Path, output: &Path) -> Result<String> {
    let root = fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
    let runs = runs_in(&root)?;
    if runs.iter().any(|manifest| manifest.parent() == output.parent()) {
        return Err(Mistake::GalleryInRun.into());
    }
    let cards: Vec<_> =
        runs.iter().map(|it| Ok(card(&Run::verify(it)?, output))).collect::<Result<_>>()?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="script-src 'none'; object-src 'none'";
                title { "Voice lab" }
                style { (PreEscaped(include_str!("../../templates/gallery.css"))) }
            }
            body { main {
                h1 { "Voice lab" }
                p { (count(cards.len(), "run")) ", verified against their manifests when this page was made. Manifests are not signed." }
                div.runs { @for card in cards { (card) } }
            } }
        }
    };
    Ok(page.into_string())
}

fn card(run: &Run, output: &Path) -> Markup {
    let Manifest { lane, deployment, assertions, artifacts, whole, .. } = &run.manifest;
    let label = printable(whole["voice"]["label"].as_str().unwrap_or("unnamed"));
    let sound =
        artifacts.get("output_audio").map(|it| link(output, &run.path.with_file_name(&it.path)));
    let facts = [
        ("Lane", Some(lane.clone())),
        ("Deployment", Some(deployment.clone())),
        ("Model", run.manifest.provider_model.clone()),
        ("Scenario", run.manifest.scenario_id.clone()),
        ("Took", whole["timings_ms"]["total"].as_u64().map(|it| format!("{it} ms"))),
        ("Made", Some(run.manifest.created_at.clone())),
        ("Endpoint", Some(format!("{:.12}", run.manifest.endpoint_sha256))),
    ];
    let findings = whole["assertions"]["lint"]["issues"].as_array().into_iter().flatten();
    let faults: Vec<_> =
        (assertions.checks.iter().filter(|it| !it.passed).map(|it| it.id.as_str()))
            .chain(findings.filter_map(|it| it["message"].as_str()))
            .collect();
    html! {
        article {
            header {
                h2 { (label) }
                @if assertions.passed { span.pass { "PASS" } } @else { span.fail { "FAIL" } }
            }
            @if let Some(sound) = sound {
                audio controls preload="metadata" src=(sound) aria-label={ (label) ", " (deployment) } {}
            }
            @for (title, name) in [("Heard", "raw_transcript"), ("Said", "output_transcript")] {
                @if let Ok(Some(text)) = run.text(name) {
                    h3 { (title) }
                    blockquote dir="auto" { @for line in text.lines() { (printable(line)) "\n" } }
                }
            }
            @if !faults.is_empty() { ul.fail { @for fault in faults { li { (printable(fault)) } } } }
            dl { @for (term, fact) in facts { @if let Some(fact) = fact { dt { (term) } dd { (printable(&fact)) } } } }
            a href=(link(output, &run.path)) { "Manifest" }
        }
    }
}

/// The relative URL of `target`, on the page at `page`.
fn link(page: &Path, target: &Path) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    let folder = page.parent().unwrap_or(page);
    let shared = folder.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".to_owned());
    let down = target
        .iter()
        .skip(shared)
        .map(|it| percent_encode(it.as_encoded_bytes(), ESCAPED).to_string());
    up.chain(down).collect::<Vec<_>>().join("/")
}
