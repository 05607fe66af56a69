//! `voicemd serve`.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use voicemd_registry::{Origin, SidecarOptions, run_sidecar};
use voicemd_release::{Bundle, PublicKey, VerifyRequest};

use super::Verdict;
use crate::failure::Failure;
use crate::files::expand_home;
use crate::options::SourceOptions;
use crate::service::{log_to_stderr, seconds};
use crate::terminal::Output;

const EXAMPLES: &str = "Examples:
  voicemd serve --start apps/support                                   the files on disk, as they are edited
  voicemd serve --start apps/support --rev @prod                       what a channel holds
  voicemd serve --start apps/support --bundle policy --key public.pem  a bundle, once it verifies";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Serve {
    /// The address to listen on; whoever can reach it can read the contract
    #[arg(long, default_value = "127.0.0.1")]
    host: String,

    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 8765)]
    port: u16,

    /// Print and log nothing
    #[arg(long)]
    quiet: bool,

    /// The largest body that it takes
    #[arg(long, value_name = "N", default_value = "262144")]
    max_body_bytes: NonZero<usize>,

    /// How many replies it lints at a time
    #[arg(long, value_name = "N", default_value = "16")]
    max_workers: NonZero<u16>,

    /// How long a request may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    request_timeout_seconds: Duration,

    /// Serve the contract that --start names in this bundle
    #[arg(long, value_name = "DIR", conflicts_with_all = ["rev", "path", "time"])]
    bundle: Option<PathBuf>,

    /// Require that this Ed25519 key signed the bundle; if it is repeated, that each did
    #[arg(long, value_name = "PUBLIC.pem", requires = "bundle")]
    key: Vec<PathBuf>,

    /// Require that it is a bundle of this channel
    #[arg(long, value_name = "NAME", requires = "bundle")]
    channel: Vec<String>,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Serve {
    pub(super) fn run(self, _: &mut Output) -> Result<Verdict, Failure> {
        let origin = match &self.bundle {
            Some(folder) => {
                let mut request = VerifyRequest::default();
                request.distributions = expand_home(folder);
                request.channel = one_channel(self.channel)?;
                let keys = self.key.iter().map(|file| PublicKey::read(&expand_home(file)));
                request.keys = keys.collect::<Result<_, _>>()?;
                Origin::Fixed(Bundle::open(&request, &self.sources.start_as_name())?)
            }
            None => self.sources.origin()?,
        };
        if !self.quiet {
            log_to_stderr();
        }
        let options = SidecarOptions {
            origin,
            host: self.host,
            port: self.port,
            max_body_bytes: self.max_body_bytes.get(),
            max_workers: self.max_workers.get().into(),
            timeout: self.request_timeout_seconds,
        };
        let announce = |url: &str| {
            _ = (!self.quiet).then(|| {
                std::io::stderr()
                    .write_all(format!("VoiceMD sidecar listening on {url}\n").as_bytes())
            })
        };
        run_sidecar(options, announce)?;
        Ok(Verdict::Fine)
    }
}

/// Each `--channel` is a requirement, so a later one does not replace an earlier one.
fn one_channel(mut names: Vec<String>) -> Result<Option<String>, Failure> {
    names.dedup();
    if names.len() > 1 {
        let cause = format!("no bundle is of several channels: {}", names.join(", "));
        return Err(Failure::new(cause, "give `--channel` once"));
    }
    Ok(names.pop())
}
