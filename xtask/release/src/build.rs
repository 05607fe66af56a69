//! One build, from the export to the archives, in a folder and an environment of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::BufReader;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Message, PackageId};
use indicatif::{ProgressBar, ProgressStyle};
use voicemd_release::authoring::{Files, source_archive};

use crate::archive::{self, Entries, Entry};
use crate::crates::Crates;
use crate::progress::{now, step, unless_interrupted};
use crate::toolchain::Product;
use crate::{Package, Parts, Plan, notices};
use xtask_base::workspace::{output, write};

/// What sets one build apart, so that anything which depends on it shows.
pub(crate) struct Variant {
    pub(crate) name: &'static str,
    folder: &'static str,
    umask: u32,
    pub(crate) time_zone: &'static str,
    pub(crate) locale: &'static str,
    /// The name of the user, and of the host.
    pub(crate) builder: &'static str,
}

pub(crate) const VARIANTS: [Variant; 2] = [
    Variant {
        name: "build-1",
        folder: "first",
        umask: 0o022,
        time_zone: "WEST12",
        locale: "C.UTF-8",
        builder: "first-builder",
    },
    Variant {
        name: "build-2",
        folder: "the/second/one",
        umask: 0o077,
        time_zone: "EAST-14",
        locale: "tr_TR.UTF-8",
        builder: "second-builder",
    },
];

impl Variant {
    pub(crate) fn environment(&self) -> BTreeMap<String, String> {
        let umask = format!("{:03o}", self.umask);
        let settings = [("LC_ALL", self.locale), ("TZ", self.time_zone), ("umask", &umask)];
        settings.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }
}

pub(crate) struct Built {
    pub(crate) variant: &'static Variant,
    pub(crate) folder: PathBuf,
    /// When it ran, in seconds since 1970.
    pub(crate) period: RangeInclusive<u64>,
    pub(crate) crates: Crates,
    /// What is in the archive of programs, and the shared libraries.
    pub(crate) entries: Entries,
    pub(crate) packages: Vec<Package>,
    pub(crate) artifacts: Files,
}

pub(crate) struct Site<'a> {
    pub(crate) plan: &'a Plan,
    variant: &'a Variant,
    folder: PathBuf,
}

/// Cargo's arguments.
pub(crate) fn arguments(plan: &Plan, product: Product) -> Vec<String> {
    let kind = if product == Product::Programs { "--bins" } else { "--lib" };
    let words = ["build", "--locked", "--offline", "--release", kind];
    words.into_iter().chain(selection(plan, product)).map(str::to_owned).collect()
}

/// Those of Cargo's arguments that choose the crates and the platform.
pub(crate) fn selection(plan: &Plan, product: Product) -> impl Iterator<Item = &str> {
    let packages = plan.settings.packages(product).iter().flat_map(|name| ["--package", name]);
    let features = plan.settings.features.iter().filter(move |_| product == Product::Programs);
    let features = features.flat_map(|name| ["--features", name]);
    packages.chain(features).chain(["--target", &plan.toolchain.target])
}

