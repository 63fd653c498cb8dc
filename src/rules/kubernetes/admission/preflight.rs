//! Before a deletion, asks the server about each request that it would make, as a dry run.

use std::collections::BTreeMap;

use super::matching::{Expression, Request};
use super::policy::{self, Policy};
use super::refusal::{self, Reach};
use super::webhook::{self, BACKEND, MUTATING, VALIDATING, Webhook};
use crate::diagnosis::Cause;
use crate::diagnosis::taken::{Link, Taken};
use crate::model::{Gap, Obj, ObjectId, Probe, Reply, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::liveness::backend;

/// A policy may single out any object, so each is tried, up to this many of one type in one namespace.
const MAX_TRIED: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Delete,
    UpdateSubresource(&'static str),
    RemoveFinalizers,
}

/// One request that the deletion would make.
struct Trial<'a> {
    action: Action,
    object: &'a Obj,
    /// Otherwise a controller makes it.
    is_the_users: bool,
}

/// The warnings for what admission would refuse. Whatever the server was not asked is recorded as a gap.
/// `held` are the objects whose finalizers would have to come off.
pub fn refusals(read: &Reader, taken: &Taken, held: &[Obj]) -> Vec<(Obj, Cause)> {
    let configured = Configured::read(read);
    let mut alike = BTreeMap::<_, Vec<Trial>>::new();
    for trial in trials(taken, held) {
        let id = &trial.object.id;
        alike.entry((trial.action, &id.kind, &id.namespace)).or_default().push(trial);
    }
    let mut warnings = Vec::new();
    for trials in alike.values() {
        for (trial, reply) in trials.iter().zip(ask_each(read, trials)) {
            let causes = match reply {
                Some(Reply::Refused(message)) => vec![trial.warning(read, &message)],
                Some(Reply::Accepted(_)) => {
                    configured.record_doubts(read, trial);
                    continue;
                }
                None if read.settled().is_err() => continue,
                None => configured.outages(read, trial),
            };
            warnings.extend(causes.into_iter().map(|cause| (trial.object.clone(), cause)));
        }
    }
    warnings
}

fn trials<'a>(taken: &'a Taken, held: &'a [Obj]) -> Vec<Trial<'a>> {
    let by_controller = |action, object| Trial { action, object, is_the_users: false };
    let mut trials: Vec<_> =
        held.iter().map(|object| by_controller(Action::RemoveFinalizers, object)).collect();
    for object in taken.objects() {
        // The API server deletes a CRD's instances itself, and asks no admission for that.
        let goes_with_its_crd = (taken.above(&object.id).next())
            .is_some_and(|(above, link)| link == Link::Contents && above.is(&kinds::CRD));
        if object.is_deleting() || goes_with_its_crd || kinds::cannot_be_deleted(&object.id) {
            continue;
        }
        trials.push(Trial {
            action: Action::Delete,
            object,
            is_the_users: taken.was_named(&object.id),
        });
        if object.is(&kinds::NAMESPACE) {
            let updates = ["status", "finalize"].map(Action::UpdateSubresource);
            trials.extend(updates.map(|update| by_controller(update, object)));
        }
    }
    trials
}

/// Gives one reply for each trial, or `None` where the server was not asked or did not answer.
fn ask_each(read: &Reader, alike: &[Trial]) -> Vec<Option<Reply>> {
    let first = match read.is_dump() {
        true => Err(read.record_gap(Gap::not_in_dump("whether admission blocks the deletion"))),
        false => alike[0].ask(read),
    };
    // The others would fail in the same way, and each could wait for a webhook's timeout.
    let goes_on = match &first {
        Ok(Reply::Accepted(_)) => true,
        Ok(Reply::Refused(message)) => !refusal::is_an_outage(message),
        Err(_) => false,
    };
    let mut replies = vec![first.ok()];
    if goes_on {
        replies.extend(alike.iter().take(MAX_TRIED).skip(1).map(|trial| trial.ask(read).ok()));
        if alike.len() > MAX_TRIED {
            let why = format!("only {MAX_TRIED} of the {} were tried", alike.len());
            read.record_gap(Gap::unchecked(alike[0].probe(), &why));
        }
    }
    replies.resize(alike.len(), None);
    replies
}

