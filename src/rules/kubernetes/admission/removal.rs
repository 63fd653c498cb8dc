//! Removes a webhook that has outlived its backend, and no other entry of its configuration.

use super::webhook::{BACKEND, Webhook};
use crate::controller::{Gone, backend};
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

    pub fn by(&self, read: &Reader, webhook: &Webhook) -> bool {
        webhook.fails_closed() && self.is_covered_by(read, webhook)
    }

    pub fn is_covered_by(&self, read: &Reader, webhook: &Webhook) -> bool {
        let operation = if self.is_delete { "DELETE" } else { "UPDATE" };
        self.objects.iter().any(|object| webhook.covers(read, operation, object))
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
    let mut dead = removable.filter_map(|(id, webhook)| {
        let backend = backend::of(read, BACKEND, &webhook.service(read)?);
        Some((read.get(id).ok()??, webhook, backend)).filter(|(.., backend)| backend.is_gone())
    });
    let Some((configuration, webhook, backend)) = dead.next() else { return cause };
    let note = "Its checks no longer apply. The receipt keeps what is needed to put it back.";
    let left = Leftover::new("webhook", format!("{} of {}", webhook.name, configuration.id), note);
    let step = Step::remove_webhook(&configuration, &webhook.name).leaving([left]);
    let summary = "Removes that one webhook, for the whole cluster.";
    cause.without_advice().advise(backend.fix()).offer(&REMOVE, backend.gone(), summary, vec![step])
}
