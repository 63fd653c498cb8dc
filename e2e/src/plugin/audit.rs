//! The plugin's requests, as the API server recorded them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub verb: String,
    #[serde(rename = "requestURI")]
    pub uri: String,
    pub user_agent: String,
    pub object_ref: Target,
    #[serde(rename = "requestObject")]
    pub body: Value,
    pub request_received_timestamp: Option<jiff::Timestamp>,
    impersonated_user: User,
    response_status: Status,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Target {
    pub resource: String,
    pub namespace: String,
    pub name: String,
    pub subresource: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct User {
    username: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    code: u16,
}

pub struct Mark<'a> {
    log: &'a Path,
    offset: u64,
}

impl<'a> Mark<'a> {
    pub fn set(log: &'a Path) -> Self {
        Self { log, offset: log.metadata().map_or(0, |file| file.len()) }
    }

    /// Those made since the mark as the scenario's user, or as one that it made.
    pub fn requests_by(&self, scenario: &str) -> Result<Vec<Request>> {
        let mut text = String::new();
        if let Ok(mut file) = File::open(self.log) {
            file.seek(SeekFrom::Start(self.offset))?;
            file.read_to_string(&mut text)?;
        }
        // The first and last lines may be parts of other scenarios' entries.
        let lines = text.lines().filter(|line| line.contains(scenario));
        let requests = lines.filter_map(|line| serde_json::from_str::<Request>(line).ok());
        Ok(requests
            .filter(|it| it.impersonated_user.username.split(':').next() == Some(scenario))
            .collect())
    }
}

impl Request {
    pub fn is_read(&self) -> bool {
        matches!(self.verb.as_str(), "get" | "list" | "watch")
    }

    /// The server takes a delete's options from its body, so the URL alone proves nothing.
    pub fn is_dry_run(&self) -> bool {
        let query = self.uri.split_once('?').map_or("", |(_, query)| query);
        // The log has no body for a request that was turned away before its body was read.
        let was_turned_away = self.body.is_null() && matches!(self.response_status.code, 403 | 429);
        query.split('&').any(|parameter| parameter == "dryRun=All")
            && (!self.verb.starts_with("delete")
                || self.body["dryRun"] == json!(["All"])
                || was_turned_away)
    }

    pub fn is_real_write(&self) -> bool {
        !self.is_read() && !self.is_dry_run()
    }

    /// A server that is starting answers before it reads the body, so its audit log has none.
    pub fn was_turned_away_unread(&self) -> bool {
        self.body.is_null() && self.response_status.code == 503
    }

    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.response_status.code)
    }

    /// Such as `machines/a -annotation KEY`, `widgets/b -finalizer NAME +spec.suspend` or `pods/c delete`.
    pub fn describe(&self) -> String {
        let operations = self.body.as_array().map_or(&[][..], Vec::as_slice);
        let makes_a_map =
            |operation: &&Value| operation["value"].as_object().is_some_and(|map| map.is_empty());
        let changes = operations.iter().filter(|it| it["op"] != "test" && !makes_a_map(it)).map(
            |operation| {
                let path = operation["path"].as_str().unwrap_or_default();
                let sign = if operation["op"] == "remove" { '-' } else { '+' };
                let tested = operations.iter().find(|it| it["op"] == "test" && it["path"] == path);
                let field = match path.split('/').collect::<Vec<_>>()[..] {
                    [_, "metadata", "finalizers", _] => {
                        format!(
                            "finalizer {}",
                            tested.and_then(|test| test["value"].as_str()).unwrap_or("UNTESTED")
                        )
                    }
                    [_, "metadata", map @ ("annotations" | "labels"), key] => {
                        format!("{} {}", map.trim_end_matches('s'), key.replace("~1", "/"))
                    }
                    _ => path[1..].replace('/', "."),
                };
                format!("{sign}{field}")
            },
        );
        let changes = if self.verb == "patch" {
            changes.collect::<Vec<_>>().join(" ")
        } else {
            self.verb.clone()
        };
        format!("{}/{} {changes}", self.object_ref.resource, self.object_ref.name)
    }
}
