//! HTTP/1.1, one request to a connection, written out by hand so that it can be broken anywhere.

use std::io::{Read, Write};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::request::Request;
use crate::{Fault, KEY, Shared, chat, fall_silent, realtime};

pub(crate) fn serve(mut stream: impl Read + Write, is_secure: bool, shared: &Shared) -> Result<()> {
    let request = Request::read(&mut stream)?;
    shared.see(&request.target, &request.body);
    let has_key = match request.target.starts_with("/openai/") {
        true => request.header("api-key") == KEY,
        false => !is_secure || request.header("authorization") == format!("Bearer {KEY}"),
    };
    let fault = shared.state().faults.pop_front().unwrap_or(Fault::None);
    let refusal = |status: u16| {
        let message = format!("The key {KEY} was refused at {}.", request.header("host"));
        json!({"error": {"code": status.to_string(), "message": message}})
    };
    let body = match &fault {
        _ if !has_key => return answer(&mut stream, 401, "", &refusal(401)),
        Fault::Status(status, header) => {
            return answer(&mut stream, *status, header, &refusal(*status));
        }
        Fault::Filtered => {
            let error = json!({"error": {"code": "content_filter", "message": "Stopped."}});
            return answer(&mut stream, 400, "", &error);
        }
        _ if request.target.starts_with("/openai/v1/realtime?") => {
            let accept = tungstenite::handshake::derive_accept_key(
                request.header("sec-websocket-key").as_bytes(),
            );
            write!(
                stream,
                "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
            )?;
            return realtime::serve(stream, &request.target, &fault, shared);
        }
        Fault::Says(body) => body.clone(),
        _ => match chat::complete(&request, shared) {
            Some(body) => body,
            None => return answer(&mut stream, 404, "", &refusal(404)),
        },
    };
    match fault {
        Fault::Silence => fall_silent(&mut stream),
        Fault::Cut => Ok(write!(stream, "{}{{\"choices\": [", head(200, "", 1_000))?),
        Fault::Trickle | Fault::Flood => {
            stream.write_all(head(200, "", 1 << 40).as_bytes())?;
            let (size, pause) = if matches!(fault, Fault::Flood) { (1 << 20, 0) } else { (1, 20) };
            loop {
                stream.write_all(&vec![b' '; size])?;
                std::thread::sleep(Duration::from_millis(pause));
            }
        }
        _ => answer(&mut stream, 200, "", &body),
    }
}

fn head(status: u16, header: &str, length: usize) -> String {
    let end = if header.is_empty() { "" } else { "\r\n" };
    format!(
        "HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: {length}\r\nConnection: close\r\n{header}{end}\r\n"
    )
}

fn answer(stream: &mut impl Write, status: u16, header: &str, body: &Value) -> Result<()> {
    let body = body.to_string();
    stream.write_all((head(status, header, body.len()) + &body).as_bytes())?;
    Ok(stream.flush()?)
}
