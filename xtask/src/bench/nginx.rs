//! nginx, serving files that hold the same bytes as our answers.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Times;
use super::load::load_in_turns;
use crate::service::Service;
use crate::workspace::{output, write};

/// As nginx is tuned for small files: a worker for each core, open files kept, and no log.
const SETTINGS: &str = "daemon off; worker_processes auto; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off; open_file_cache max=2000; keepalive_requests 1000000; default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server { listen 127.0.0.1:PORT; root answers; }
}
";

/// Loads `ours`, and nginx with copies of its answers to `paths`, in turns. Gives the time for an answer of each, ours first.
pub(super) fn beside(ours: &Service, paths: &[String], folder: &Path) -> Result<Times> {
    let copies: Vec<_> = (0..paths.len()).map(|index| format!("/{index}")).collect();
    for (path, copy) in paths.iter().zip(&copies) {
        write(&folder.join(format!("answers{copy}")), ours.text(path)?)?;
    }
    let port = Service::free_port()?;
    write(&folder.join("nginx.conf"), SETTINGS.replace("PORT", &port.to_string()))?;
    let nginx = || {
        let mut nginx = Command::new("nginx");
        nginx.arg("-p").arg(folder).args(["-e", "stderr", "-c", "nginx.conf"]);
        nginx
    };
    // Started by root, the workers would run as a user who cannot read the folder. Others get a warning.
    let service = Service::at(port, nginx().args(["-g", "user root;"]))?;
    let measure = || {
        ensure!(service.text(&copies[0])? == ours.text(&paths[0])?, "nginx serves other bytes");
        load_in_turns([(ours, paths), (&service, &copies)], folder)
    };
    let times = measure();
    // Killing it would leave its workers running.
    output(nginx().args(["-s", "stop"]))?;
    service.wait()?;
    times
}
