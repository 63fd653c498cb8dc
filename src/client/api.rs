//! One call to the API server: a deadline, deliberate retries, and the server's clock.

use std::cell::Cell;
use std::error::Error;

use std::time::Duration;

use futures::{Stream, StreamExt};
use http::Method;
use http::header::{ACCEPT, AUTHORIZATION, DATE, HeaderMap, HeaderValue, RETRY_AFTER};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use kube::core::{Status, WatchEvent};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::connect::{Access, Connection};
use super::failure::Failure;
use super::kubeconfig::Selected;
use crate::net::root_cause;
use crate::text;

const MAX_REPLY: usize = 512 << 20;
const MAX_RETRIES: usize = 3;

pub struct Api {
    connection: Connection,
    pub server: String,
    deadline: Duration,
    /// The last `Date` header, and when it arrived.
    clock: Cell<Option<(Timestamp, Instant)>>,
    requests: Cell<u32>,
    /// Over HTTP/1.1, each request in flight takes a socket. This is closed once they are seen to share one.
    sockets: Semaphore,
}

/// A request as `kube::core::Request` builds it.
pub type Call = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// For a path that is no resource's.
pub fn get_path(path: &str, accept: &str) -> Call {
    let request = http::Request::get(path).header(ACCEPT, accept).body(Vec::new());
    request.map_err(kube::core::request::Error::BuildRequest)
}

/// Adds a `KEY=VALUE` that kube has no parameter for.
pub fn with_parameter(call: Call, parameter: &str) -> Call {
    let mut request = call?;
    let joint = if request.uri().query().is_none_or(str::is_empty) { "" } else { "&" };
    let uri = format!(
        "{}?{}{joint}{parameter}",
        request.uri().path(),
        request.uri().query().unwrap_or_default()
    );
    *request.uri_mut() = uri
        .try_into()
        .map_err(|error| kube::core::request::Error::BuildRequest(http::Error::from(error)))?;
    Ok(request)
}

impl Api {
    pub async fn connect(selected: Selected, deadline: Duration) -> anyhow::Result<Self> {
        let Selected { config, credentials, .. } = selected;
        let server = text::redact(config.cluster_url.to_string().trim_end_matches('/'));
        #[cfg(test)]
        if let Some(client) = crate::stand_ins::cluster(&server) {
            return Ok(Self::new(client, server, deadline));
        }
        Ok(Self::over(Connection::open(config, credentials).await?, server, deadline))
    }

    #[cfg(test)]
    pub fn new(client: kube::Client, server: String, deadline: Duration) -> Self {
        Self::over(Connection::through(client), server, deadline)
    }

    fn over(connection: Connection, server: String, deadline: Duration) -> Self {
        let (clock, requests) = Default::default();
        let sockets = Semaphore::new(Semaphore::MAX_PERMITS);
        Self { connection, server, deadline, clock, requests, sockets }
    }

    /// From now on, a request waits while it would need more sockets than this.
    pub fn limit_sockets(&mut self, limit: usize) {
        if !self.sockets.is_closed() {
            self.sockets = Semaphore::new(limit);
        }
    }

    pub fn requests(&self) -> u32 {
        self.requests.get()
    }

    /// The server's time, so that a skewed local clock cannot expire a Lease.
    pub fn now(&self) -> Timestamp {
        let carried = |(then, seen): (Timestamp, Instant)| then.checked_add(seen.elapsed()).ok();
        self.clock.get().and_then(carried).unwrap_or_else(Timestamp::now)
    }

    pub async fn json<T: DeserializeOwned>(&self, call: Call) -> Result<T, Failure> {
        decode(&self.send(call).await?)
    }

    /// Signing in may take a person a while, so it has a deadline of its own.
    pub async fn send(&self, call: Call) -> Result<Vec<u8>, Failure> {
        let mut request = call.map_err(|error| Failure::Unsendable(root_cause(&error)))?;
        accept_whole_objects_too(request.headers_mut());
        let access = self.connection.access().await.map_err(Failure::Credentials)?;
        let reply = self.send_with(&access, &request).await;
        // A request that was not let in has changed nothing.
        let is_rejected = reply.as_ref().is_err_and(|it| it.code() == Some(401));
        if is_rejected && self.connection.replace(&access).await.map_err(Failure::Credentials)? {
            let access = self.connection.access().await.map_err(Failure::Credentials)?;
            return self.send_with(&access, &request).await;
        }
        reply
    }

    /// The events of a watch. It is not tried again: whoever waits can poll.
    pub async fn events<T: Clone + DeserializeOwned>(
        &self,
        call: Call,
    ) -> Result<impl Stream<Item = Result<WatchEvent<T>, Failure>> + use<T>, Failure> {
        let mut request = call.map_err(|error| Failure::Unsendable(root_cause(&error)))?;
        let access = self.connection.access().await.map_err(Failure::Credentials)?;
        request.headers_mut().extend(access.authorization.map(|it| (AUTHORIZATION, it)));
        self.requests.update(|sent| sent + 1);
        tracing::info!("WATCH {}", text::excerpt(&request.uri().to_string()));
        let events = access.client.request_events(request).await.map_err(|it| transport(&it))?;
        Ok(events.map(|event| event.map_err(|it| transport(&it))))
    }

