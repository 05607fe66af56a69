//! The registry before outside judges: schemathesis, a real browser, and Kubernetes' schemas.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::Tally;
use crate::demo;
use crate::judges::Judges;
use crate::repository::Repository;
use crate::service::Service;
use crate::workspace::{output, root, write};

const TOKEN: &str = "a-token-for-the-judges";
const MARKUP: &str =
    r#"'"></textarea></title><script>alert(1)</script><img src=x onerror=alert(1)><b id=injected>"#;

pub(super) fn check(ours: &Path, scratch: &Path) -> Result<Tally> {
    let judges = Judges::install()?;
    let sample = demo::sample(&scratch.join("sample"))?;
    demo::add_channels(&sample, ours)?;
    let markup = full_of_markup(&scratch.join("markup"), ours)?;
    follower_of(&sample, &scratch.join("sample-follower"), ours)?;
    follower_of(&markup, &scratch.join("markup-follower"), ours)?;
    let story = scratch.join("story");
    output(judges.script("story.py").arg(ours).arg(&story))?;
    let mut registry = sample.command(ours);
    registry.env("VOICEMD_REGISTRY_TOKEN", TOKEN).args([
        "registry",
        "--repo=sample=.",
        "--repo=markup=../markup",
        "--repo=story=../story",
        "--repo=sample-follower=../sample-follower",
        "--repo=markup-follower=../markup-follower",
    ]);
    let service = Service::start(&mut registry)?;

    // Left to itself it would guess names, and see little but 404.
    let hash = output(sample.command(ours).args(["compile", "--format=sha256"]))?;
    let known = format!(
        "[parameters]\nrepo = 'sample'\nchannel = 'prod'\nsha256 = '{}'\nbase = '@prod'\n",
        hash.trim()
    );
    let schemathesis = |name: &str, settings: &str| {
        write(&scratch.join(name).join("schemathesis.toml"), settings)?;
        let mut command = judges.command("schemathesis");
        command.current_dir(scratch.join(name)).args([
            "run",
            "--checks=all",
            "--max-examples=60",
            "--seed=1",
            "--no-color",
        ]);
        output(
            command
                .arg(format!("--header=Authorization: Bearer {TOKEN}"))
                .arg(service.url("/openapi.json")),
        )
    };
    let mut pages = judges.script("check_pages.py");
    pages.args([&service.url(""), TOKEN, MARKUP]).arg(root().join("target/screenshots"));
    let mut answers = judges.script("check_answers.py");
    answers.args([&service.url(""), TOKEN]).args([
        ours,
        &story,
        &root().join("target/screenshots"),
    ]);
    let manifests = ["kubernetes.yaml", "sidecar.kubernetes.yaml"]
        .map(|it| root().join("registry/deploy").join(it));
    Ok(Tally::of([
        schemathesis("guessing", ""),
        schemathesis("knowing", &known),
        output(&mut pages),
        output(&mut answers),
        output(judges.command("kubernetes-validate").arg("--strict").args(manifests)),
    ]))
}

/// Markup in every text that a page shows: names, values, prose, subjects and reasons.
fn full_of_markup(top: &Path, ours: &Path) -> Result<Repository> {
    let repository = Repository::init(top)?;
    let contract = |phrase: &str, prose: &str| {
        let data = json!({
            "voice_spec": "0.1", "kind": "VoiceContract", "name": MARKUP, "x-note": {MARKUP: "\u{202e}hidden"},
            "lexicon": {"forbidden": [phrase, "<i>"]}, "profiles": {MARKUP: {}},
        });
        format!("---\n{data}\n---\n# {MARKUP}\n\n{prose} {MARKUP} {}\n", "long".repeat(80))
    };
    repository.write("VOICE.md", &contract(MARKUP, "Never"))?;
    repository.write("<img src=x onerror=alert(1)>&a=#b/VOICE.md", MARKUP)?;
    repository.commit(MARKUP)?;
    output(repository.command(ours).args(["promote", "prod", "--reason", MARKUP]))?;
    repository.write("VOICE.md", &contract("plain", "Rarely"))?;
    repository.write("broken/VOICE.md", &format!("---\nresponse: {}\n---", json!(MARKUP)))?;
    repository.commit(MARKUP)?;
    Ok(repository)
}

/// A repository that follows what `upstream` has on `prod`, which is not its newest.
fn follower_of(upstream: &Repository, top: &Path, ours: &Path) -> Result<()> {
    let repository = Repository::init(top)?;
    output(
        repository
            .command(ours)
            .args(["upstream", "add", "policy", "--rev=@prod"])
            .arg(&upstream.top),
    )?;
    repository.write("VOICE.md", "---\nextends: .voicemd/upstream/policy/VOICE.md\n---\n")?;
    repository.write(&format!("{}/VOICE.md", MARKUP.replace('/', "")), "Be kind.")?;
    repository.commit("Follow the policy")?;
    output(repository.command(ours).args(["promote", "prod", "--reason=First"])).map(drop)
}
