//! Standard input and output, with an answer to each line that is not JSON. rmcp drops such a line
//! in silence, where JSON-RPC asks for a parse error, and the client then waits for ever.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rmcp::model::RequestId;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH};
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::io::{AsyncRead, ReadBuf, Stdin, Stdout};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

type Outgoing = TxJsonRpcMessage<RoleServer>;

pub(crate) struct Stdio {
    inner: AsyncRwTransport<RoleServer, CheckedInput, Stdout>,
    refusals: UnboundedReceiver<Outgoing>,
    /// The refusal that is being written. It is kept here since `receive` may be cancelled.
    writing: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    pub(crate) fn new() -> Self {
        let (sender, refusals) = unbounded_channel();
        let input = CheckedInput { stdin: tokio::io::stdin(), line: Vec::new(), refusals: sender };
        Self { inner: AsyncRwTransport::new(input, tokio::io::stdout()), refusals, writing: None }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: Outgoing) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(writing) = &mut self.writing {
                let written = writing.await;
                self.writing = None;
                written.ok()?.ok()?;
            }
            let refusal = tokio::select! {
                biased;
                Some(refusal) = self.refusals.recv() => refusal,
                message = self.inner.receive() => match message {
                    Some(message) => return Some(message),
                    // The last lines of the input are still owed their answers.
                    None => self.refusals.try_recv().ok()?,
                },
            };
            self.writing = Some(tokio::spawn(self.inner.send(refusal)));
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

/// Passes every byte on, and makes a refusal for each line that is not JSON.
struct CheckedInput {
    stdin: Stdin,
    /// The line so far, until it is over the length at which rmcp deals with it.
    line: Vec<u8>,
    refusals: UnboundedSender<Outgoing>,
}

impl CheckedInput {
    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if let Some(refusal) = refuse(&line) {
            // With no receiver, the session is over.
            _ = self.refusals.send(refusal);
        }
    }
}

impl AsyncRead for CheckedInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (start, has_room) = (buffer.filled().len(), buffer.remaining() > 0);
        ready!(Pin::new(&mut self.stdin).poll_read(context, buffer))?;
        let fresh = &buffer.filled()[start..];
        for piece in fresh.split_inclusive(|byte| *byte == b'\n') {
            if self.line.len() <= DEFAULT_MAX_LINE_LENGTH {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
        if fresh.is_empty() && has_room {
            self.end_line();
        }
        Poll::Ready(Ok(()))
    }
}

/// What can be read of a request whose fault is inside a string, such as half a surrogate pair.
#[derive(Deserialize)]
struct Heading {
    id: RequestId,
}

fn refuse(line: &[u8]) -> Option<Outgoing> {
    if line.len() > DEFAULT_MAX_LINE_LENGTH {
        return None;
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
    if line.is_empty() {
        return None;
    }
    let fault = serde_json::from_slice::<serde_json::Value>(line).err()?;
    let id = serde_json::from_slice(line).ok().map(|Heading { id }| id);
    let message = format!("this is not JSON: {fault}; send each message whole, on one line");
    Some(Outgoing::error(ErrorData::parse_error(message, None), id))
}
