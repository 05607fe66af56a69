//! For tests: a server on loopback that speaks the protocols of OpenAI and Azure OpenAI, and can be
//! told to break them. It has no model. Its speech is a tone, and its words are those it is given.
//!
//! One port takes plain HTTP, TLS under an authority of its own, and `CONNECT` as a proxy would.

mod chat;
mod http;
mod realtime;
mod request;

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;
use tempfile::NamedTempFile;

pub use chat::wav;

/// The one key that it accepts.
pub const KEY: &str = "stand-in-key-5f1c9a7e";
/// A name in its certificate that resolves nowhere, and so is reached only through it as a proxy.
pub const PROXIED_HOST: &str = "models.invalid";

/// What to do to one request, instead of answering it well.
#[derive(Clone)]
pub enum Fault {
    /// Nothing: this one is answered.
    None,
    /// This status, with this header line unless it is empty, and an error that quotes the key.
    Status(u16, String),
    /// The 400 with which Azure's content filter stops a prompt.
    Filtered,
    /// This JSON: the body of a 200, or the event that follows a session's opening.
    Says(Value),
    /// Half of the answer, and then the connection is dropped.
    Cut,
    /// No answer.
    Silence,
    /// An answer that never ends, a little at a time.
    Trickle,
    /// An answer that is too large.
    Flood,
    /// A session whose settings are not those asked for.
    OtherSettings,
    /// A transcription in the events of the preview API.
    OlderEvents,
    /// A transcription model that answers `languages` with an error.
    RefusesLanguages,
    /// One that passes over `languages`.
    IgnoresLanguages,
}

/// A request, or an event that a client sent.
#[derive(Clone)]
pub struct Seen {
    /// The path and the query.
    pub target: String,
    /// The body, or the event.
    pub json: Value,
    /// When it came.
    pub at: Instant,
}

type Voice = Arc<dyn Fn(&Value) -> String + Send + Sync>;

#[derive(Default)]
struct State {
    faults: VecDeque<Fault>,
    seen: Vec<Seen>,
    under_way: usize,
    most_under_way: usize,
}

#[derive(Clone)]
struct Shared {
    state: Arc<Mutex<State>>,
    voice: Voice,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn see(&self, target: &str, json: &Value) {
        self.state().seen.push(Seen {
            target: target.into(),
            json: json.clone(),
            at: Instant::now(),
        });
    }
}

/// It listens until the process ends.
pub struct StandIn {
    port: u16,
    authority: NamedTempFile,
    shared: Shared,
}

impl StandIn {
    /// `voice` gives the words for a chat request's body, or for a session's settings.
    pub fn start(voice: impl Fn(&Value) -> String + Send + Sync + 'static) -> Result<Self> {
        let (config, pem) = tls()?;
        let mut authority = NamedTempFile::new()?;
        authority.write_all(pem.as_bytes())?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let shared = Shared { state: Arc::default(), voice: Arc::new(voice) };
        let stand_in =
            Self { port: listener.local_addr()?.port(), authority, shared: shared.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (config, shared) = (config.clone(), shared.clone());
                std::thread::spawn(move || accept(stream, config, &shared));
            }
        });
        Ok(stand_in)
    }

    /// Its origin, under `http` or `https`.
    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    /// The PEM file for `SSL_CERT_FILE`.
    pub fn authority(&self) -> &Path {
        self.authority.path()
    }

    /// Sets what happens to the next requests, one each.
    pub fn fail(&self, faults: impl IntoIterator<Item = Fault>) {
        self.shared.state().faults = faults.into_iter().collect();
    }

    /// What has come since this was last called.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.shared.state().seen)
    }

    /// The most chat requests that it has had at one time.
    pub fn most_under_way(&self) -> usize {
        self.shared.state().most_under_way
    }
}

fn tls() -> Result<(Arc<ServerConfig>, String)> {
    let mut root = CertificateParams::default();
    root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    root.distinguished_name.push(DnType::CommonName, "Test authority");
    root.key_usages.push(rcgen::KeyUsagePurpose::KeyCertSign);
    let (root, key) =
        (CertifiedIssuer::self_signed(root, KeyPair::generate()?)?, KeyPair::generate()?);
    let mut leaf = CertificateParams::new(["127.0.0.1".to_owned(), PROXIED_HOST.to_owned()])?;
    leaf.use_authority_key_identifier_extension = true;
    let chain = vec![leaf.signed_by(&key, &root)?.into()];
    #[expect(deprecated, reason = "the programs use ring, and one provider is enough to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key.into())?;
    Ok((Arc::new(config), root.pem()))
}

fn accept(mut stream: TcpStream, config: Arc<ServerConfig>, shared: &Shared) -> Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    let mut first = [0];
    stream.set_nodelay(true)?;
    stream.peek(&mut first)?;
    match first {
        [b'C'] => {
            shared.see(&request::Request::read(&mut stream)?.target, &Value::Null);
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        }
        [TLS_HANDSHAKE] => {}
        _ => return http::serve(stream, false, shared),
    }
    http::serve(StreamOwned::new(ServerConnection::new(config)?, stream), true, shared)
}

/// Says nothing until the client gives up.
fn fall_silent(stream: &mut impl Read) -> Result<()> {
    Ok(std::io::copy(stream, &mut std::io::sink()).map(drop)?)
}
