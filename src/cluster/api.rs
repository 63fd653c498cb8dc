//! One call to the API server: a deadline, deliberate retries, and the server's clock.

use std::cell::Cell;
use std::error::Error;
use std::fmt;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, CONTENT_TYPE, DATE, HeaderMap, RETRY_AFTER};
use http::{Method, Request};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::connect;
use crate::text::{self, duration};

const LARGEST_REPLY: usize = 512 << 20;
const MOST_RETRIES: usize = 3;

pub struct Api {
    client: kube::Client,
    pub server: String,
    deadline: Duration,
    /// The last `Date` header, and when it arrived.
    clock: Cell<Option<(Timestamp, Instant)>>,
    requests: Cell<u32>,
}

pub struct Call {
    method: Method,
    path: String,
    accept: &'static str,
    content_type: &'static str,
    body: Vec<u8>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        let json = "application/json";
        Self {
            method: Method::GET,
            path: path.into(),
            accept: json,
            content_type: json,
            body: vec![],
        }
    }

    pub fn write(method: Method, path: String, body: &serde_json::Value) -> Self {
        let content_type = if method == Method::PATCH {
            "application/json-patch+json"
        } else {
            "application/json"
        };
        Self { method, content_type, body: body.to_string().into_bytes(), ..Self::get(path) }
    }

    pub fn accepting(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.path.push(if self.path.contains('?') { '&' } else { '?' });
        self.path.extend([key, "="]);
        self.path.extend(form_urlencoded::byte_serialize(value.as_bytes()));
        self
    }
}

#[derive(Debug)]
pub enum Failure {
    Refused(Box<Refusal>),
    Timeout(Duration),
    Credentials(String),
    Transport(String),
    /// A success whose body is not what was asked for.
    Garbled(String),
}

/// An error status. `reason` is empty where the body was not a Kubernetes `Status`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Refusal {
    pub code: u16,
    pub reason: String,
    pub message: String,
    pub details: Details,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Details {
    pub name: String,
    pub kind: String,
    pub causes: Vec<IgnoredAny>,
}

impl Refusal {
    /// A webhook, a policy or the schema refused, rather than RBAC or a failed `test`.
    pub fn is_from_admission(&self) -> bool {
        let named = ["failed calling webhook", "admission webhook", "AdmissionPolicy"];
        named.iter().any(|words| self.message.contains(words))
            || (self.code == 422 && !self.details.causes.is_empty())
    }
}

impl Failure {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    pub fn code(&self) -> Option<u16> {
        self.refusal().map(|refusal| refusal.code)
    }

    /// The server says that this very object is missing: not its type, route or namespace.
    pub fn says_absent(&self, plural: &str, name: &str) -> bool {
        self.refusal().is_some_and(|refusal| {
            let Details { name: named, kind, .. } = &refusal.details;
            refusal.code == 404
                && refusal.reason == "NotFound"
                && (named == name
                    || (named.is_empty() && refusal.message.contains(&format!("{name:?}"))))
                && (kind != "namespaces" || plural == "namespaces")
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Refused(refusal) => {
                write!(out, "HTTP {}: {}", refusal.code, text::excerpt(&refusal.message))
            }
            Self::Timeout(deadline) => write!(out, "no answer in {}", duration::brief(*deadline)),
            Self::Credentials(cause) | Self::Transport(cause) => out.write_str(cause),
            Self::Garbled(cause) => write!(out, "the reply makes no sense: {cause}"),
        }
    }
}

impl Api {
    pub(super) async fn connect(config: kube::Config, deadline: Duration) -> anyhow::Result<Self> {
        let server = text::redact(config.cluster_url.to_string().trim_end_matches('/'));
        let client = connect::client(config, deadline).await?;
        Ok(Self { client, server, deadline, clock: Cell::new(None), requests: Cell::new(0) })
    }

    pub fn requests(&self) -> u32 {
        self.requests.get()
    }

    /// The server's time, so that a skewed local clock cannot expire a Lease.
    pub fn now(&self) -> Timestamp {
        let carried = |(then, seen): (Timestamp, Instant)| then.checked_add(seen.elapsed()).ok();
        self.clock.get().and_then(carried).unwrap_or_else(Timestamp::now)
    }

    pub async fn json<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Failure> {
        decode(&self.send(call).await?)
    }

    /// The deadline covers all tries. A write is repeated only after a 429, which changed nothing.
    pub async fn send(&self, call: &Call) -> Result<Vec<u8>, Failure> {
        let end = tokio::time::Instant::now() + self.deadline;
        let is_read = call.method == Method::GET;
        let mut retries = 0;
        loop {
            let failure = match tokio::time::timeout_at(end, self.send_once(call)).await {
                Ok(Ok(body)) => return Ok(body),
                Ok(Err(failure)) => failure,
                Err(_) => return Err(Failure::Timeout(self.deadline)),
            };
            let pause = match &failure {
                Failure::Refused(refusal) if is_read || refusal.code == 429 => refusal.retry_after,
                // An idle connection may have been closed under us.
                Failure::Transport(_) if is_read && retries == 0 => Some(Duration::ZERO),
                _ => None,
            };
            let in_time = |pause: &Duration| tokio::time::Instant::now() + *pause < end;
            match pause.filter(in_time) {
                Some(pause) if retries < MOST_RETRIES => tokio::time::sleep(pause).await,
                _ => return Err(failure),
            }
            retries += 1;
        }
    }

    async fn send_once(&self, call: &Call) -> Result<Vec<u8>, Failure> {
        self.requests.update(|sent| sent + 1);
        let request = Request::builder()
            .method(&call.method)
            .uri(&call.path)
            .header(ACCEPT, call.accept)
            .header(CONTENT_TYPE, call.content_type)
            .body(call.body.clone().into())
            .map_err(|error| transport(&error))?;
        let response = self.client.send(request).await.map_err(|error| match error {
            kube::Error::Auth(error) => Failure::Credentials(connect::credential_failure(&error)),
            error => transport(&error),
        })?;
        let (head, body) = response.into_parts();
        self.set_clock(&head.headers);
        let body = Limited::new(body, LARGEST_REPLY).collect().await;
        let body = Vec::from(body.map_err(|error| transport(&*error))?.to_bytes());
        if head.status.is_success() {
            return Ok(body);
        }
        let mut refusal: Refusal = serde_json::from_slice(&body).unwrap_or_default();
        if refusal.message.is_empty() {
            refusal.message = text::shorten(&text::excerpt(&String::from_utf8_lossy(&body)), 200);
        }
        refusal.code = head.status.as_u16();
        refusal.retry_after = (head.headers.get(RETRY_AFTER))
            .and_then(|value| value.to_str().ok()?.parse::<u32>().ok())
            .map(|seconds| Duration::from_secs(seconds.into()));
        Err(Failure::Refused(Box::new(refusal)))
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

/// serde's message can quote a value, so only the position is passed on.
pub fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Failure> {
    serde_json::from_slice(body)
        .map_err(|error| Failure::Garbled(format!("unexpected JSON at column {}", error.column())))
}

fn transport(error: &(dyn Error + 'static)) -> Failure {
    Failure::Transport(root_cause(error))
}

/// The innermost cause is the one that says what happened.
pub fn root_cause(mut error: &(dyn Error + 'static)) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    text::excerpt(&error.to_string())
}
