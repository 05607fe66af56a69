//! Where a model is served.

use std::net::IpAddr;

use ureq::http::Uri;
use voicemd_core::Sha256;

use crate::error::{Error, Result};
use crate::{Mistake, Setting};

/// An address, normalized. It cannot be printed: evidence holds its fingerprint.
pub(crate) struct Endpoint {
    pub(crate) is_secure: bool,
    /// In lower case; an IPv6 address is in brackets.
    pub(super) host: String,
    port: Option<u16>,
    /// Without a final slash.
    path: String,
}

impl Endpoint {
    /// `origin` is the setting that gave `url`, which no message repeats.
    pub(crate) fn parse(url: &str, origin: &Setting) -> Result<Self> {
        let refuse =
            |fault, cure| Error::from(Mistake::BadAddress { setting: origin.clone(), fault, cure });
        let malformed = || {
            refuse(
                "is not an http:// or https:// address",
                "write it whole, as in https://models.example.com/v1",
            )
        };
        if url.contains(['?', '#']) {
            return Err(refuse("has a query or a fragment", "leave out `?` or `#`, and the rest"));
        }
        let uri: Uri = url.trim().parse().map_err(|_| malformed())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(malformed());
        };
        if authority.as_str().contains('@') {
            let cure = "leave them out; a key comes from the environment";
            return Err(refuse("holds a user's name or a password", cure));
        }
        let (host, port) = (authority.host().to_ascii_lowercase(), authority.port_u16());
        if host.is_empty() || port.is_none() && authority.as_str().len() > host.len() {
            return Err(malformed());
        }
        let path = uri.path().trim_end_matches('/').to_owned();
        Ok(Self { is_secure: scheme == "https", host, port, path })
    }

    /// The address of an Azure resource, with or without `/openai/v1`.
    pub(crate) fn azure(url: &str, origin: &Setting) -> Result<Self> {
        let mut endpoint = Self::parse(url, origin)?;
        endpoint.path.truncate(endpoint.path.trim_end_matches("/openai/v1").len());
        match endpoint.is_secure {
            true => Ok(endpoint),
            false => Err(Mistake::BadAddress {
                setting: origin.clone(),
                fault: "is not an https:// address",
                cure: "write it as https://RESOURCE.openai.azure.com",
            }
            .into()),
        }
    }

    pub(crate) fn has_path(&self) -> bool {
        !self.path.is_empty()
    }

    pub(crate) fn is_at(&self, host: &str) -> bool {
        self.host == host
    }

    pub(crate) fn fingerprint(&self) -> Sha256 {
        Sha256::of(self.url(""))
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host == "localhost"
            || self.bare_host().parse().is_ok_and(|it: IpAddr| it.is_loopback())
    }

    pub(super) fn url(&self, route: &str) -> String {
        let scheme = if self.is_secure { "https" } else { "http" };
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!("{scheme}://{}{port}{}{route}", self.host, self.path)
    }

    pub(super) fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    pub(super) fn port(&self) -> u16 {
        self.port.unwrap_or(if self.is_secure { 443 } else { 80 })
    }
}

#[cfg(test)]
mod tests {
    use super::{Endpoint, Setting};

    #[test]
    fn spellings_of_one_resource_have_one_fingerprint() {
        for url in ["https://a.test", " HTTPS://A.test/ ", "https://a.test/openai/v1/"] {
            assert_eq!(Endpoint::azure(url, &Setting::BaseUrl).unwrap().url(""), "https://a.test");
        }
    }

    #[test]
    fn a_refusal_does_not_repeat_the_address() {
        for url in [
            "hidden.test",
            "ftp://hidden.test",
            "https://me:hidden@a.test",
            "https://a.test/?key=hidden",
            "https://hidden.test:99999",
            "https://hidden test",
        ] {
            let error = Endpoint::parse(url, &Setting::BaseUrl).err().unwrap();
            assert!(!format!("{error:?}").contains("hidden"), "{url}");
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |url| Endpoint::parse(url, &Setting::BaseUrl).unwrap().is_loopback();
        assert!(
            ["http://localhost", "http://127.0.0.2:1", "http://[::1]:1"].map(is_loopback)
                == [true; 3]
        );
        assert!(["http://127.0.0.1.test", "http://localhost.test"].map(is_loopback) == [false; 2]);
    }
}
