//! What the clients for the API server and for a cloud both need.

use std::error::Error;
use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url, redirect};

use crate::text;

pub const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// For anything but the API server. It follows no redirect, so that a token stays with its origin.
pub fn http_client(url: &str) -> ClientBuilder {
    // An error only means that it is installed already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
    let is_local = Url::parse(url).is_ok_and(|url| url.host_str().is_some_and(is_loopback));
    if is_local { builder.no_proxy() } else { builder }
}

/// The innermost cause is the one that says what happened.
pub fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    text::excerpt(&error.to_string())
}