pub(crate) fn run(plan: &Plan, variant: &'static Variant) -> Result<Built> {
    let (name, started) = (variant.name, now().as_secs());
    step(format_args!("{name}: fetching the locked crates"))?;
    let site = Site::prepare(plan, variant)?;
    let (mut crates, programs) = site.build(Product::Programs)?;

    ensure!(
        !programs.is_empty(),
        "{} has no program; name a package that has one",
        plan.settings.package
    );
    step(format_args!("{name}: packing"))?;
    let mut entries = site.manual(&programs)?;
    for path in &programs {
        entries.insert(file_name(path), Entry { is_executable: true, content: fs::read(path)? });
    }
    for path in &plan.settings.files {
        entries.insert(path.clone(), Entry::plain(plan.export.file(path)?));
    }
    entries.insert("THIRD-PARTY-LICENSES.txt".into(), Entry::plain(notices::write(plan, &crates)?));

    let (package, time) = (&plan.settings.package, plan.export.time);
    let (source_top, source_name) = source_archive(package, &crates.root().version.to_string());
    let source = plan.export.read_back(&site.folder.join("source"))?;
    let (top, archive_name) = archive::name(plan);
    let mut artifacts = Files::from([
        (archive_name, archive::pack(&top, &entries, time)?),
        (source_name, archive::pack(&source_top, &source, time)?),
    ]);
    let mut packages = Vec::new();
    let Plan { settings, toolchain, packager, .. } = plan;
    if let Some(packager) =
        packager.filter(|packager| (packager.has_packages_for)(&toolchain.target))
    {
        if !settings.libraries.is_empty() {
            let (theirs, libraries) = site.build(Product::Libraries)?;
            crates = crates.with(theirs);
            for path in libraries {
                entries.insert(file_name(&path), Entry::plain(fs::read(path)?));
            }
        }
        packages = (packager.pack)(&Parts {
            source: &site.folder.join("source"),
            package,
            version: &crates.root().version.to_string(),
            libraries: &settings.libraries,
            target: &toolchain.target,
            c_library: &toolchain.c_library.version,
            time,
            notices: &notices::write(plan, &crates)?,
            built: &entries,
        })?;
        artifacts.extend(packages.iter().map(|it| (it.file.clone(), it.content.clone())));
    }
    require_no_sysroot(&entries, &plan.toolchain.sysroot)?;
    fs::remove_dir_all(&site.folder)?;
    let period = started..=now().as_secs();
    Ok(Built { variant, folder: site.folder, period, crates, entries, packages, artifacts })
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Both builds have the same toolchain, so comparing them would not show its path.
fn require_no_sysroot(entries: &Entries, sysroot: &Path) -> Result<()> {
    let path = sysroot.join("lib").join("rustlib");
    let has_it =
        |entry: &Entry| memchr::memmem::find(&entry.content, path.as_os_str().as_encoded_bytes());
    match entries.iter().find_map(|(name, entry)| Some((name, has_it(entry)?))) {
        Some((name, at)) => bail!("{name} has the builder's path {} at byte {at}", path.display()),
        None => Ok(()),
    }
}

impl<'a> Site<'a> {
    fn prepare(plan: &'a Plan, variant: &'a Variant) -> Result<Self> {
        let scratch = plan.scratch.path();
        // macOS reaches its temporary folder through a link, and rustc sees the real path.
        let scratch = if cfg!(unix) { scratch.canonicalize()? } else { scratch.to_owned() };
        let configs = scratch
            .ancestors()
            .flat_map(|it| ["config", "config.toml"].map(|name| it.join(".cargo").join(name)));
        if let Some(config) = configs.into_iter().find(|path| path.exists()) {
            bail!(
                "Cargo would read {}; set TMPDIR (TMP on Windows) to a folder that is not below it",
                config.display()
            );
        }
        let folder = scratch.join(variant.folder);
        plan.export.write_to(&folder.join("source"), variant.umask)?;
        fs::create_dir(folder.join("tmp"))?;

        // Only this step sees the builder's own Cargo settings, such as a mirror. Each crate is
        // held to Cargo.lock, and lies under the same name wherever it came from.
        let mut vendor = Command::new(plan.toolchain.program("cargo"));
        vendor.current_dir(folder.join("source")).env("RUSTC", plan.toolchain.program("rustc"));
        vendor.args(["vendor", "--locked", "--versioned-dirs", "--respect-source-config"]);
        let config = output(vendor.arg(folder.join("cargo/vendor")))?;
        write(&folder.join("cargo/config.toml"), config)?;
        Ok(Self { plan, variant, folder })
    }

    pub(crate) fn cargo(&self, product: Product) -> Command {
        let Plan { toolchain, export, .. } = self.plan;
        let [folder, sysroot] = [&self.folder, &toolchain.sysroot].map(|it| it.to_string_lossy());
        let flags = toolchain.rustc_flags(product, &folder, &sysroot);
        let mut cargo = self.command(&toolchain.program("cargo"));
        cargo
            .env("RUSTC", toolchain.program("rustc"))
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        cargo
            .env("CARGO_HOME", self.folder.join("cargo"))
            .env("CARGO_TARGET_DIR", self.folder.join("target"));
        cargo.env("SOURCE_DATE_EPOCH", export.time.to_string());
        cargo
    }

    fn command(&self, program: &Path) -> Command {
        let Variant { umask, time_zone, locale, builder, .. } = self.variant;
        let mut command = Command::new(if cfg!(unix) { Path::new("sh") } else { program });
        if cfg!(unix) {
            command.arg("-c").arg(format!("umask {umask:o} && exec \"$0\" \"$@\"")).arg(program);
        }
        self.plan.toolchain.isolate(&mut command).current_dir(self.folder.join("source"));
        command.env("TZ", time_zone).envs(["LANG", "LC_ALL"].map(|name| (name, locale)));
        command.envs(["USER", "LOGNAME", "USERNAME", "HOSTNAME"].map(|name| (name, builder)));
        command.envs(
            ["HOME", "USERPROFILE", "TMPDIR", "TMP"].map(|name| (name, self.folder.join("tmp"))),
        );
        command
    }

    /// The crates that go into `product`, and its files.
    fn build(&self, product: Product) -> Result<(Crates, Vec<PathBuf>)> {
        let (name, target) = (self.variant.name, &self.plan.toolchain.target);
        let crates = Crates::of(self, product)?;
        step(format_args!("{name}: compiling {} crates for {target}", crates.len()))?;
        let (files, compiled) = self.compile(product, crates.len())?;
        crates.require_just(&compiled)?;
        Ok((crates, files))
    }

    /// The programs or the shared libraries, and every package that was compiled for them.
    fn compile(
        &self,
        product: Product,
        expected: usize,
    ) -> Result<(Vec<PathBuf>, BTreeSet<PackageId>)> {
        let log = self.folder.join("cargo.log");
        let mut cargo = self.cargo(product);
        cargo.args(arguments(self.plan, product)).arg("--message-format=json-render-diagnostics");
        let mut child = cargo.stdout(Stdio::piped()).stderr(fs::File::create(&log)?).spawn()?;
        let messages = BufReader::new(child.stdout.take().context("cargo has no output")?);
        let style = ProgressStyle::with_template("  {bar:30} {pos}/{len} {elapsed} {msg}")?;
        let bar = ProgressBar::new(expected as u64).with_style(style);
        bar.enable_steady_tick(std::time::Duration::from_secs(1));

        let (mut files, mut compiled) = (Vec::new(), BTreeSet::new());
        for message in Message::parse_stream(messages) {
            if unless_interrupted().is_err() {
                child.kill()?;
                break;
            }
            if let Message::CompilerArtifact(artifact) = message? {
                files.extend(artifact.executable.map(PathBuf::from));
                if product == Product::Libraries && artifact.target.is_cdylib() {
                    files.extend(artifact.filenames.into_iter().map(PathBuf::from));
                }
                let is_new = compiled.insert(artifact.package_id);
                bar.set_position(compiled.len() as u64);
                bar.set_message(artifact.target.name);
                if bar.is_hidden() && is_new && compiled.len() % 25 == 0 {
                    eprintln!("  {} of {expected}", compiled.len());
                }
            }
        }
        let status = child.wait()?;
        bar.finish_and_clear();
        let log = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        let complaints = log.lines().filter(|line| !line.trim_start().starts_with("Compiling "));
        ensure!(
            status.success(),
            "the build failed:\n{}",
            complaints.collect::<Vec<_>>().join("\n")
        );
        Ok((files, compiled))
    }

    /// The man pages and the completions, from the programs themselves.
    fn manual(&self, programs: &[PathBuf]) -> Result<Entries> {
        let Plan { settings, toolchain, .. } = self.plan;
        let Some((name, flags)) = settings.manual.split_first() else { return Ok(Entries::new()) };
        let mut command = if toolchain.host == toolchain.target {
            let program = programs.iter().find(|it| it.file_stem().is_some_and(|it| it == &**name));
            self.command(program.with_context(|| format!("the package has no program {name}"))?)
        } else {
            let mut cargo = self.cargo(Product::Programs);
            cargo.env_remove("CARGO_ENCODED_RUSTFLAGS");
            cargo.args(["run", "--locked", "--offline", "--package", &settings.package]);
            cargo.args(["--features", &settings.features.join(","), "--bin", name, "--"]);
            cargo
        };
        let folder = self.folder.join("manual");
        output(command.args(flags).arg(&folder))?;
        archive::read_folder(&folder)
    }
}
