//! Removes a webhook that has outlived its backend, and no other entry of its configuration.

use super::webhook::Webhook;
use crate::controller::{Controller, Gone, backend, rights};
use crate::diagnosis::{Cause, Cost, Leftover, Remedy, Step};
use crate::model::{Obj, ObjectId};
use crate::read::Reader;

pub static REMOVE: Remedy<Gone> = Remedy::new(
    Cost::Webhook,
    "Remove that one webhook from its configuration, for the whole cluster, if its backend is gone.",
);

/// Requests that the chain needs, and that admission refuses.
#[derive(Clone, Copy)]
pub struct Blocked<'a> {
    pub is_delete: bool,
    pub objects: &'a [Obj],
}

impl Blocked<'_> {
    pub fn requests(&self) -> &'static str {
        if self.is_delete { "deletes" } else { "updates" }
    }

    pub fn operation(&self) -> &'static str {
        if self.is_delete { "DELETE" } else { "UPDATE" }
    }

    pub fn by(&self, read: &Reader, webhook: &Webhook) -> bool {
        webhook.fails_closed() && self.is_covered_by(read, webhook)
    }

    pub fn is_covered_by(&self, read: &Reader, webhook: &Webhook) -> bool {
        self.objects.iter().any(|object| webhook.covers(read, self.operation(), object))
    }
}

/// `found` are the entries that have the name which the API server gave.
pub fn offer(
    read: &Reader,
    cause: Cause,
    found: &[(ObjectId, Webhook)],
    blocked: Blocked,
) -> Cause {
    let removable = found
        .iter()
        .filter(|(id, it)| !it.is_down_on_purpose(id) && blocked.by(read, it))
        // A refused delete is the namespace controller's own word, but a refused update is only the user's.
        .filter(|(_, webhook)| blocked.is_delete || !webhook.depends_on_who_asks());
    let with_backends = removable.filter_map(|(id, webhook)| {
        let backend = match webhook.service(read) {
            Some(service) => backend_of(read, &service, blocked.objects)?,
            None => backend::at_a_url(&id.kind.id(&id.name, &webhook.name), &read.assumed_gone()),
        };
        Some((id, webhook, backend))
    });
    match with_backends.min_by_key(|(.., backend)| !backend.is_gone()) {
        Some((id, webhook, backend)) => offer_for(read, cause, id, webhook, &backend),
        None => cause,
    }
}

/// Returns the backend if it is gone, or if a person may vouch that it is. One whose workload is there
/// may enforce someone's policy, so that holds only for the operator of the objects that it blocks.
pub fn backend_of(read: &Reader, service: &ObjectId, blocked: &[Obj]) -> Option<Controller> {
    let seen = backend::of(read, service);
    let is_its_operator = |object: &Obj| {
        let rights = seen.workload.as_ref().map(|it| rights::to_update(read, it, object));
        rights.into_iter().flatten().flatten().any(|right| right.names_the_group)
    };
    let mut custom = blocked.iter().filter(|object| !object.id.kind.is_built_in());
    if seen.exists() && !(seen.is_down() && custom.any(is_its_operator)) {
        return None;
    }
    let backend = backend::assuming(read, service, &read.assumed_gone());
    (backend.is_gone() || backend.as_reported().vouchable_as.is_some()).then_some(backend)
}

pub fn offer_for(
    read: &Reader,
    cause: Cause,
    id: &ObjectId,
    webhook: &Webhook,
    backend: &Controller,
) -> Cause {
    let Ok(Some(configuration)) = read.get(id) else { return cause };
    let is_proved = backend.is_proved_gone() && !backend.is_assumed_gone();
    let cause = if is_proved { cause } else { cause.run_by(backend.as_reported()) };
    let cause = cause.without_advice().advise(backend.fix());
    if !backend.is_gone() {
        return cause.warn_before_delete();
    }
    let note = "Those checks no longer apply. The receipt keeps what is needed to restore them.";
    let left = Leftover::new("webhook", format!("{} of {id}", webhook.name), note);
    let step = Step::remove_webhook(&configuration, &webhook.name).leaving([left]);
    let summary = "Removes that one webhook, for the whole cluster.";
    cause.offer(&REMOVE, backend.gone(), summary, vec![step])
}
