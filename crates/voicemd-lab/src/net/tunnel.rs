//! The TCP stream under a WebSocket: direct or through a proxy, and never slower than its deadline.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use ureq::{Proxy, ProxyProtocol};

use super::Endpoint;

const MAX_PROXY_ANSWER_BYTES: usize = 16 << 10;

pub(super) struct Tunnel {
    stream: TcpStream,
    /// After this, every read and write fails, however steadily bytes trickle in.
    pub(super) deadline: Instant,
    /// After this, a read takes only what has arrived.
    pub(super) patience: Instant,
}

impl Tunnel {
    pub(super) fn open(to: &Endpoint, proxy: Option<Proxy>, timeout: Duration) -> io::Result<Self> {
        let deadline = Instant::now() + timeout;
        let first = proxy.as_ref().map_or((to.bare_host(), to.port()), |it| (it.host(), it.port()));
        let addresses: Vec<_> = first.to_socket_addrs()?.collect();
        let mut stream = Err(io::Error::from(ErrorKind::AddrNotAvailable));
        for address in &addresses {
            let share = timeout / addresses.len() as u32;
            stream = stream.or_else(|_| TcpStream::connect_timeout(address, share));
        }
        let mut tunnel = Self { stream: stream?, deadline, patience: deadline };
        tunnel.stream.set_nodelay(true)?;
        if let Some(proxy) = proxy {
            tunnel.pass(&proxy, &format!("{}:{}", to.host, to.port()))?;
        }
        Ok(tunnel)
    }

    fn pass(&mut self, proxy: &Proxy, target: &str) -> io::Result<()> {
        if proxy.protocol() != ProxyProtocol::Http {
            return Err(io::Error::other("a WebSocket can pass only an http:// proxy"));
        }
        let login = proxy.username().map(|name| {
            let pair = format!("{name}:{}", proxy.password().unwrap_or_default());
            format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(pair))
        });
        let login = login.unwrap_or_default();
        self.write_all(
            format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n").as_bytes(),
        )?;
        // What follows the head is TLS, so nothing may be read ahead.
        let (mut head, mut byte) = (Vec::new(), [0]);
        while !head.ends_with(b"\r\n\r\n") && head.len() < MAX_PROXY_ANSWER_BYTES {
            self.read_exact(&mut byte)?;
            head.extend(byte);
        }
        match head.split(|byte| *byte == b' ').nth(1) {
            Some([b'2', ..]) => Ok(()),
            _ => Err(io::Error::other("the proxy refused to connect")),
        }
    }

    fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(left) }
    }
}

impl Read for Tunnel {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wait = self.time_left()?.min(self.patience.saturating_duration_since(Instant::now()));
        self.stream.set_nonblocking(wait.is_zero())?;
        self.stream.set_read_timeout(Some(wait).filter(|it| !it.is_zero()))?;
        self.stream.read(buffer)
    }
}

impl Write for Tunnel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_nonblocking(false)?;
        self.stream.set_write_timeout(Some(self.time_left()?))?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