    /// The deadline covers all tries. A write is repeated only after a 429, which changed nothing.
    async fn send_with(
        &self,
        access: &Access,
        request: &http::Request<Vec<u8>>,
    ) -> Result<Vec<u8>, Failure> {
        let _socket = self.sockets.acquire().await;
        let end = Instant::now() + self.deadline;
        let is_read = request.method() == Method::GET;
        let mut retries = 0;
        loop {
            let started = Instant::now();
            let reply = tokio::time::timeout_at(end, self.send_once(access, request.clone())).await;
            let reply = reply.unwrap_or(Err(Failure::Timeout(self.deadline)));
            log(request, &reply, started.elapsed());
            let Err(failure) = reply else { return reply };
            let pause = match &failure {
                Failure::Refused { status, retry_after } if is_read || status.code == 429 => {
                    *retry_after
                }
                // An idle connection may have been closed under us.
                Failure::Transport(_) | Failure::Tls(_) if is_read && retries == 0 => {
                    Some(Duration::ZERO)
                }
                _ => None,
            };
            let in_time = |pause: &Duration| Instant::now() + *pause < end;
            match pause.filter(in_time) {
                Some(pause) if retries < MAX_RETRIES => tokio::time::sleep(pause).await,
                _ => return Err(failure),
            }
            retries += 1;
        }
    }

    async fn send_once(
        &self,
        access: &Access,
        mut request: http::Request<Vec<u8>>,
    ) -> Result<Vec<u8>, Failure> {
        self.requests.update(|sent| sent + 1);
        request.headers_mut().extend(access.authorization.clone().map(|it| (AUTHORIZATION, it)));
        let response =
            access.client.send(request.map(Into::into)).await.map_err(|it| transport(&it))?;
        let (head, body) = response.into_parts();
        self.set_clock(&head.headers);
        if head.version == http::Version::HTTP_2 {
            self.sockets.close();
        }
        let body = Limited::new(body, MAX_REPLY).collect().await;
        let body = Vec::from(body.map_err(|error| transport(&*error))?.to_bytes());
        if head.status.is_success() {
            return Ok(body);
        }
        let mut status: Status = serde_json::from_slice(&body).unwrap_or_default();
        if status.message.is_empty() {
            status.message = text::abridge(&text::excerpt(&String::from_utf8_lossy(&body)), 200);
        }
        let retry_after = (head.headers.get(RETRY_AFTER))
            .and_then(|value| value.to_str().ok()?.parse::<u32>().ok())
            .map(|seconds| Duration::from_secs(seconds.into()));
        Err(Failure::Refused {
            status: status.with_code(head.status.as_u16()).boxed(),
            retry_after,
        })
    }

    fn set_clock(&self, headers: &HeaderMap) {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        if let Some(date) =
            headers.get(DATE).and_then(|it| parser.parse_timestamp(it.as_bytes()).ok())
        {
            self.clock.set(Some((date, Instant::now())));
        }
    }
}

/// Some aggregated APIs cannot serve metadata alone.
fn accept_whole_objects_too(headers: &mut HeaderMap) {
    let asked = headers.get(ACCEPT).and_then(|value| value.to_str().ok());
    let widened = match asked {
        Some(asked) if asked.contains("PartialObjectMetadata") => {
            format!("{asked},application/json")
        }
        Some(_) => return,
        None => "application/json, */*".to_owned(),
    };
    headers.extend(HeaderValue::try_from(widened).map(|value| (ACCEPT, value)));
}

/// Never a header or a body, which may hold a secret.
fn log(request: &http::Request<Vec<u8>>, reply: &Result<Vec<u8>, Failure>, took: Duration) {
    let ending = || match reply {
        Ok(body) => format!("OK, {} bytes", body.len()),
        Err(failure) => {
            failure.code().map_or_else(|| failure.to_string(), |code| format!("HTTP {code}"))
        }
    };
    let (method, millis) = (request.method(), took.as_millis());
    tracing::info!(
        "{method} {}: {} in {millis}ms",
        text::excerpt(&request.uri().to_string()),
        ending()
    );
}

/// serde's message can quote a value, so only the position is passed on.
pub fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Failure> {
    serde_json::from_slice(body)
        .map_err(|error| Failure::Garbled(format!("unexpected JSON at column {}", error.column())))
}

fn transport(error: &(dyn Error + 'static)) -> Failure {
    // An I/O error hides the error that it wraps from `source`.
    let mut causes = std::iter::successors(Some(error), |error| {
        let wrapped = error.downcast_ref::<std::io::Error>().and_then(|it| it.get_ref());
        wrapped.map(|it| it as _).or_else(|| (*error).source())
    });
    match causes.any(|cause| cause.is::<rustls::Error>()) {
        true => Failure::Tls(root_cause(error)),
        false => Failure::Transport(root_cause(error)),
    }
}
