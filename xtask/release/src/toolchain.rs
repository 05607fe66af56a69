//! The compiler, the linker and the C library: finding them, and naming them without their paths.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use voicemd_core::Sha256;
use voicemd_release::authoring::Tool;

use crate::settings::Settings;
use xtask_base::workspace::{output, write};

/// All that a build sees of the builder's environment: how to find the system's linker.
const INHERITED: [&str; 16] = [
    "PATH",
    "DEVELOPER_DIR",
    "SDKROOT",
    "COMSPEC",
    "INCLUDE",
    "LIB",
    "LIBPATH",
    "PATHEXT",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "VCINSTALLDIR",
    "VSINSTALLDIR",
    "WINDIR",
];

/// What one run of Cargo builds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Product {
    Programs,
    /// The shared libraries for a packager.
    Libraries,
}

pub(crate) struct Toolchain {
    pub(crate) sysroot: PathBuf,
    pub(crate) host: String,
    pub(crate) target: String,
    commit: String,
    /// The workspace's own flags for this target.
    flags: Vec<String>,
    /// Whether the programs have the C library in them.
    pub(crate) is_static: bool,
    pub(crate) rustc: Tool,
    pub(crate) cargo: Tool,
    pub(crate) linker: Tool,
    pub(crate) c_library: Tool,
    /// GCC's version, if its support library is linked statically.
    pub(crate) libgcc: Option<String>,
}

