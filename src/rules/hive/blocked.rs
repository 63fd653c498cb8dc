//! The cloud resources that the uninstaller cannot delete.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::uninstall::CONTAINER;
use crate::model::{LogQuery, Obj};
use crate::read::{Optional, Read, Reader};
use crate::rules::support::failure::Wait;
use crate::text::duration::{between, brief};
use crate::text::log_line::pairs;

/// The uninstaller warns about a resource once it has failed for this long.
const PERSISTENT: Duration = Duration::from_secs(300);
const LOG_LINES: u32 = 2000;

#[derive(Default)]
pub struct Blocked {
    pub resources: Vec<String>,
    pub evidence: Vec<String>,
    /// These are not the routine first failures.
    pub persists: bool,
    /// The first of those failures, or the last deletion that succeeded if that came later.
    pub since: Option<Timestamp>,
}

/// The part of the log that could not be read may show the resources deleted.
impl Optional for Blocked {
    fn after_failed_read(self) -> Self {
        Self { persists: false, ..self }
    }
}

/// The proposal wrote strings, and its review agreed on objects.
#[derive(Deserialize)]
#[serde(untagged)]
enum Reported {
    Bare(String),
    Named { name: String },
}

impl Blocked {
    pub fn of(read: &Reader, deprovision: &Obj, pods: &[Obj]) -> Read<Self> {
        let reported: Vec<Reported> = read.view(deprovision, "/status/blockedResources")?;
        if !reported.is_empty() {
            let resources: Vec<_> = reported
                .into_iter()
                .map(|(Reported::Bare(name) | Reported::Named { name })| name)
                .collect();
            let age = deprovision
                .meta
                .creation_timestamp
                .map_or(Duration::ZERO, |made| between(made, read.now()));
            let backoff = format!(
                "This Hive waits 5m after a try, doubling up to 24h, so the next may be up to {} away",
                brief(backoff(age))
            );
            let evidence = [backoff]
                .into_iter()
                .chain(resources.iter().map(|name| format!("Blocked: {name}")))
                .collect();
            return Ok(Self { resources, evidence, persists: true, since: None });
        }
        let Some(pod) = pods.first().filter(|pod| pod.field("/spec/nodeName").is_some()) else {
            return Ok(Self::default());
        };
        let restarts =
            pod.field("/status/containerStatuses/0/restartCount").is_some_and(|count| count != 0);
        Ok(read.optional(|read| {
            let tail = |previous| {
                let (pod, container) = (pod.id.clone(), CONTAINER.to_owned());
                read.log(&LogQuery { pod, container, previous, lines: LOG_LINES })
            };
            let logs = [restarts.then(|| tail(true)), Some(tail(false))];
            Self::in_log(
                logs.iter().flatten().flatten().flat_map(|log| log.last(usize::MAX, matters)),
            )
        }))
    }

