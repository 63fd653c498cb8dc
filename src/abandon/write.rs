//! Sends one guarded write, and checks what came of it.

use kube::core::params::{DeleteParams, GetParams, Patch, PatchParams, PostParams, Preconditions};
use serde_json::Value;

use super::receipt::{Entry, Outcome, Reason};
use super::{manifest, patch};
use crate::client::Failure;
use crate::client::api::{Call, with_parameter};
use crate::diagnosis::{Action, Step};
use crate::model::Object;
use crate::source::Live;

pub struct Attempt {
    pub outcome: Outcome,
    pub reason: Option<Reason>,
    pub message: Option<String>,
}

impl Attempt {
    const DONE: Self = Self { outcome: Outcome::Done, reason: None, message: None };

    fn new(outcome: Outcome, reason: Reason, message: impl ToString) -> Self {
        Self { outcome, reason: Some(reason), message: Some(message.to_string()) }
    }

    pub fn record_in(self, entry: &mut Entry) {
        entry.end(self.outcome, self.reason, self.message);
    }

    pub fn interrupted() -> Self {
        Self::new(Outcome::Skipped, Reason::Interrupted, "the run was interrupted")
    }

    pub fn left_to_another_run() -> Self {
        Self::new(Outcome::Skipped, Reason::Transient, "another abandon is removing it")
    }

    fn changed() -> Self {
        Self::new(Outcome::Skipped, Reason::Changed, "it changed after it was read")
    }

    fn failed(failure: Failure) -> Self {
        let reason = if failure.is_transient() { Reason::Transient } else { Reason::Refused };
        Self::new(Outcome::Failed, reason, failure)
    }
}

/// The write as a server-side dry run, which persists nothing. `Err` says why none was sent.
pub async fn dry_run(live: &Live, step: &Step) -> Result<Attempt, String> {
    match live.is_aggregated(&step.object.id.kind, &step.object.version).await {
        Ok(false) => match send(live, step, true).await {
            Err(failure) if failure.refuses_dry_runs() => {
                Err("not tried: a webhook does not support dry runs".to_owned())
            }
            sent => Ok(sent.unwrap_or_else(Attempt::failed)),
        },
        Ok(true) => Err("not tried: an aggregated API may ignore dry runs".to_owned()),
        Err(gap) if gap.is_transient() => {
            Ok(Attempt::new(Outcome::Failed, Reason::Transient, gap.message))
        }
        Err(gap) => Err(format!("not tried, since its API may ignore dry runs: {}", gap.message)),
    }
}

pub async fn perform(live: &Live, step: &Step) -> Attempt {
    let failure = match send(live, step, false).await {
        Ok(attempt) => return attempt,
        Err(failure) if !failure.is_transient() || failure.code() == Some(429) => {
            return Attempt::failed(failure);
        }
        Err(failure) => failure,
    };
    // The write may have landed although its reply did not.
    let is_a_create = matches!(step.action, Action::Create(_));
    let same_object = |now: &Object| is_a_create || now.meta.uid == step.object.meta.uid;
    let unknown =
        |doubt| Attempt::new(Outcome::Unknown, Reason::Transient, format!("{failure}; {doubt}"));
    let unconfirmed = |effect| {
        Attempt::new(Outcome::Unknown, Reason::Unconfirmed, format!("{failure}; {effect}"))
    };
    match live.get(&step.object.id).await {
        Ok(Some(now)) if same_object(&now) && patch::took_effect(step, &now) => {
            unconfirmed("the change is there")
        }
        Ok(Some(now)) if same_object(&now) && is_over(&failure) => Attempt::failed(failure),
        Ok(Some(now)) if same_object(&now) => unknown("it has not taken effect so far"),
        Ok(_) if is_a_create => unknown("it has not taken effect so far"),
        Ok(_) => unconfirmed("the object is gone"),
        Err(_) => unknown("it may have taken effect"),
    }
}

/// The server has finished with the write. After a timeout, or a gateway's error, it may still be under way.
fn is_over(failure: &Failure) -> bool {
    failure.status().is_some_and(|status| {
        let words = format!("{} {}", status.reason, status.message).to_lowercase();
        let has_timed_out =
            ["timeout", "timed out", "deadline"].iter().any(|it| words.contains(it));
        matches!(status.code, 500 | 503) && !has_timed_out
    })
}

