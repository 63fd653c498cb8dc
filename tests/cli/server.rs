//! A mock API server, for the answers that a real one cannot be made to give.

use serde_json::{Value, json};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Run, Sandbox};

pub const OBJECT: &str = "/api/v1/namespaces/default/configmaps/settings";

pub struct Server {
    pub mock: MockServer,
}

impl Server {
    /// Serves ConfigMaps, with discovery in the old format and one group that does not answer.
    pub async fn start() -> Self {
        let server = Self { mock: MockServer::start().await };
        let resource = json!({"name": "configmaps", "kind": "ConfigMap", "namespaced": true, "verbs": ["list", "delete"]});
        let dead = json!({"name": "dead.example.com", "versions": [{"version": "v1"}]});
        server.on("/api", ok(json!({"kind": "APIVersions", "versions": ["v1"]}))).await;
        server.on("/apis", ok(json!({"kind": "APIGroupList", "groups": [dead]}))).await;
        server.on("/api/v1", ok(json!({"resources": [resource]}))).await;
        server.on("/apis/dead.example.com/v1", ResponseTemplate::new(503)).await;
        server
    }

    pub async fn on(&self, route: &str, response: ResponseTemplate) {
        Mock::given(path(route)).respond_with(response).mount(&self.mock).await;
    }

    /// Before any other answer on that route.
    pub async fn once(&self, route: &str, response: ResponseTemplate) {
        Mock::given(path(route))
            .respond_with(response)
            .with_priority(1)
            .up_to_n_times(1)
            .mount(&self.mock)
            .await;
    }

    pub fn why(&self, flags: &str) -> Run {
        Sandbox::new().run(&format!("why configmap/settings --server {} {flags}", self.mock.uri()))
    }
}

pub fn ok(body: Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

pub fn status(code: u16, reason: &str, details: Value) -> ResponseTemplate {
    ResponseTemplate::new(code).set_body_json(
        json!({"kind": "Status", "reason": reason, "message": reason, "details": details}),
    )
}
