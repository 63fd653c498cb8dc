//! Sends one guarded write, and checks what came of it.

use http::Method;
use serde_json::{Value, json};

use super::receipt::DROPPED;
use super::{Outcome, patch};
use crate::cluster::api::{Call, Failure};
use crate::cluster::{Live, Object};
use crate::diagnosis::{Action, Step};

pub struct Attempt {
    pub outcome: Outcome,
    pub message: Option<String>,
}

impl Attempt {
    const DONE: Self = Self { outcome: Outcome::Done, message: None };

    fn new(outcome: Outcome, message: impl ToString) -> Self {
        Self { outcome, message: Some(message.to_string()) }
    }
}

/// The write as a server-side dry run, which persists nothing.
pub async fn rehearse(live: &Live, step: &Step) -> Attempt {
    match live.is_aggregated(&step.object.id.kind, &step.object.version).await {
        Ok(false) => dry_run(live, step).await,
        Ok(true) => {
            Attempt::new(Outcome::Skipped, "not tried: an aggregated API may ignore dry runs")
        }
        Err(gap) => Attempt::new(
            Outcome::Skipped,
            format!("not tried, since its API may ignore dry runs: {}", gap.message),
        ),
    }
}

async fn dry_run(live: &Live, step: &Step) -> Attempt {
    send(live, step, true).await.unwrap_or_else(|failure| Attempt::new(Outcome::Failed, failure))
}

pub async fn perform(live: &Live, step: &Step) -> Attempt {
    // Where a dry run might be taken for the write, the receipt would then call that write skipped.
    if live.is_aggregated(&step.object.id.kind, &step.object.version).await != Ok(true) {
        let rehearsal = dry_run(live, step).await;
        if rehearsal.outcome != Outcome::Done {
            return rehearsal;
        }
    }
    let failure = match send(live, step, false).await {
        Ok(attempt) => return attempt,
        Err(refused) if refused.code().is_some_and(|code| code < 500) => {
            return Attempt::new(Outcome::Failed, refused);
        }
        Err(failure) => failure,
    };
    // The write may have landed although its reply did not.
    let same_object = |now: &Object| now.meta.uid == step.object.meta.uid;
    match live.get(&step.object.id).await {
        Ok(Some(now)) if same_object(&now) && patch::took_effect(step, &now) => Attempt::DONE,
        Ok(Some(now)) if same_object(&now) => {
            Attempt::new(Outcome::Unknown, format!("{failure}; it has not taken effect so far"))
        }
        Ok(_) => Attempt::new(Outcome::Done, format!("{failure}; the object is gone")),
        Err(_) => Attempt::new(Outcome::Unknown, format!("{failure}; it may have taken effect")),
    }
}

async fn send(live: &Live, step: &Step, dry_run: bool) -> Result<Attempt, Failure> {
    let object = &step.object;
    let Some(resource) = live.types.get(&object.id.kind) else {
        return Ok(Attempt::new(Outcome::Failed, "its type is not served"));
    };
    let path = resource.path(&object.version, object.namespace(), object.name());
    let is_delete = matches!(step.action, Action::Delete { .. });
    let call = if is_delete {
        // With a body, the server takes options from there alone.
        let dry_run: &[&str] = if dry_run { &["All"] } else { &[] };
        let options = json!({
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            "preconditions": {"uid": object.meta.uid},
            "dryRun": dry_run,
        });
        Call::write(Method::DELETE, path, &options)
    } else if let Some(kept) = patch::namespace_finalizers_kept(step) {
        match finalize_call(live, step, path, kept).await? {
            Some(call) => call,
            None => return Ok(Attempt::new(Outcome::Skipped, "it changed after it was read")),
        }
    } else {
        Call::write(Method::PATCH, path, &patch::operations(step))
            .with("fieldManager", crate::PROGRAM)
    };
    let call = if dry_run { call.with("dryRun", "All") } else { call };

    let reply: Value = match live.api.json(&call).await {
        Ok(reply) => reply,
        Err(failure) if failure.says_absent(&resource.plural, object.name()) => {
            return Ok(Attempt::new(Outcome::Skipped, "it was already gone"));
        }
        Err(failure) if is_failed_guard(&failure) => {
            return Ok(Attempt::new(Outcome::Skipped, "it changed after it was read"));
        }
        Err(failure) => return Err(failure),
    };
    if is_delete {
        return Ok(Attempt::DONE);
    }
    let after = Object::new(object.id.kind.clone(), &object.version, reply, false);
    Ok(if patch::took_effect(step, &after.map_err(Failure::Garbled)?) {
        Attempt::DONE
    } else {
        Attempt::new(Outcome::Failed, DROPPED)
    })
}

/// Only a PUT can write a Namespace's `spec.finalizers`. Its UID and resourceVersion guard it.
async fn finalize_call(
    live: &Live,
    step: &Step,
    path: String,
    kept: Vec<String>,
) -> Result<Option<Call>, Failure> {
    let mut namespace: Value = live.api.json(&Call::get(&path)).await?;
    let unchanged = ["/metadata/uid", "/spec/finalizers"]
        .iter()
        .all(|it| namespace.pointer(it) == step.object.field(it));
    Ok(unchanged.then(|| {
        namespace["spec"]["finalizers"] = kept.into();
        Call::write(Method::PUT, format!("{path}/finalize"), &namespace)
            .with("fieldManager", crate::PROGRAM)
    }))
}

/// A failed `test` is a 422 with no causes, unlike a schema's or a policy's refusal.
fn is_failed_guard(failure: &Failure) -> bool {
    failure
        .refusal()
        .is_some_and(|refusal| matches!(refusal.code, 409 | 422) && !refusal.is_from_admission())
}
