//! Requests to a cloud: a deadline, bounded retries, and no redirects, so that a token stays with its origin.

use std::cell::OnceCell;
use std::time::Duration;

use http::header::{ACCEPT, HeaderMap};
use http_body_util::{BodyExt, Limited};
use reqwest::{Client, RequestBuilder};

use crate::net::{self, is_loopback, root_cause};
use crate::text::duration;

const JSON: &str = "application/json";
const MAX_TRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(400);
const MAX_REPLY: usize = 8 << 20;

pub struct Http {
    pub deadline: Duration,
    client: OnceCell<Result<Client, String>>,
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    retry_after: Option<Duration>,
}

impl Reply {
    /// Its status says that another try may succeed.
    pub fn may_pass(&self) -> bool {
        matches!(self.status, 408 | 429 | 500 | 502..=504)
    }
}

impl Http {
    pub fn new(deadline: Duration) -> Self {
        Self { deadline, client: OnceCell::new() }
    }

    pub async fn get(&self, base: &str, path: &str, token: &str) -> Result<Reply, String> {
        let request =
            |it: &Client| it.get(format!("{base}{path}")).header(ACCEPT, JSON).bearer_auth(token);
        self.send(base, request, Reply::may_pass).await
    }

    pub async fn post_form(
        &self,
        base: &str,
        path: &str,
        form: &[(&str, &str)],
    ) -> Result<Reply, String> {
        let request =
            |it: &Client| it.post(format!("{base}{path}")).header(ACCEPT, JSON).form(form);
        self.send(base, request, Reply::may_pass).await
    }

    /// The deadline covers all tries. A Retry-After beyond it ends them.
    pub async fn send(
        &self,
        base: &str,
        request: impl Fn(&Client) -> RequestBuilder,
        may_pass: fn(&Reply) -> bool,
    ) -> Result<Reply, String> {
        let client = self.client()?;
        let end = tokio::time::Instant::now() + self.deadline;
        let mut tries = 1;
        loop {
            let result = tokio::time::timeout_at(end, send_once(request(&client))).await;
            let result = result.map_err(|_| {
                format!("{base} gave no answer in {}", duration::brief(self.deadline))
            })?;
            let backoff = FIRST_PAUSE * tries;
            let pause = match &result {
                Ok(reply) if may_pass(reply) => Some(reply.retry_after.unwrap_or(backoff)),
                Ok(_) => None,
                Err(_) => Some(backoff),
            };
            match pause
                .filter(|pause| tries < MAX_TRIES && tokio::time::Instant::now() + *pause < end)
            {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return result.map_err(|cause| format!("cannot reach {base}: {cause}")),
            }
            tries += 1;
        }
    }

    pub fn client(&self) -> Result<Client, String> {
        let explain = |error| format!("cannot set up TLS: {}", root_cause(&error));
        self.client.get_or_init(|| net::http_client().map_err(explain)).clone()
    }
}

async fn send_once(request: RequestBuilder) -> Result<Reply, String> {
    let response = request.send().await;
    let (head, body) = http::Response::from(response.map_err(|it| root_cause(&it))?).into_parts();
    let body = Limited::new(body, MAX_REPLY).collect().await.map_err(|it| root_cause(&*it))?;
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

/// An endpoint that a setting of this name gives. Credentials never cross a network in the clear.
pub fn safe_base(setting: &str, url: &str) -> anyhow::Result<String> {
    let is_safe = url.parse::<http::Uri>().is_ok_and(|uri| match (uri.scheme_str(), uri.host()) {
        (Some("http"), Some(host)) => is_loopback(host),
        (scheme, host) => scheme == Some("https") && host.is_some(),
    });
    anyhow::ensure!(
        is_safe && !url.contains(['@', '?']),
        "{setting} must be an https URL, or plain http on loopback; fix or unset it"
    );
    Ok(url.trim_end_matches('/').to_owned())
}
