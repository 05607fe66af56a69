//! A WebSocket over TLS that carries JSON.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message, WebSocket};

use super::refusal::too_large;
use super::tunnel::Tunnel;
use super::{Connection, Refusal, cryptography};
use crate::error::{Error, Result};

const MAX_MESSAGE_BYTES: usize = 4 << 20;

pub(crate) struct Socket<'a> {
    connection: &'a Connection,
    inner: WebSocket<StreamOwned<ClientConnection, Tunnel>>,
}

impl Connection {
    /// Opens `route`. The whole exchange may take the timeout and `extra`.
    pub(crate) fn open(&self, route: &str, extra: Duration) -> Result<Socket<'_>, Refusal> {
        let stream = self.secure_stream().map_err(|error| self.broken(&error))?;
        let url = self.endpoint.url(route).replacen("http", "ws", 1);
        let mut request = url.into_client_request().map_err(|it| self.socket_refusal(it))?;
        if let Some((name, value)) = self.key.as_ref().map(|key| key.header()) {
            request.headers_mut().insert(name, value);
        }
        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        // Unlike `connect`, this follows no redirect.
        match tungstenite::client::client_with_config(request, stream, Some(config)) {
            Ok((mut inner, _)) => {
                inner.get_mut().sock.deadline += extra;
                Ok(Socket { connection: self, inner })
            }
            Err(HandshakeError::Failure(error)) => Err(self.socket_refusal(error)),
            Err(HandshakeError::Interrupted(_)) => Err(self.broken(&ErrorKind::TimedOut.into())),
        }
    }

    fn secure_stream(&self) -> io::Result<StreamOwned<ClientConnection, Tunnel>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.authorities.clone());
        let config = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let name = self.endpoint.bare_host().to_owned().try_into().map_err(io::Error::other)?;
        let session = ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)?;
        Ok(StreamOwned::new(session, Tunnel::open(&self.endpoint, self.proxy(), self.timeout)?))
    }

    fn socket_refusal(&self, error: tungstenite::Error) -> Refusal {
        use tungstenite::Error::{AlreadyClosed, Capacity, ConnectionClosed, Http, Io, Protocol};
        match error {
            Http(answer) => {
                let body = answer.body().as_deref().unwrap_or_default();
                self.refusal(answer.status(), answer.headers(), body)
            }
            Io(error) => self.broken(&error),
            Capacity(_) => too_large(MAX_MESSAGE_BYTES).into(),
            AlreadyClosed
            | ConnectionClosed
            | Protocol(
                ProtocolError::ResetWithoutClosingHandshake | ProtocolError::HandshakeIncomplete,
            ) => self.broken(&ErrorKind::UnexpectedEof.into()),
            error => self.broken(&io::Error::other(error)),
        }
    }
}

impl Socket<'_> {
    pub(crate) fn send(&mut self, event: &Value) -> Result<()> {
        let sent = self.inner.send(Message::text(event.to_string()));
        sent.map_err(|error| self.connection.socket_refusal(error).error)
    }

    /// The next event.
    pub(crate) fn receive(&mut self) -> Result<Value> {
        let event = self.poll(Instant::now() + self.connection.timeout)?;
        event.ok_or_else(|| self.connection.broken(&ErrorKind::TimedOut.into()).error)
    }

    /// The next event, if it has come by `until`.
    pub(crate) fn poll(&mut self, until: Instant) -> Result<Option<Value>> {
        self.inner.get_mut().sock.patience = until;
        loop {
            match self.inner.read() {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                    return self.connection.parse(&message.into_data()).map(Some);
                }
                Ok(Message::Close(frame)) => {
                    let why =
                        frame.map(|it| format!(": {}", self.connection.quote(&it.to_string())));
                    let cause =
                        format!("the endpoint ended the session{}", why.unwrap_or_default());
                    return Err(Error::new(cause, "try again"));
                }
                Ok(_) => {}
                Err(tungstenite::Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
                        && Instant::now() < self.inner.get_ref().sock.deadline =>
                {
                    return Ok(None);
                }
                Err(error) => return Err(self.connection.socket_refusal(error).error),
            }
        }
    }
}

impl Drop for Socket<'_> {
    /// A courtesy: the outcome is known by now.
    fn drop(&mut self) {
        _ = self.inner.close(None);
    }
}
