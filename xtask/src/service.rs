//! A server that runs on loopback for as long as a task needs it.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub(crate) struct Service {
    child: Child,
    pub(crate) port: u16,
}

impl Service {
    /// Runs `command` with a free `--port`, and waits until it listens.
    pub(crate) fn start(command: &mut Command) -> Result<Self> {
        let port = Self::free_port()?;
        Self::at(port, command.arg(format!("--port={port}")))
    }

    pub(crate) fn free_port() -> Result<u16> {
        Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
    }

    /// Runs `command`, which has been told its `port`, and waits until it listens.
    pub(crate) fn at(port: u16, command: &mut Command) -> Result<Self> {
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let child = child.with_context(|| format!("cannot run {command:?}; is it installed?"))?;
        let (mut service, started) = (Self { child, port }, Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_coming =
                service.child.try_wait()?.is_none() && started.elapsed() < Duration::from_secs(60);
            ensure!(is_coming, "{command:?} did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(service)
    }

    /// Waits for it to end, once it has been asked to.
    pub(crate) fn wait(mut self) -> Result<()> {
        Ok(self.child.wait().map(drop)?)
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The JSON at `path`.
    pub(crate) fn get(&self, path: &str) -> Result<serde_json::Value> {
        Ok(serde_json::from_str(&self.text(path)?)?)
    }

    /// The body at `path`.
    pub(crate) fn text(&self, path: &str) -> Result<String> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        Ok(std::io::read_to_string(agent.get(self.url(path)).call()?.into_body().into_reader())?)
    }

    /// The ETag of the answer at `path`.
    pub(crate) fn etag(&self, path: &str) -> Result<String> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let answer = agent.get(self.url(path)).call()?;
        Ok(answer.headers().get("etag").context("there is no ETag")?.to_str()?.to_owned())
    }

    /// The most memory that it has held, on Linux.
    pub(crate) fn peak_megabytes(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kibibytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        Ok(kibibytes.context("no VmHWM")?.parse::<u64>()? * 1024 / 1_000_000)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