    fn in_log<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        struct Failure {
            first: Option<Timestamp>,
            persists: bool,
            error: String,
        }
        let mut failures = BTreeMap::<String, Failure>::new();
        let (mut fatal, mut last_removal) = (None, None);
        for fields in lines.map(pairs) {
            let field = |key| fields.get(key).map_or("", String::as_str);
            let (level, message, time) = (field("level"), field("msg"), field("time").parse().ok());
            let resource = resource_in(&fields);
            match (level, resource) {
                ("fatal", _) => {
                    fatal = Some(format!("The uninstaller stopped: {message}: {}", field("error")))
                }
                ("info", _) if is_removal(message) => {
                    let by_id = |name: &str| {
                        !field("id").is_empty()
                            && name.rsplit(['/', ':']).next() == Some(field("id"))
                    };
                    failures.retain(|name, _| {
                        !by_id(name)
                            && Some(name.as_str()) != resource
                            && message.strip_prefix("Deleted ") != Some(name)
                    });
                    (fatal, last_removal) = (None, time);
                }
                ("debug" | "warning" | "error", Some(resource)) => {
                    let failure = failures.entry(resource.to_owned()).or_insert(Failure {
                        first: time.and_then(|time: Timestamp| {
                            if level == "warning" {
                                time.checked_sub(PERSISTENT).ok()
                            } else {
                                Some(time)
                            }
                        }),
                        persists: false,
                        error: String::new(),
                    });
                    failure.persists |= level != "debug"
                        || failure
                            .first
                            .zip(time)
                            .is_some_and(|(first, last)| between(first, last) >= PERSISTENT);
                    // The uninstaller is what deletes a resource's users, so "in use" counts here.
                    failure.persists &=
                        Wait::in_words(message).is_none_or(|wait| wait == Wait::InUse);
                    message.clone_into(&mut failure.error);
                }
                _ => {}
            }
        }
        let lines = failures.iter().map(|(name, it)| {
            format!(
                "{}: {name}: {}",
                if it.persists { "Blocked" } else { "Not deleted yet" },
                it.error
            )
        });
        let began = failures.values().filter(|it| it.persists).filter_map(|it| it.first).min();
        Self {
            since: began.and(began.max(last_removal)),
            persists: failures.values().any(|failure| failure.persists),
            evidence: fatal.into_iter().chain(lines).collect(),
            resources: failures.into_keys().collect(),
        }
    }
}

/// AWS names a resource in a field, and GCP in the message.
fn resource_in(fields: &BTreeMap<String, String>) -> Option<&str> {
    let in_message =
        || Some(fields.get("msg")?.strip_prefix("failed to delete ")?.split_once(": ")?.0);
    fields.get("arn").map(String::as_str).filter(|arn| !arn.is_empty()).or_else(in_message)
}

fn is_removal(message: &str) -> bool {
    ["Deleted", "Released", "Terminated"].iter().any(|word| message.starts_with(word))
}

fn matters(line: &str) -> bool {
    let fields = pairs(line);
    resource_in(&fields).is_some()
        || fields.get("level").is_some_and(|level| level == "fatal")
        || fields.get("msg").is_some_and(|message| is_removal(message))
}

/// The wait that has been reached after this long, with tries of five minutes between the waits.
fn backoff(age: Duration) -> Duration {
    const TRY: Duration = Duration::from_secs(300);
    const LONGEST: Duration = Duration::from_secs(24 * 3600);
    let (mut wait, mut end) = (TRY, TRY * 2);
    while end < age && wait < LONGEST {
        wait = (wait * 2).min(LONGEST);
        end += TRY + wait;
    }
    wait
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resources_that_were_deleted_since_are_left_out() {
        let log = r#"time="2026-01-01T10:00:00Z" level=warning msg="in use arn=\"x\"" arn="arn:aws:ec2:r:1:subnet/subnet-1"
time="2026-01-01T10:00:00Z" level=debug msg="in use" arn="arn:aws:ec2:r:1:vpc/vpc-1"
time="2026-01-01T10:00:01Z" level=info msg=Terminating arn="arn:aws:ec2:r:1:instance/i-1"
time="2026-01-01T10:00:02Z" level=warning msg="failed to delete disk otter-0: in use"
time="2026-01-01T10:00:03Z" level=info msg="Deleted disk otter-0"
time="2026-01-01T10:01:00Z" level=info msg=Deleted id=subnet-1 resourceType=subnet
cut short="\"#;
        let blocked = Blocked::in_log(log.lines());
        assert_eq!(
            (blocked.resources, blocked.persists),
            (vec!["arn:aws:ec2:r:1:vpc/vpc-1".to_owned()], false)
        );
        let later = r#"time="2026-01-01T10:05:00Z" level=debug msg="in use" arn="arn:aws:ec2:r:1:vpc/vpc-1""#;
        assert!(Blocked::in_log(log.lines().chain([later])).persists);
    }

    #[test]
    fn the_backoff_doubles_up_to_a_day() {
        let minutes =
            [0, 11, 26, 100_000].map(|age| backoff(Duration::from_secs(age * 60)).as_secs() / 60);
        assert_eq!(minutes, [5, 10, 20, 1440]);
    }
}
