//! A proxy between the plugin and the real API server, which fails the requests that it is told to.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Result, bail};
use futures::StreamExt;
use futures::stream::{self, LocalBoxStream};
use http::{Method, Request, Response};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::Notify;

use crate::world::World;

type Body = StreamBody<LocalBoxStream<'static, Result<Frame<Bytes>>>>;
type Policy = Box<dyn FnMut(&Seen) -> Option<Fault>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Status(u16),
    Reset,
    Hang,
    /// The server gets the request, and the plugin half of the reply.
    CutBody,
    /// The server gets the request, and the connection then drops.
    LostReply,
    /// The server gets the request, and no reply ever comes.
    HungReply,
    /// It goes through after `resume`.
    Held,
}

pub struct Seen {
    /// The same for the same request in every run.
    pub key: String,
    pub is_write: bool,
    pub is_dry_run: bool,
}

pub struct Proxy {
    /// The flag that sends the plugin through it.
    pub flag: String,
    shared: Rc<Shared>,
}

struct Shared {
    upstream: kube::Client,
    policy: RefCell<Policy>,
    keys: RefCell<BTreeSet<String>>,
    reached: Notify,
    resumed: Notify,
}

impl Proxy {
    pub async fn start(world: &World<'_>) -> Result<Self> {
        let access = &world.cluster.access;
        let shared = Rc::new(Shared {
            upstream: access.client(&access.token)?,
            policy: RefCell::new(Box::new(|_| None)),
            keys: RefCell::default(),
            reached: Notify::new(),
            resumed: Notify::new(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let proxy = Self {
            flag: format!("--server=http://{}", listener.local_addr()?),
            shared: shared.clone(),
        };
        world.spawn(async move {
            let mut connections = tokio::task::JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                let shared = shared.clone();
                let service =
                    hyper::service::service_fn(move |request| shared.clone().relay(request));
                let serving = hyper::server::conn::http1::Builder::new()
                    .serve_connection(hyper_util::rt::TokioIo::new(socket), service);
                connections.spawn_local(serving);
            }
        });
        Ok(proxy)
    }

    pub fn set(&self, policy: impl FnMut(&Seen) -> Option<Fault> + 'static) {
        *self.shared.policy.borrow_mut() = Box::new(policy);
    }

    /// Gives the first real write one fault, and those after it another.
    pub fn set_for_writes(&self, first: Fault, others: Option<Fault>) {
        let mut first = Some(first);
        self.set(move |seen| {
            (seen.is_write && !seen.is_dry_run).then(|| first.take().or(others))?
        });
    }

    /// The requests since the last call.
    pub fn take_keys(&self) -> BTreeSet<String> {
        self.shared.keys.take()
    }

    /// Returns once a request is `Held`, or has a `HungReply`.
    pub async fn reached(&self) {
        self.shared.reached.notified().await;
    }

    pub fn resume(&self) {
        self.shared.resumed.notify_one();
    }
}

impl Shared {
    async fn relay(self: Rc<Self>, request: Request<Incoming>) -> Result<Response<Body>> {
        let (mut head, body) = request.into_parts();
        let (uri, body) = (head.uri.to_string(), body.collect().await?.to_bytes());
        let seen = Seen {
            key: format!(
                "{} {}",
                head.method,
                uri.split_inclusive("continue=").next().unwrap_or(&uri)
            ),
            is_write: head.method != Method::GET,
            is_dry_run: uri.contains("dryRun=All"),
        };
        let fault = self.policy.borrow_mut()(&seen);
        self.keys.borrow_mut().insert(seen.key);
        match fault {
            Some(Fault::Status(code)) => return refusal(code),
            Some(Fault::Reset) => bail!("reset"),
            Some(Fault::Hang) => std::future::pending().await,
            Some(Fault::Held) => {
                self.reached.notify_one();
                self.resumed.notified().await;
            }
            _ => {}
        }

        // Tiny pages, so that there are later pages to fail.
        if uri.contains("/namespaces/") {
            head.uri = uri.replace("limit=500", "limit=1").parse()?;
        }
        for name in ["host", "authorization", "accept-encoding"] {
            head.headers.remove(name);
        }
        let reply = self.upstream.send(Request::from_parts(head, body.to_vec().into())).await?;
        let (head, body) = reply.into_parts();
        let mut body = body.collect().await?.to_bytes();
        match fault {
            Some(Fault::LostReply) => bail!("lost"),
            Some(Fault::HungReply) => {
                self.reached.notify_one();
                std::future::pending().await
            }
            Some(Fault::CutBody) => body.truncate(body.len() / 2),
            _ => {}
        }
        let cut = stream::iter((fault == Some(Fault::CutBody)).then_some(())).then(async |()| {
            // Lets the first half out.
            tokio::task::yield_now().await;
            bail!("cut")
        });
        let frames = stream::iter([Ok(Frame::data(body))]).chain(cut);
        let response =
            Response::builder().status(head.status).header("content-type", "application/json");
        Ok(response.body(StreamBody::new(frames.boxed_local()))?)
    }
}

fn refusal(code: u16) -> Result<Response<Body>> {
    let status = json!({"kind": "Status", "status": "Failure", "code": code, "message": "an injected fault"});
    let mut response = Response::builder().status(code).header("content-type", "application/json");
    if code == 429 {
        response = response.header("retry-after", "0");
    }
    let frames = stream::iter([Ok(Frame::data(Bytes::from(status.to_string())))]);
    Ok(response.body(StreamBody::new(frames.boxed_local()))?)
}