impl Trial<'_> {
    fn probe(&self) -> Probe {
        let (object, version) = (self.object.id.clone(), self.object.version.clone());
        match self.action {
            Action::Delete => Probe::Delete { object, version },
            Action::UpdateSubresource(subresource) => {
                Probe::Subresource { object, version, subresource }
            }
            Action::RemoveFinalizers => {
                Probe::Update { object, version, remove: Some("/metadata/finalizers".to_owned()) }
            }
        }
    }

    fn request(&self) -> Request<'_> {
        let (operation, subresource) = match self.action {
            Action::Delete => ("DELETE", ""),
            Action::UpdateSubresource(subresource) => ("UPDATE", subresource),
            Action::RemoveFinalizers => ("UPDATE", ""),
        };
        Request { operation, object: self.object, subresource }
    }

    fn ask(&self, read: &Reader) -> Read<Reply> {
        let probe = self.probe();
        let reply = read.probe_now(&probe);
        let Probe::Update { object, version, .. } = probe.clone() else { return reply };
        let unchecked = |why| Err(read.record_gap(Gap::unchecked(&probe, why)));
        match reply {
            Ok(Reply::Accepted(Some(_))) => reply,
            Ok(Reply::Accepted(None)) => unchecked("their API or a webhook takes no dry runs"),
            Ok(Reply::Refused(ref message)) if refusal::is_an_outage(message) => reply,
            // Admission may guard a finalizer only until its object is deleting, so an empty patch decides.
            _ => {
                read.settled()?;
                match read.probe_now(&Probe::Update { object, version, remove: None })? {
                    refused @ Reply::Refused(_) => Ok(refused),
                    Reply::Accepted(_) => reply.and_then(|_| {
                        unchecked(
                            "it will not let you remove a finalizer, and may let the controller",
                        )
                    }),
                }
            }
        }
    }

    fn warning(&self, read: &Reader, message: &str) -> Cause {
        let reach = match self.is_the_users {
            true => Reach::Everyone,
            false => refusal::reach(read, message, &[]),
        };
        refusal::ahead(read, self.object, self.action == Action::Delete, message, reach)
    }
}

/// The webhooks and policies of the cluster, for what a dry run cannot show.
struct Configured {
    webhooks: Vec<(ObjectId, Webhook)>,
    policies: Vec<(ObjectId, Policy)>,
}

impl Configured {
    fn read(read: &Reader) -> Self {
        Self {
            webhooks: webhook::all(read, &[&VALIDATING, &MUTATING], |_| true).unwrap_or_default(),
            policies: read.if_saved(policy::all).unwrap_or_default(),
        }
    }

    /// The user's dry run proves nothing where admission can tell it from the real request.
    fn record_doubts(&self, read: &Reader, trial: &Trial) {
        let tells_apart = |expression: &Expression| {
            expression.sees_dry_runs() || !trial.is_the_users && expression.sees_who_asks()
        };
        let policies = self.policies.iter().filter(|(_, policy)| {
            policy.expressions().any(tells_apart) && policy.may_deny(read, trial.request())
        });
        let webhooks = self.webhooks.iter().filter(|(_, webhook)| {
            webhook.match_conditions.iter().any(tells_apart)
                && webhook.matches(read, trial.request())
        });
        let names = (policies.map(|(id, _)| id.to_string()))
            .chain(webhooks.map(|(_, webhook)| format!("webhook {}", webhook.name)));
        for name in names {
            let why = "it accepted your dry run, but it can tell that from the real request";
            read.record_gap(Gap::unchecked(format!("whether {name} blocks the deletion"), why));
        }
    }

    /// Without an answer from the server, a dead webhook is told from its configuration and its backend.
    fn outages(&self, read: &Reader, trial: &Trial) -> Vec<Cause> {
        let requests = if trial.action == Action::Delete { "deletes" } else { "updates" };
        let blocks = |(_, webhook): &&(ObjectId, Webhook)| {
            let is_down = |service| backend::of(read, BACKEND, &service).is_down();
            webhook.fails_closed()
                && webhook.matches(read, trial.request())
                && webhook.service(read).is_some_and(is_down)
        };
        let warning = |found: &(ObjectId, Webhook)| {
            refusal::of_outage(read, &found.1.name, requests, std::slice::from_ref(found))
                .warn_before_delete()
        };
        self.webhooks.iter().filter(blocks).map(warning).collect()
    }
}