impl Toolchain {
    pub(crate) fn pinned(
        settings: &Settings,
        target: Option<&str>,
        scratch: &Path,
    ) -> Result<Self> {
        let pin = &settings.rust;
        let missing =
            || format!("the commit needs Rust {pin}; run `rustup toolchain install {pin}`");
        let mut proxy = Command::new("rustc");
        proxy.env("RUSTUP_TOOLCHAIN", pin).args(["--print", "sysroot"]);
        let sysroot = PathBuf::from(output(&mut proxy).with_context(missing)?.trim_end());
        let about = output(Command::new(sysroot.join("bin/rustc")).arg("-vV"))?;
        let field = |key: &str| {
            let value = about.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(": "));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` gives no {key}"))
        };
        ensure!(field("release")? == *pin, missing());
        let version = |name: &str| {
            let line = first_line(Command::new(sysroot.join("bin").join(name)).arg("--version"))?;
            anyhow::Ok(tool(name, line.strip_prefix(name).unwrap_or(&line).trim()))
        };
        let target = target.map_or(field("host")?, str::to_owned);
        let mut toolchain = Self {
            host: field("host")?,
            flags: settings.rustflags.get(&target).cloned().unwrap_or_default(),
            is_static: !settings.shared_c_library && !target.contains("-apple-"),
            target,
            commit: field("commit-hash")?,
            rustc: version("rustc")?,
            cargo: version("cargo")?,
            linker: tool("", ""),
            c_library: tool("", ""),
            libgcc: None,
            sysroot,
        };
        toolchain.find_system_tools(scratch)?;
        Ok(toolchain)
    }

    pub(crate) fn program(&self, name: &str) -> PathBuf {
        self.sysroot.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION)
    }

    /// Empties `command`'s environment of all that could steer a build.
    pub(crate) fn isolate<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let linker = self.linker_variable();
        let names = INHERITED.into_iter().chain([linker.as_str()]);
        command.env_clear().envs(names.filter_map(|name| Some((name, env::var_os(name)?))))
    }

    /// `build` is the folder above the source, CARGO_HOME and the build's output.
    pub(crate) fn rustc_flags(&self, product: Product, build: &str, sysroot: &str) -> Vec<String> {
        let mut flags = vec![
            format!("--remap-path-prefix={build}=/build"),
            // Where the rust-src component is installed, rustc writes its path in place of this one.
            format!("--remap-path-prefix={sysroot}/lib/rustlib/src/rust=/rustc/{}", self.commit),
        ];
        // On Linux, a library must use the C library of the process that loads it.
        let shares_libc = product == Product::Libraries && self.target.contains("-linux-");
        if self.is_static && !shares_libc {
            flags.push("-Ctarget-feature=+crt-static".into());
        }
        flags.extend(self.flags.iter().cloned());
        if self.target.ends_with("-msvc") {
            // rustc passes `/DEBUG`, and the program then holds a digest of the linker's absolute paths.
            flags.extend(["-Clink-arg=/Brepro", "-Clink-arg=/DEBUG:NONE"].map(String::from));
        }
        flags
    }

    fn linker_variable(&self) -> String {
        format!("CARGO_TARGET_{}_LINKER", self.target.to_uppercase().replace(['-', '.'], "_"))
    }

    /// Links an empty program, which also shows at once whether the target can be built here.
    fn find_system_tools(&mut self, scratch: &Path) -> Result<()> {
        let (target, variable) = (&self.target, self.linker_variable());
        write(&scratch.join("probe.rs"), "fn main() {}")?;
        let mut rustc = Command::new(self.program("rustc"));
        self.isolate(&mut rustc).current_dir(scratch).args(self.rustc_flags(
            Product::Programs,
            "-",
            "-",
        ));
        rustc.args(["probe.rs", "--print=link-args", "--target", target]);
        rustc.args(env::var(&variable).map(|linker| format!("-Clinker={linker}")));
        let line = output(&mut rustc).with_context(|| {
            format!("cannot build for {target}; if `rustc --print target-list` has it, it needs `rustup target add {target}`, and a linker, which {variable} can name")
        })?;
        // The line is variables, and then each word in quotes.
        let start = if line.starts_with('"') { Some(0) } else { line.find(" \"") };
        let words = start.map(|start| serde_json::Deserializer::from_str(&line[start..]));
        let driver: String =
            words.and_then(|it| it.into_iter().next()).context("rustc names no linker")??;
        let ask = |flag: &str| first_line(self.isolate(&mut Command::new(&driver)).arg(flag));

        let mut version = ask("--version")?;
        if line.contains("-fuse-ld=lld") {
            version += ", with the LLD of this rustc";
        } else if target.contains("-linux-") {
            version += &format!(
                ", with {}",
                first_line(Command::new(ask("-print-prog-name=ld")?).arg("--version"))?
            );
        }
        let (c_library, libgcc) = if target.contains("-linux-gnu") && !self.is_static {
            (tool("glibc", &self.glibc_version(&driver, scratch)?), None)
        } else if target.contains("-linux-gnu") {
            let archive = ask("-print-file-name=libc.a")?;
            let archive =
                std::fs::read(&archive).with_context(|| format!("cannot read {archive}"))?;
            let glibc = tool("glibc", &self.glibc_version(&driver, scratch)?);
            (Tool { sha256: Some(Sha256::of(archive)), ..glibc }, ask("-dumpfullversion").ok())
        } else if target.contains("-musl") {
            (tool("musl", &format!("as in Rust {}", self.rustc.version)), None)
        } else if target.contains("-windows-") {
            (tool("Windows C runtime", &version), None)
        } else if target.contains("-apple-") {
            (tool("macOS SDK", &first_line(Command::new("xcrun").arg("--show-sdk-version"))?), None)
        } else {
            anyhow::bail!(
                "the C library of {target} cannot be recorded; choose a target for Linux with glibc or musl, macOS or Windows"
            )
        };
        (self.linker, self.c_library, self.libgcc) = (tool("linker", &version), c_library, libgcc);
        Ok(())
    }

    /// With the distribution's revision, where that can be had.
    fn glibc_version(&self, driver: &str, scratch: &Path) -> Result<String> {
        write(&scratch.join("glibc.c"), "#include <features.h>\n__GLIBC__ __GLIBC_MINOR__\n")?;
        let text = output(Command::new(driver).current_dir(scratch).args(["-E", "-P", "glibc.c"]))?;
        let plain = text.trim().lines().last().unwrap_or_default().replace(' ', ".");
        let ldd =
            first_line(self.isolate(&mut Command::new("ldd")).arg("--version")).unwrap_or_default();
        let packaged = ldd.split([' ', ')']).find(|word| word.starts_with(&format!("{plain}-")));
        Ok(packaged.filter(|_| self.host == self.target).map_or(plain, str::to_owned))
    }
}

fn tool(name: &str, version: &str) -> Tool {
    Tool { name: name.into(), version: version.into(), sha256: None }
}

/// Microsoft's linker states its version only while it complains, so the status does not count.
fn first_line(command: &mut Command) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let text = String::from_utf8_lossy(&done.stdout);
    let line = text.lines().map(str::trim).find(|line| !line.is_empty());
    line.map(str::to_owned).with_context(|| format!("{command:?} printed nothing"))
}
