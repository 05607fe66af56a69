//! Each client, installed as a package and run against the real servers; and the official MCP SDK.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Tally;
use super::jobs::Rivals;
use crate::demo;
use crate::judges::Judges;
use crate::service::Service;
use crate::workspace::{output, root, write};

const THEIR_CLIENT: &str = r#"
import { VoiceMdClient } from "./voicemd-client.js";
const client = new VoiceMdClient(process.env.VOICEMD_URL);
console.log(await client.compile({ profile: "spoken", format: "sha256", compact: false, maxChars: 300 }));
console.log((await client.lint("We guarantee it.")).issues[0].rule_id);
"#;

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let (judges, ours, folder) = (Judges::install()?, &rivals.ours, rivals.scratch.join("clients"));
    let sample = demo::sample(&rivals.scratch.join("for-clients"))?;
    let voicemd = |args: &str| {
        let mut command = sample.command(ours);
        command.args(args.split(' '));
        command
    };
    output(&mut voicemd("promote prod --reason Test"))?;
    let hash =
        output(&mut voicemd("compile --start apps/billing --profile spoken --format sha256"))?;
    let sidecar = Service::start(&mut voicemd("serve --start apps/billing"))?;
    let registry =
        Service::start(voicemd("registry --repo r=.").env("VOICEMD_REGISTRY_TOKEN", "t"))?;
    let proxy = Service::start(
        judges
            .script("faulty_proxy.py")
            .args([sidecar.port, registry.port].map(|it| it.to_string())),
    )?;

    // Building them leaves files behind, so they are built in a copy.
    output(Command::new("cp").arg("-R").arg(root().join("registry/clients")).arg(&folder))?;
    let run = |mut command: Command, place: &str, args: &str| {
        command.current_dir(folder.join(place)).args(args.split(' '));
        output(command.env("VOICEMD_URL", proxy.url("")).env("VOICEMD_HASH", hash.trim()))
    };
    let python = || {
        run(judges.command("pip"), "python", "install --quiet --target ../site .")?;
        let mut python = judges.command("python");
        python.env("PYTHONPATH", folder.join("site"));
        run(python, "python/tests", "-m unittest test_client")
    };
    let node = |program: &str, place: &str, args: &str| run(Command::new(program), place, args);
    let typescript = || {
        node("npm", "typescript", "install --no-audit")?;
        node("npm", "typescript", "pack")?;
        write(&folder.join("app/package.json"), r#"{"type": "module"}"#)?;
        node("npm", "app", "install --no-audit ../typescript/voicemd-client-0.1.0.tgz")?;
        node("cp", "app", "../typescript/test/client.test.mjs .")?;
        node("node", "app", "client.test.mjs")
    };
    let their_typescript = || {
        std::fs::copy(
            rivals.reference.source("integrations/typescript/voicemd-client.ts"),
            folder.join("app/voicemd-client.ts"),
        )?;
        node(
            "node",
            "app",
            "../typescript/node_modules/typescript/bin/tsc --target es2022 --module nodenext voicemd-client.ts",
        )?;
        write(&folder.join("app/theirs.js"), THEIR_CLIENT)?;
        let printed = output(
            Command::new("node")
                .arg(folder.join("app/theirs.js"))
                .env("VOICEMD_URL", sidecar.url("")),
        )?;
        ensure!(
            printed == format!("{hash}lexicon.forbidden\n"),
            "the reference's client printed {printed}"
        );
        Ok(printed)
    };
    let dotnet = || {
        let dotnet = |args: &str| run(dotnet_in(&judges, &folder)?, "dotnet", args);
        write(
            &folder.join("dotnet/nuget.config"),
            r#"<configuration><packageSources><clear /><add key="here" value="packages" /></packageSources></configuration>"#,
        )?;
        std::fs::create_dir(folder.join("dotnet/packages"))?;
        dotnet("format whitespace --folder --verify-no-changes")?;
        dotnet("pack src --output packages --disable-build-servers")?;
        dotnet("run --project test --disable-build-servers")
    };
    let mut mcp = sample.command(judges.command("python").get_program());
    mcp.arg(root().join("xtask/python/check_mcp.py")).arg(ours).arg(rivals.reference.program());
    Ok(Tally::of([python(), typescript(), their_typescript(), dotnet(), output(&mut mcp)]))
}

/// With a home of its own, so that no package of an earlier run is found again.
fn dotnet_in(judges: &Judges, folder: &Path) -> Result<Command> {
    let mut dotnet = judges.program("dotnet", "dotnet-sdk", "lib/dotnet")?;
    dotnet.env("DOTNET_CLI_HOME", folder).env("NUGET_PACKAGES", folder.join("nuget"));
    let quiet = [
        "DOTNET_CLI_TELEMETRY_OPTOUT",
        "DOTNET_NOLOGO",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE",
    ];
    dotnet.envs(quiet.map(|name| (name, "true")));
    Ok(dotnet)
}
