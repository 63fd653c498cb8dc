//! Entra and Resource Manager on wiremock. Its state is set over HTTP, so it can run in a container too.

use std::collections::{BTreeMap, BTreeSet};
use std::net::TcpListener;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use wiremock::{Mock, MockServer, Request, Respond, ResponseTemplate};

use crate::PLANTED;

pub(super) const CONTROL: &str = "/mock";
pub const TENANT: &str = "22222222-2222-4222-8222-222222222222";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// Groups and resources, in lower case.
    pub existing: BTreeSet<String>,
    /// By client ID.
    treatment: BTreeMap<String, Treatment>,
    /// Each as `CLIENT METHOD PATH`; a sign-in as `CLIENT POST SCOPE`.
    pub requests: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Change {
    Create(Vec<String>),
    /// With everything in it.
    Delete(String),
    Treat(String, Treatment),
    ForgetRequests,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Treatment {
    #[default]
    Normal,
    ExpiredSecret,
    DeletedIdentity,
    EmptyToken,
    Denied,
    Locked,
    Throttled,
    ServerError,
    Hang,
    SubscriptionNotFound,
    ProxyNotFound,
    BareNotFound,
    /// The right code, under the wrong status.
    ForbiddenGroupNotFound,
    Redirected,
}

pub async fn serve(listener: TcpListener) -> MockServer {
    let server = MockServer::builder().listener(listener).disable_request_recording().start().await;
    Mock::given(wiremock::matchers::any()).respond_with(Azure::default()).mount(&server).await;
    server
}

#[derive(Default)]
struct Azure(Mutex<State>);

impl Respond for Azure {
    fn respond(&self, request: &Request) -> ResponseTemplate {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match request.url.path() {
            CONTROL => {
                request.body_json().into_iter().for_each(|change| state.apply(change));
                ResponseTemplate::new(200).set_body_json(&*state)
            }
            path if path.ends_with("/oauth2/v2.0/token") => state.sign_in(request),
            _ => state.manage(request),
        }
    }
}

fn error(status: u16, code: &str) -> ResponseTemplate {
    let body =
        json!({"error": {"code": code, "message": format!("{code}. client_secret={PLANTED}")}});
    ResponseTemplate::new(status).insert_header("x-ms-error-code", code).set_body_json(body)
}

impl State {
    fn apply(&mut self, change: Change) {
        match change {
            Change::Create(ids) => self.existing.extend(ids.iter().map(|id| id.to_lowercase())),
            Change::Delete(id) => {
                let id = id.to_lowercase();
                self.existing.retain(|other| *other != id && !other.starts_with(&format!("{id}/")));
            }
            Change::Treat(client, treatment) => drop(self.treatment.insert(client, treatment)),
            Change::ForgetRequests => self.requests.clear(),
        }
    }

    fn sign_in(&mut self, request: &Request) -> ResponseTemplate {
        let mut form = request.url.clone();
        form.set_query(std::str::from_utf8(&request.body).ok());
        let field = |name: &str| {
            form.query_pairs()
                .find(|(key, _)| key == name)
                .map(|(_, it)| it.into_owned())
                .unwrap_or_default()
        };
        let client = field("client_id");
        self.requests.push(format!("{client} POST {}", field("scope")));
        let refuse = |status, description: &str| {
            ResponseTemplate::new(status).set_body_json(json!({"error": "invalid_client", "error_description": format!("{description}\r\nTrace ID: 1")}))
        };
        match self.treatment.get(&client).copied().unwrap_or_default() {
            _ if !request.url.path().starts_with(&format!("/{TENANT}/")) => {
                refuse(400, "AADSTS90002: Tenant not found.")
            }
            _ if field("client_secret") != PLANTED && field("client_assertion") != PLANTED => {
                refuse(401, "AADSTS7000215: Invalid client secret.")
            }
            Treatment::ExpiredSecret => refuse(
                401,
                &format!("AADSTS7000222: The client secret keys are expired. secret={PLANTED}"),
            ),
            Treatment::DeletedIdentity => {
                refuse(400, "AADSTS700016: The application was not found in the directory.")
            }
            Treatment::EmptyToken => ResponseTemplate::new(200).set_body_json(json!({})),
            _ => ResponseTemplate::new(200).set_body_json(
                json!({"access_token": format!("{PLANTED}.{client}"), "expires_in": 3600}),
            ),
        }
    }

    fn manage(&mut self, request: &Request) -> ResponseTemplate {
        let bearer = request
            .headers
            .get("authorization")
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default();
        let Some(client) = bearer.strip_prefix(&format!("Bearer {PLANTED}.")) else {
            return error(401, "InvalidAuthenticationToken");
        };
        let id = request.url.path().to_lowercase();
        self.requests.push(format!("{client} {} {id}", request.method));
        let group = id.splitn(6, '/').take(5).collect::<Vec<_>>().join("/");
        let is_delete = request.method == "DELETE";
        let version = match id.split('/').nth(7) {
            None => "2021-04-01",
            Some("disks") => "2023-10-02",
            Some("virtualmachines" | "availabilitysets") => "2024-03-01",
            Some("privatednszones") => "2024-06-01",
            Some(_) => "2023-11-01",
        };
        match self.treatment.get(client).copied().unwrap_or_default() {
            // Its token is from just before the change. Expiring it now spares scenarios an hour's wait.
            Treatment::ExpiredSecret | Treatment::DeletedIdentity => {
                error(401, "ExpiredAuthenticationToken")
            }
            Treatment::Denied => error(403, "AuthorizationFailed"),
            Treatment::Locked if is_delete => error(409, "ScopeLocked"),
            Treatment::Throttled => {
                error(429, "SubscriptionRequestsThrottled").insert_header("retry-after", "1")
            }
            Treatment::ServerError => error(500, "InternalServerError"),
            Treatment::Hang => {
                error(404, "ResourceGroupNotFound").set_delay(Duration::from_secs(600))
            }
            Treatment::SubscriptionNotFound => error(404, "SubscriptionNotFound"),
            Treatment::ProxyNotFound => {
                ResponseTemplate::new(404).set_body_string("<html>ResourceGroupNotFound</html>")
            }
            Treatment::BareNotFound => ResponseTemplate::new(404),
            Treatment::ForbiddenGroupNotFound => error(403, "ResourceGroupNotFound"),
            Treatment::Redirected => ResponseTemplate::new(307)
                .insert_header("location", "/subscriptions/0/resourcegroups/elsewhere"),
            _ if !is_delete && request.url.query() != Some(&format!("api-version={version}")) => {
                error(400, "InvalidApiVersionParameter")
            }
            _ if !self.existing.contains(&group) => error(404, "ResourceGroupNotFound"),
            _ if !self.existing.contains(&id) => {
                error(404, if id.contains("/subnets/") { "NotFound" } else { "ResourceNotFound" })
            }
            _ if is_delete => {
                self.apply(Change::Delete(id));
                ResponseTemplate::new(200)
            }
            _ => {
                let subnets = self
                    .existing
                    .iter()
                    .filter(|other| other.starts_with(&format!("{id}/subnets/")));
                let subnets: Vec<_> = subnets.map(|id| json!({"id": id})).collect();
                ResponseTemplate::new(200)
                    .set_body_json(json!({"id": id, "properties": {"subnets": subnets}}))
            }
        }
    }
}
