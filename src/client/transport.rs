//! A connection to the API server, through its proxy if it has one, and over HTTP/2 where it can be.
//!
//! kube's own client speaks HTTP/1.1, which costs the server a TLS handshake for each request in
//! flight, and it leaves Nagle's algorithm on, which holds up each first request.

use std::time::Duration;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::ConfigExt;
use kube::{Client, Config};
use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder, ServiceExt};
use tower_http::decompression::DecompressionLayer;

/// All requests share one connection, so one that has died in silence must be noticed.
const PING: Duration = Duration::from_secs(15);

/// Opens a stream of bytes that leads to the server.
type Route = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub fn client(config: &Config, settings: ClientConfig) -> Result<Client> {
    let route = route(config.proxy_url.as_ref(), &settings)?;
    let mut tls = HttpsConnectorBuilder::new().with_tls_config(settings).https_or_http();
    if let Some(name) = &config.tls_server_name {
        let name = name.clone().try_into().map_err(|_| {
            anyhow::anyhow!("tls-server-name {name:?} is neither a host name nor an address")
        })?;
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .http2_keep_alive_interval(PING)
        .http2_keep_alive_timeout(PING)
        .http2_keep_alive_while_idle(true)
        .build(tls.enable_all_versions().wrap_connector(route));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Client::new(service, &config.default_namespace))
}

fn route(proxy: Option<&Uri>, settings: &ClientConfig) -> Result<Route> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let Some(proxy) = proxy else {
        return Ok(Route::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
    };
    let login = proxy.authority().and_then(|it| it.as_str().rsplit_once('@')).map(|(login, _)| {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        [user, password].map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned())
    });
    match proxy.scheme_str() {
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.clone(), tcp);
            if let Some([user, password]) = login {
                socks = socks.with_auth(user, password);
            }
            Ok(Route::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)))
        }
        Some("http" | "https") => {
            let tls = HttpsConnectorBuilder::new().with_tls_config(settings.clone());
            let to_proxy = tls.https_or_http().enable_http1().wrap_connector(tcp);
            let mut tunnel = Tunnel::new(proxy.clone(), to_proxy);
            if let Some(login) = login {
                let header = format!("Basic {}", BASE64_STANDARD.encode(login.join(":")));
                tunnel = tunnel.with_auth(header.try_into()?);
            }
            Ok(Route::new(tunnel.map_err(BoxError::from)))
        }
        _ => bail!("the proxy's address must start with http://, https:// or socks5://"),
    }
}
