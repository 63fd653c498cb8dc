//! Requests to Azure: a deadline, bounded retries, and no redirects, so that a token stays with its origin.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use http::{Method, Request};
use http_body_util::{BodyExt, Limited};

use crate::text::duration;

const MOST_TRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(400);
const LARGEST_REPLY: usize = 8 << 20;

pub struct Http {
    pub deadline: Duration,
    /// By base URL.
    clients: RefCell<HashMap<String, kube::Client>>,
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    retry_after: Option<Duration>,
}

impl Http {
    pub fn new(deadline: Duration) -> Self {
        Self { deadline, clients: RefCell::default() }
    }

    pub async fn get(&self, base: &str, path: &str, token: &str) -> Result<Reply, String> {
        let request =
            || Request::builder().uri(path).header(AUTHORIZATION, format!("Bearer {token}"));
        self.send(base, request, &[]).await
    }

    pub async fn post_form(
        &self,
        base: &str,
        path: &str,
        form: &[(&str, &str)],
    ) -> Result<Reply, String> {
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        let request = || {
            Request::builder()
                .method(Method::POST)
                .uri(path)
                .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
        };
        self.send(base, request, body.as_bytes()).await
    }

    /// The deadline covers all tries. A Retry-After beyond it ends them.
    async fn send(
        &self,
        base: &str,
        request: impl Fn() -> http::request::Builder,
        body: &[u8],
    ) -> Result<Reply, String> {
        let client = self.client(base)?;
        let end = tokio::time::Instant::now() + self.deadline;
        let mut tries = 1;
        loop {
            let result = tokio::time::timeout_at(end, send_once(&client, request(), body)).await;
            let result = result.map_err(|_| {
                format!("{base} gave no answer in {}", duration::brief(self.deadline))
            })?;
            let backoff = FIRST_PAUSE * tries;
            let pause = match &result {
                Ok(reply) if matches!(reply.status, 408 | 429 | 500 | 502..=504) => {
                    Some(reply.retry_after.unwrap_or(backoff))
                }
                Ok(_) => None,
                Err(_) => Some(backoff),
            };
            match pause
                .filter(|pause| tries < MOST_TRIES && tokio::time::Instant::now() + *pause < end)
            {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return result.map_err(|cause| format!("cannot reach {base}: {cause}")),
            }
            tries += 1;
        }
    }

    fn client(&self, base: &str) -> Result<kube::Client, String> {
        if let Some(client) = self.clients.borrow().get(base) {
            return Ok(client.clone());
        }
        let client = crate::cluster::plain_client(base)
            .map_err(|error| format!("cannot reach {base}: {error}"))?;
        self.clients.borrow_mut().insert(base.to_owned(), client.clone());
        Ok(client)
    }
}

async fn send_once(
    client: &kube::Client,
    request: http::request::Builder,
    body: &[u8],
) -> Result<Reply, String> {
    use crate::cluster::api::root_cause;
    let request = request
        .header(ACCEPT, "application/json")
        .body(body.to_vec().into())
        .map_err(|it| root_cause(&it))?;
    let (head, body) = client.send(request).await.map_err(|it| root_cause(&it))?.into_parts();
    let body = Limited::new(body, LARGEST_REPLY).collect().await.map_err(|it| root_cause(&*it))?;
    Ok(Reply {
        status: head.status.as_u16(),
        body: body.to_bytes().into(),
        retry_after: retry_after(&head.headers),
    })
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number =
        |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u32>().ok().map(u64::from);
    let millis =
        number("retry-after-ms").or(number("x-ms-retry-after-ms")).map(Duration::from_millis);
    millis.or(number("retry-after").map(Duration::from_secs)).or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(headers.get("retry-after")?.as_bytes());
        Some(duration::between(jiff::Timestamp::now(), date.ok()?))
    })
}
