//! A service of the real program, on a free port of loopback.

use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::sandbox::{PROGRAM, Sandbox};

pub(crate) struct Server {
    pub(crate) child: Child,
    pub(crate) address: String,
    log: PathBuf,
}

pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: String,
}

impl Sandbox {
    pub(crate) fn serve(&self, args: &str) -> Server {
        let (file, log) = tempfile::NamedTempFile::new_in(self.path("..")).unwrap().keep().unwrap();
        let mut command = self.command(PROGRAM);
        command
            .args(args.split_whitespace())
            .args(["--port", "0"])
            .stdout(file.try_clone().unwrap());
        let mut server =
            Server { child: command.stderr(file).spawn().unwrap(), address: String::new(), log };
        let address = |it: &Server| {
            Some(it.log().split_once("istening on http://")?.1.split_once('\n')?.0.to_owned())
        };
        server.until(|it| address(it).is_some() || it.log().starts_with("error"));
        server.address = address(&server).unwrap_or_else(|| panic!("{}", server.log()));
        server
    }
}

impl Server {
    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Reply {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let agent = config.build().new_agent();
        let response = match method {
            "POST" => agent.run(request.body(body).unwrap()),
            _ => agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string().unwrap(),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    /// The JSON of an answer that must be 200.
    #[track_caller]
    pub(crate) fn json(&self, path: &str) -> Value {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        reply.json()
    }

    pub(crate) fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// Waits for something that must come about by itself.
    #[track_caller]
    pub(crate) fn until(&self, has_happened: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !has_happened(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "it never did:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Reply {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}", self.body))
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
