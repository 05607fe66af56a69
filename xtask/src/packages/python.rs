//! The wheel of the Python package, from files that are built already.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::workspace::read;
use xtask_release::archive::{self, Entry};

/// Where the package is in the source.
pub(crate) const FOLDER: &str = "crates/voicemd-python";
/// The `abi3-py310` feature of pyo3 makes a module that loads in CPython 3.10 and later.
const INTERPRETERS: &str = "cp310-abi3";

/// All that the wheel depends on.
pub(crate) struct Inputs<'a> {
    /// The top of the source tree.
    pub(crate) source: &'a Path,
    /// The shared library that `voicemd-python` builds.
    pub(crate) extension: &'a [u8],
    /// The `voicemd` program.
    pub(crate) program: &'a [u8],
    pub(crate) licence: &'a [u8],
    /// The licences of all that is linked into those two.
    pub(crate) notices: &'a [u8],
    /// Cargo's version.
    pub(crate) version: &'a str,
    /// Python's name for the platform, such as `manylinux_2_34_x86_64`, `macosx_11_0_arm64` or `win_amd64`.
    pub(crate) platform: &'a str,
    /// The commit's time, in seconds since 1970.
    pub(crate) time: i64,
}

#[derive(Deserialize)]
struct Manifest {
    project: Project,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Project {
    name: String,
    description: String,
    license: String,
    requires_python: String,
}

/// The wheel's name and its bytes, which are the same for the same inputs.
pub(crate) fn wheel(inputs: &Inputs<'_>) -> Result<(String, Vec<u8>)> {
    let Inputs { source, extension, program, licence, notices, version, platform, time } = *inputs;
    let manifest: Manifest = toml::from_str(&read(&source.join(FOLDER).join("pyproject.toml"))?)?;
    let Project { name, description, license, requires_python } = manifest.project;
    let version = python_version(version)?;
    let stem = format!("{}-{version}", name.replace('-', "_"));
    let (module, script) = if platform.starts_with("win") {
        ("_native.pyd", "voicemd.exe")
    } else {
        ("_native.abi3.so", "voicemd")
    };

    let mut sources = archive::read_folder(&source.join(FOLDER).join("python"))?;
    // Running the package in place leaves other files there.
    sources.retain(|path, _| [".py", ".pyi", "/py.typed"].iter().any(|end| path.ends_with(end)));
    let mut files = Vec::from_iter(sources);
    let executable = |content: &[u8]| Entry { is_executable: true, content: content.to_vec() };
    files.push((format!("voicemd/{module}"), executable(extension)));
    files.push((format!("{stem}.data/scripts/{script}"), executable(program)));

    let metadata = format!(
        "Metadata-Version: 2.4\nName: {name}\nVersion: {version}\nSummary: {description}\n\
         License-Expression: {license}\nLicense-File: LICENSE\nLicense-File: THIRD-PARTY-NOTICES\n\
         Requires-Python: {requires_python}\n"
    );
    let tags: String =
        platform.split('.').map(|one| format!("Tag: {INTERPRETERS}-{one}\n")).collect();
    let layout = format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\n{tags}");
    let about = [
        ("licenses/LICENSE", licence),
        ("licenses/THIRD-PARTY-NOTICES", notices),
        ("METADATA", metadata.as_bytes()),
        ("WHEEL", layout.as_bytes()),
    ];
    files.extend(
        about.map(|(path, bytes)| (format!("{stem}.dist-info/{path}"), Entry::plain(bytes))),
    );

    let record_path = format!("{stem}.dist-info/RECORD");
    let line = |(path, entry): &(String, Entry)| {
        let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&entry.content));
        format!("{path},sha256={digest},{}\n", entry.content.len())
    };
    let record = files.iter().map(line).collect::<String>() + &record_path + ",,\n";
    files.push((record_path, Entry::plain(record)));
    Ok((format!("{stem}-{INTERPRETERS}-{platform}.whl"), pack(&files, time)?))
}

/// Python spells `1.0.0-rc.1` as `1.0.0rc1`.
fn python_version(version: &str) -> Result<String> {
    let Some((release, preview)) = version.split_once('-') else { return Ok(version.to_owned()) };
    let stages = [("alpha", "a"), ("beta", "b"), ("rc", "rc"), ("dev", ".dev")];
    let spelled = stages.into_iter().find_map(|(cargo, python)| {
        let number: u32 = preview.strip_prefix(cargo)?.trim_start_matches('.').parse().ok()?;
        Some(format!("{release}{python}{number}"))
    });
    spelled.with_context(|| {
        format!(
            "Python has no version like {version}; end it in alpha, beta, rc or dev, and a number"
        )
    })
}

fn pack(files: &[(String, Entry)], time: i64) -> Result<Vec<u8>> {
    let at = TimeZone::UTC.to_datetime(Timestamp::from_second(time)?);
    let [month, day, hour, minute, second] =
        [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(i8::unsigned_abs);
    // A zip file has no time before 1980, which is the default.
    let time =
        DateTime::from_date_and_time(at.year().unsigned_abs(), month, day, hour, minute, second)
            .unwrap_or(DateTime::DEFAULT);
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .system(System::Unix)
        .last_modified_time(time);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, entry) in files {
        zip.start_file(
            path,
            options.unix_permissions(if entry.is_executable { 0o755 } else { 0o644 }),
        )?;
        zip.write_all(&entry.content)?;
    }
    Ok(zip.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::{root, write};

    fn made(source: &Path, version: &str, platform: &str) -> Result<(String, Vec<u8>)> {
        let (extension, program, licence, notices) =
            (b"module", b"program", b"licence", b"notices");
        let time = 1_800_000_000;
        wheel(&Inputs { source, extension, program, licence, notices, version, platform, time })
    }

    #[test]
    fn a_copy_of_the_source_with_leftovers_gives_the_same_wheel() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().join(FOLDER);
        for (path, entry) in archive::read_folder(&root().join(FOLDER))?.iter().rev() {
            write(&copy.join(path), &entry.content)?;
        }
        write(&copy.join("python/voicemd/__pycache__/api.cpython-311.pyc"), "left over")?;
        assert!(
            made(&root(), "1.2.3", "linux_x86_64")?
                == made(folder.path(), "1.2.3", "linux_x86_64")?
        );
        Ok(())
    }

    #[test]
    fn names_follow_the_platform_and_the_version() -> Result<()> {
        let (name, bytes) = made(&root(), "1.2.3-rc.1", "win_amd64")?;
        assert_eq!(name, "voicemd_rs-1.2.3rc1-cp310-abi3-win_amd64.whl");
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
        assert_eq!(zip.by_name("voicemd/_native.pyd")?.size(), 6);
        let program = zip.by_name("voicemd_rs-1.2.3rc1.data/scripts/voicemd.exe")?;
        assert_eq!(program.unix_mode(), Some(0o100_755));
        assert_eq!(program.last_modified().map(|time| time.year()), Some(2027));
        assert!(made(&root(), "1.2.3-nightly", "win_amd64").is_err());
        Ok(())
    }
}