async fn send(live: &Live, step: &Step, dry_run: bool) -> Result<Attempt, Failure> {
    let object = &step.object;
    let resource = live
        .types
        .get(&object.id.kind)
        .ok_or_else(|| Failure::Unsendable("its type is not served".to_owned()))?;
    let requests = resource.requests(&object.version, object.namespace());
    if let Action::Create(manifest) = &step.action {
        return create(live, &requests, &manifest.0, dry_run).await;
    }
    let is_delete = matches!(step.action, Action::Delete { .. });
    let call = if is_delete {
        delete(&requests, object, dry_run)
    } else if let Some(kept) = patch::namespace_finalizers_kept(step) {
        let now = live.api.json(requests.get(object.name(), &GetParams::default())).await?;
        let Some(call) = finalize(&requests, object, now, kept, dry_run) else {
            return Ok(Attempt::changed());
        };
        call
    } else {
        let operations =
            patch::operations(step).map_err(|error| Failure::Unsendable(error.to_string()))?;
        let options = PatchParams { dry_run, ..PatchParams::apply(crate::PROGRAM) };
        requests.patch(object.name(), &options, &Patch::Json::<()>(operations))
    };
    let reply: Value = match live.api.json(call).await {
        Ok(reply) => reply,
        Err(failure) if failure.says_absent(&resource.plural, object.name()) => {
            return Ok(Attempt::new(Outcome::Skipped, Reason::AlreadyGone, "it was already gone"));
        }
        // A failed `test` is a 422 with no causes, unlike a schema's or a policy's refusal.
        Err(failure)
            if matches!(failure.code(), Some(409 | 422)) && !failure.is_from_admission() =>
        {
            return Ok(Attempt::changed());
        }
        Err(failure) => return Err(failure),
    };
    if is_delete {
        return Ok(Attempt::DONE);
    }
    let after = Object::new(object.id.kind.clone(), &object.version, reply, false);
    Ok(match patch::took_effect(step, &after.map_err(Failure::Garbled)?) {
        true => Attempt::DONE,
        false => Attempt::new(
            Outcome::Failed,
            Reason::Undone,
            "the server accepted it, but admission or the schema undid it",
        ),
    })
}

async fn create(
    live: &Live,
    requests: &kube::core::Request,
    manifest: &Value,
    dry_run: bool,
) -> Result<Attempt, Failure> {
    let options = PostParams { dry_run, field_manager: Some(crate::PROGRAM.to_owned()) };
    match live.api.send(requests.create(&options, manifest.to_string().into_bytes())).await {
        Ok(_) => Ok(Attempt::DONE),
        Err(failure) if failure.status().is_some_and(|it| it.reason == "AlreadyExists") => {
            Ok(Attempt::new(Outcome::Skipped, Reason::Changed, "something else has just made it"))
        }
        Err(Failure::Refused { mut status, retry_after }) => {
            // Admission may quote what it refuses.
            for value in manifest::secret_values(manifest) {
                status.message = status.message.replace(&value, "[redacted]");
            }
            Err(Failure::Refused { status, retry_after })
        }
        Err(failure) => Err(failure),
    }
}

fn delete(requests: &kube::core::Request, object: &Object, dry_run: bool) -> Call {
    // Without the version, deleting what someone else has just deleted would succeed too.
    let resource_version = object.meta.resource_version.clone();
    let preconditions =
        Some(Preconditions { uid: Some(object.meta.uid.clone()), resource_version });
    let call = requests
        .delete(object.name(), &DeleteParams { dry_run, preconditions, ..DeleteParams::default() });
    // The server goes by the body, but an audit log may keep only the URL.
    if dry_run { with_parameter(call, "dryRun=All") } else { call }
}

/// Only a PUT can write a Namespace's `spec.finalizers`. Its UID and resourceVersion guard it.
fn finalize(
    requests: &kube::core::Request,
    seen: &Object,
    mut now: Value,
    kept: Vec<String>,
    dry_run: bool,
) -> Option<Call> {
    let unchanged =
        ["/metadata/uid", "/spec/finalizers"].iter().all(|it| now.pointer(it) == seen.field(it));
    unchanged.then(|| {
        now["spec"]["finalizers"] = kept.into();
        let options = PostParams { dry_run, field_manager: Some(crate::PROGRAM.to_owned()) };
        requests.replace_subresource(
            "finalize",
            seen.name(),
            &options,
            now.to_string().into_bytes(),
        )
    })
}
