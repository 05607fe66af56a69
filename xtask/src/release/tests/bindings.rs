//! A release with packages for Python and Node.js.

use std::io::{Cursor, Read};
use std::process::Command;

use super::*;
use crate::packages::python;
use crate::workspace::{self, output};

/// The tiny workspace, with two shared libraries and our own packages' sources.
fn with_bindings(top: &Path) -> anyhow::Result<Repository> {
    let repository = fixture::workspace(top, STEADY)?;
    for (name, dependency) in [("for-python", "semver"), ("for-node", "itoa")] {
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\nlicense = 'MIT'\n\
             [lib]\ncrate-type = ['cdylib']\n[dependencies]\n{dependency} = '1'\n"
        );
        repository.write(&format!("{name}/Cargo.toml"), &manifest)?;
        let code =
            format!("#[unsafe(no_mangle)] extern \"C\" fn size() -> i32 {{ {} }}", name.len());
        repository.write(&format!("{name}/src/lib.rs"), &code)?;
    }
    for folder in [python::FOLDER, "crates/voicemd-node/package"] {
        let mut files = archive::read_folder(&root().join(folder))?;
        files.remove("Cargo.toml");
        for (path, entry) in files {
            write(&top.join(folder).join(path), entry.content)?;
        }
    }
    let manifest = workspace::read(&top.join("Cargo.toml"))?
        .replace(r#""tool"]"#, r#""tool", "for-python", "for-node"]"#)
        .replace("manual =", "libraries = ['for-python', 'for-node']\nmanual =");
    repository.write("Cargo.toml", &manifest)?;
    repository.write("Cargo.lock", &workspace::read(&root().join("Cargo.lock"))?)?;
    output(repository.command("cargo").args(["update", "--workspace", "--offline"]))?;
    repository.git(&["add", "--all"])?;
    repository.commit("Add the bindings")?;
    Ok(repository)
}

#[test]
fn both_packages_are_reproduced_and_in_the_evidence() -> anyhow::Result<()> {
    let folder = TempDir::new()?;
    let repository = with_bindings(&folder.path().join("clone"))?;
    run_in(&repository.top, &Options::default())?;
    let dist = repository.top.join("release/dist");
    let files = read(&dist);
    let [wheel, tarball] = [".whl", ".tgz"].map(|end| files.keys().find(|it| it.ends_with(end)));
    let (wheel, tarball) = (wheel.unwrap(), tarball.unwrap());
    assert!(wheel.starts_with("voicemd_rs-1.0.0-cp310-abi3-manylinux_2_"), "{wheel}");

    let mut zip = zip::ZipArchive::new(Cursor::new(&files[wheel]))?;
    let mut unzip = |path: &str| {
        let mut bytes = Vec::new();
        zip.by_name(path).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    };
    let notices = unzip("voicemd_rs-1.0.0.dist-info/licenses/THIRD-PARTY-NOTICES");
    assert_has(&String::from_utf8(notices)?, "\nsemver 1.");
    let addon = archive::unpack(&files[tarball])?.remove("package/voicemd.node").unwrap().content;
    for (library, size) in [(unzip("voicemd/_native.abi3.so"), "10"), (addon, "8")] {
        let path = folder.path().join(format!("{size}.so"));
        write(&path, library)?;
        let call = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).size())";
        assert_eq!(output(Command::new("python3").args(["-c", call]).arg(path))?.trim(), size);
    }

    let sbom = json(&files["SBOM.spdx.json"]);
    for name in [wheel, tarball, "for-python", "for-node", "semver"] {
        assert!(sbom["packages"].as_array().unwrap().iter().any(|it| it["name"] == name), "{name}");
    }
    for name in [wheel, tarball] {
        let mut changed = files.clone();
        changed.get_mut(name).unwrap().push(0);
        assert_has(&problems(&verified(lay_out(&changed).path(), |_| {})), name);
    }
    run_in(&repository.top, &Options { check: Some(dist), ..Options::default() })
}
