//! Reproducible releases for a Rust workspace. It builds a commit twice, compares the builds, and writes them
//! with their evidence; or rebuilds someone's release, and endorses it. release/library.md is the manual.

pub mod archive;
mod build;
mod check;
mod crates;
mod export;
mod links;
mod mismatch;
mod notices;
mod packager;
mod progress;
mod sbom;
mod settings;
#[cfg(feature = "main")]
mod task;
mod toolchain;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use voicemd_git::Time;
use voicemd_release::authoring::{
    self, BuildInfo, Files, Kind, Names, Signer, digests, publish, require_vacant, seal,
};
use voicemd_release::{SignCommand, SigningKey, Status, VerifyRequest};
use voicemd_text::printable;

pub use packager::{Package, Packager, Parts};
#[cfg(feature = "main")]
pub use task::main;

use build::{Built, VARIANTS};
use export::Export;
use progress::step;
use settings::Settings;
use toolchain::{Product, Toolchain};

/// The flags of `cargo xtask release`. More may come, so end a literal with `..Options::default()`.
#[derive(Default, clap::Args)]
pub struct Options {
    /// The folder to write, which must be new or empty [default: release/dist]; with --check, the one for the endorsement [default: DIR]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// Sign the provenance and each build's link, or with --check an endorsement, with this Ed25519 or P-256 private key; repeat it for several
    #[arg(long, value_name = "PEM")]
    pub sign_key: Vec<PathBuf>,

    /// Sign them with this shell command, which reads a message and prints its signature; repeat it for several
    #[arg(long, value_name = "COMMAND")]
    pub sign_command: Vec<String>,

    /// The public key of each --sign-command, in the same order
    #[arg(long, value_name = "PUBLIC.pem")]
    pub sign_command_key: Vec<PathBuf>,

    /// How long such a command may take for one signature [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "sign_command")]
    pub sign_timeout: Option<NonZero<u64>>,

    /// The platform to build for [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,

    /// Put the target before the names of the four evidence files, for a shared download page
    #[arg(long)]
    pub prefix_target: bool,

    /// Instead, rebuild the release in DIR from its commit, and compare all but the signatures
    #[arg(long, value_name = "DIR", conflicts_with_all = ["target", "prefix_target"])]
    pub check: Option<PathBuf>,
}

/// A verdict against the build, as opposed to a failure to reach one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotReproduced(String);

/// All that is known before anything is compiled.
struct Plan {
    export: Export,
    settings: Settings,
    toolchain: Toolchain,
    packager: Option<Packager>,
    /// Dropping it deletes every build.
    scratch: tempfile::TempDir,
}

/// Works on the current repository, and prints any error. The status is 1 if the bytes differ, and 2 if
/// the job could not be done. It takes over Ctrl-C, so that no build is left behind.
pub fn run(options: &Options, packager: Option<Packager>) -> ExitCode {
    let done = progress::catch_interrupts()
        .and_then(|()| run_in(&std::env::current_dir()?, options, packager))
        .map(|verdict| println!("{verdict}"));
    // The signal also kills Cargo, whose complaint would mislead.
    let Err(error) = done.or_else(|error| progress::unless_interrupted().and(Err(error))) else {
        return ExitCode::SUCCESS;
    };
    xtask_base::report(&error);
    match error.downcast_ref() {
        Some(voicemd_release::Error::Occupied(_)) => {
            eprintln!("help: move it away, or name a new folder with `--out DIR`")
        }
        Some(error) => eprintln!("help: {}", error.help()),
        None => {}
    }
    ExitCode::from(if error.is::<NotReproduced>() { 1 } else { 2 })
}

/// Works on the repository that `folder` is in, and returns what there is to say of the result.
pub fn run_in(folder: &Path, options: &Options, packager: Option<Packager>) -> Result<String> {
    let (started, repository) = (Instant::now(), export::open(folder)?);
    let timeout = Duration::from_secs(options.sign_timeout.map_or(60, NonZero::get));
    let commands =
        SignCommand::pair(&options.sign_command, options.sign_command_key.clone(), timeout)?;
    let keys = SigningKey::read_all(&options.sign_key, commands)?;
    let verdict = match &options.check {
        Some(release) => check::run(&repository, release, options.out.as_deref(), &keys, packager)?,
        None => make(&repository, options, &keys, packager)?,
    };
    let seconds = started.elapsed().as_secs();
    Ok(format!("{verdict}\nIt took {} min {} s.", seconds / 60, seconds % 60))
}

