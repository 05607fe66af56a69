//! Accepts connections until it is told to stop, and bounds what each may cost.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use crate::Error;

/// Below the usual limit of 1,024 open files, with room for Git's.
const MAX_CONNECTIONS: u32 = 768;
const MAX_HEAD_BYTES: usize = 32 << 10;
/// Then a connection ends after its next answer, so that one which never reads cannot keep its place.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(300);

pub(crate) fn address(host: &str, port: u16) -> Result<SocketAddr, Error> {
    let found = (host.trim_matches(['[', ']']), port).to_socket_addrs().ok();
    found.and_then(|all| all.min_by_key(SocketAddr::is_ipv6)).ok_or_else(|| {
        Error::new(
            format!("`{host}` is not an address"),
            "give `--host` one such as 127.0.0.1 or 0.0.0.0",
        )
    })
}

/// Runs `service` on a runtime of its own. Work that is still blocked when it ends is abandoned.
pub fn block_on(service: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
    let runtime = tokio::runtime::Runtime::new();
    let runtime = runtime.map_err(|error| {
        Error::new(format!("cannot start threads: {error}"), "raise the limits")
    })?;
    let done = runtime.block_on(service);
    runtime.shutdown_background();
    done
}

pub(crate) async fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Error> {
    let bound = TcpListener::bind(address).await.and_then(|it| Ok((it.local_addr()?, it)));
    bound.map(|(address, listener)| (listener, address)).map_err(|error| {
        Error::new(
            format!("cannot listen on {address}: {error}"),
            "choose another with `--host` and `--port`",
        )
    })
}

/// Completes on Ctrl-C or SIGTERM. They are caught from the moment of this call.
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>, Error> {
    let refuse = |error| {
        Error::new(format!("cannot catch signals: {error}"), "raise the limit on open files")
    };
    #[cfg(unix)]
    let (mut one, mut other) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt()).map_err(refuse)?,
            signal(SignalKind::terminate()).map_err(refuse)?,
        )
    };
    #[cfg(windows)]
    let (mut one, mut other) = {
        use tokio::signal::windows::{ctrl_c, ctrl_close};
        (ctrl_c().map_err(refuse)?, ctrl_close().map_err(refuse)?)
    };
    Ok(async move { _ = tokio::select! { it = one.recv() => it, it = other.recv() => it } })
}

/// Serves until `stop`, and then finishes the requests under way. `patience` is how long a client
/// may take over its headers, and how long such a request may still take.
pub(crate) async fn serve(
    listener: TcpListener,
    router: Router,
    patience: Duration,
    stop: impl Future<Output = ()>,
) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let (stopping, is_stopping) = watch::channel(());
    let accept = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let talk = talk(stream, router.clone(), patience, is_stopping.clone());
                    tokio::spawn(async move {
                        talk.await;
                        drop(place);
                    });
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    tokio::select! { () = accept => {}, () = stop => {} }
    drop((listener, stopping));
    _ = places.acquire_many(MAX_CONNECTIONS).await;
}

/// Not the query, into which someone may have pasted a token.
pub(crate) fn log_request(method: &Method, uri: &Uri, status: StatusCode, took: Duration) {
    tracing::info!(%method, path = uri.path(), status = status.as_u16(), micros = took.as_micros() as u64, "request");
}

async fn talk(
    stream: TcpStream,
    router: Router,
    patience: Duration,
    mut is_stopping: watch::Receiver<()>,
) {
    _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD_BYTES);
    let connection =
        builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    tokio::pin!(connection);
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = is_stopping.changed() => {}
        () = sleep(MAX_CONNECTION_AGE) => {}
    }
    connection.as_mut().graceful_shutdown();
    _ = timeout(patience + Duration::from_secs(1), connection).await;
}
