//! Compares activation decisions, over every mode and a range of categories and markers.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use voicemd_core::{Discovery, DiskTree, Output, Selector};

use super::Tally;
use crate::reference::Reference;
use crate::workspace::{output, write};

const SETTINGS: [&str; 6] = [
    "{}",
    "{mode: 'off'}",
    "{mode: always, exclude: [Email]}",
    "{mode: explicit}",
    "{mode: explicit, on_markers: [' Straße ', ''], off_markers: []}",
    "{mode: contextual, include: [poem, code], exclude: []}",
];
const CATEGORIES: [&str; 6] = ["chat", " EMAIL ", "code", "poem", "tool_call", "riddle"];
const REQUESTS: [&str; 7] = [
    "",
    "use @Voice.",
    "@voicemail",
    "voice:on and @no-voice",
    "a-voice:off",
    "die STRASSE!",
    "é@voice",
];

pub(super) fn check(reference: &Reference, scratch: &Path) -> Result<Tally> {
    let (mut questions, mut ours) = (Vec::new(), Vec::new());
    for (index, settings) in SETTINGS.iter().enumerate() {
        let file = scratch.join(format!("activation/{index}/VOICE.md"));
        write(
            &file,
            format!(
                "---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: A\nactivation: {settings}\n---\nHi"
            ),
        )?;
        let context = Discovery::new(&file).load(&DiskTree)?.select(&Selector::default())?;
        for (category, request) in
            CATEGORIES.iter().flat_map(|it| REQUESTS.map(|request| (it, request)))
        {
            for (is_selected, is_exact) in [(false, false), (true, false), (true, true)] {
                let mut asked = Output::new(category);
                (asked.request, asked.is_selected, asked.is_exact) =
                    (request, is_selected, is_exact);
                ours.push(asked.activation(&context.selection().data).applies());
                questions.push(json!({
                    "file": file, "category": category, "request": request,
                    "is_selected": is_selected, "is_exact": is_exact,
                }));
            }
        }
    }
    let file = scratch.join("activation/questions.json");
    write(&file, serde_json::to_vec(&questions)?)?;
    let theirs: Vec<bool> =
        serde_json::from_str(&output(reference.script("decide_activation.py").arg(file))?)?;
    ensure!(theirs.len() == ours.len(), "the reference skipped some questions");
    let answers = questions.iter().zip(ours.into_iter().zip(theirs));
    Ok(answers
        .map(
            |(asked, (ours, theirs))| {
                if ours == theirs { Ok(()) } else { Err(format!("{asked}: we say {ours}")) }
            },
        )
        .collect())
}