fn make(
    repository: &git2::Repository,
    options: &Options,
    keys: &[SigningKey],
    packager: Option<Packager>,
) -> Result<String> {
    let top = export::require_clean(repository)?;
    let out = options.out.clone().unwrap_or_else(|| top.join("release/dist"));
    require_vacant(&out)?;
    let export = Export::of(repository, repository.head()?.peel_to_commit()?.id())?;
    let plan = Plan::new(export, options.target.as_deref(), packager)?;
    let target = &plan.toolchain.target;

    let first = build::run(&plan, &VARIANTS[0])?;
    progress::await_next_second();
    let second = build::run(&plan, &VARIANTS[1])?;
    step("Comparing the two builds")?;
    mismatch::require_equal(&first, &second)?;

    let names =
        Names::new(&if options.prefix_target { format!("{target}-") } else { String::new() });
    let info = plan.describe([&first, &second]);
    let links = links::sign(&info, keys)?;
    let files = plan.complete(first, info, links, Signer::Keys(keys), &names)?;
    step("Verifying the evidence against the commit")?;
    publish(&files, &out, |staged| require_verified(staged, Some(top), keys))?;

    let list: String = files.keys().map(|name| format!("\n  {name}")).collect();
    let signed = SigningKey::describe(keys);
    Ok(format!("Both builds agree. Wrote {}, {signed}:{list}", out.display()))
}

/// The verifier reads the commit with another Git implementation, which must agree with the export.
fn require_verified(release: &Path, repository: Option<&Path>, keys: &[SigningKey]) -> Result<()> {
    let mut request = VerifyRequest::default();
    request.distributions = release.to_owned();
    request.source_root = repository.map(Path::to_owned);
    request.keys = keys.iter().map(SigningKey::public).collect();
    let checks = voicemd_release::verify(&request)?.checks;
    // What others have laid beside a release is no part of it.
    let failed =
        checks.into_iter().filter(|it| it.status == Status::Failed && it.name != "endorsements");
    let problems: Vec<_> =
        failed.flat_map(|check| check.problems).map(|it| printable(&it).into_owned()).collect();
    ensure!(problems.is_empty(), "the release does not verify:\n{}", problems.join("\n"));
    progress::unless_interrupted()
}

impl Plan {
    fn new(export: Export, target: Option<&str>, packager: Option<Packager>) -> Result<Self> {
        step(format_args!("Exported {} files of {:.12}", export.files.len(), export.commit))?;
        let scratch = tempfile::Builder::new().prefix("voicemd-release-").tempdir()?;
        let settings = Settings::of(&export)?;
        ensure!(
            settings.libraries.is_empty() || packager.is_some(),
            "Cargo.toml lists `libraries` to release, but this xtask has no packager for them; pass one to `run`, or remove the key"
        );
        let toolchain = Toolchain::pinned(&settings, target, scratch.path())?;
        Ok(Self { export, settings, toolchain, packager, scratch })
    }

    fn describe(&self, builds: [&Built; 2]) -> BuildInfo {
        let Self { export, settings, toolchain, .. } = self;
        let record = |(built, variant): (&&Built, &build::Variant)| authoring::Build {
            name: format!("{}-{}", variant.name, toolchain.target),
            environment: variant.environment(),
            artifacts: digests(&built.artifacts),
        };
        BuildInfo {
            schema_version: BuildInfo::SCHEMA_VERSION,
            kind: Kind::Release,
            project: settings.project.clone(),
            package_name: settings.package.clone(),
            package_version: builds[0].crates.root().version.to_string(),
            specification_version: settings.specification_version.clone(),
            built_at: Time::from_seconds(export.time).to_string(),
            channel: None,
            source_revision: export.commit.clone(),
            release_revision: export.commit.clone(),
            source_sha256: export.sha256(),
            toolchain: vec![toolchain.rustc.clone(), toolchain.cargo.clone()],
            linker: Some(toolchain.linker.clone()),
            c_library: Some(toolchain.c_library.clone()),
            target: Some(toolchain.target.clone()),
            flags: [
                build::arguments(self, Product::Programs),
                toolchain.rustc_flags(Product::Programs, "$BUILD", "$SYSROOT"),
            ]
            .concat(),
            builds: builds.iter().zip(&VARIANTS).map(record).collect(),
            artifacts: digests(&builds[0].artifacts),
            release_metadata: Default::default(),
        }
    }

    /// The whole output folder.
    fn complete(
        &self,
        built: Built,
        info: BuildInfo,
        links: Files,
        signer: Signer<'_>,
        names: &Names,
    ) -> Result<Files> {
        let sbom = sbom::describe(self, &built, &info)?;
        let mut files = built.artifacts;
        files.extend(seal(info, &sbom, links, signer, names)?);
        Ok(files)
    }
}
