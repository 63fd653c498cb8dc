//! A small TLS server, for what the API server calls: webhooks and kubelets.

use std::net::Ipv4Addr;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use base64::Engine;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::{Request, Response};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;

use crate::world::World;

pub struct Server {
    pub port: u16,
    address: Ipv4Addr,
    authority: String,
}

impl Server {
    pub fn as_client_config(&self) -> Value {
        json!({"url": format!("https://{}:{}/", self.address, self.port), "caBundle": self.authority})
    }
}

pub enum Answer {
    Json(String),
    Redirect(&'static str),
}

impl From<String> for Answer {
    fn from(body: String) -> Self {
        Self::Json(body)
    }
}

/// `answer` gets each request's URI and body.
pub async fn serve<A: Into<Answer>>(
    world: &World<'_>,
    answer: impl Fn(&str, &[u8]) -> A + 'static,
) -> Result<Server> {
    let address = world.cluster.harness_address();
    let issued = rcgen::generate_simple_self_signed([address.to_string()])?;
    let key = PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
    #[allow(deprecated, reason = "the build has only one provider")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![issued.cert.der().clone()], key.into())?;
    let (acceptor, answer) = (TlsAcceptor::from(Arc::new(config)), Rc::new(answer));
    let listener = TcpListener::bind((address, 0)).await?;
    let port = listener.local_addr()?.port();
    world.spawn(async move {
        let mut connections = tokio::task::JoinSet::new();
        while let Ok((socket, _)) = listener.accept().await {
            let (acceptor, answer) = (acceptor.clone(), answer.clone());
            connections.spawn_local(async move {
                let respond = |request: Request<Incoming>| async {
                    let uri = request.uri().to_string();
                    let sent = request.into_body().collect().await?.to_bytes();
                    let head = Response::builder();
                    let (head, body) = match answer(&uri, &sent).into() {
                        Answer::Json(body) => {
                            (head.header("content-type", "application/json"), body)
                        }
                        Answer::Redirect(to) => {
                            (head.status(302).header("location", to), String::new())
                        }
                    };
                    anyhow::Ok(head.body(Full::<Bytes>::from(body))?)
                };
                let stream = hyper_util::rt::TokioIo::new(acceptor.accept(socket).await?);
                anyhow::Ok(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(stream, hyper::service::service_fn(respond))
                        .await?,
                )
            });
        }
    });
    Ok(Server {
        port,
        address,
        authority: base64::engine::general_purpose::STANDARD.encode(issued.cert.pem()),
    })
}
