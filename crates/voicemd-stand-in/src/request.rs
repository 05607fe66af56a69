//! One HTTP request, as it was read.

use std::collections::HashMap;
use std::io::Read;

use anyhow::Result;
use serde_json::Value;

pub(crate) struct Request {
    pub(crate) target: String,
    headers: HashMap<String, String>,
    pub(crate) body: Value,
}

impl Request {
    pub(crate) fn read(stream: &mut impl Read) -> Result<Self> {
        let (mut head, mut byte) = (Vec::new(), [0]);
        while !head.ends_with(b"\r\n\r\n") {
            stream.read_exact(&mut byte)?;
            head.extend(byte);
        }
        let mut room = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Request::new(&mut room);
        parsed.parse(&head)?;
        let headers: HashMap<String, String> = (parsed.headers.iter())
            .map(|it| (it.name.to_lowercase(), String::from_utf8_lossy(it.value).into()))
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |it| it.parse())?];
        stream.read_exact(&mut body)?;
        let target = parsed.path.unwrap_or_default().to_owned();
        Ok(Self { target, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }

    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}
