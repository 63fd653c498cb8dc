//! Before a deletion, asks the server about each request that it would make, as a dry run.

use std::collections::{BTreeMap, HashSet};

use super::doubts::Configured;
use super::expression::Differences;
use super::matching::Request;
use super::refusal::{self, Reach};
use crate::diagnosis::Cause;
use crate::diagnosis::taken::{Link, Taken};
use crate::model::{Gap, Obj, Probe, Reply, kinds};
use crate::read::{Read, Reader};
use crate::rules::kubernetes::kubelet;
use crate::text;

/// A policy may single out any object, so each is tried, up to this many of one type in one namespace.
const MAX_TRIED: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Delete,
    /// The namespace controller deletes all objects of a type in one request, which has no name.
    DeleteCollection,
    UpdateSubresource(&'static str),
    RemoveFinalizers,
}

/// One request that the deletion would make, as admission sees it for one object.
#[derive(Clone, Copy)]
struct Trial<'a> {
    action: Action,
    object: &'a Obj,
    /// Otherwise a controller or a kubelet makes it.
    is_the_users: bool,
}

/// The warnings for what admission would refuse. Whatever the dry runs do not prove is recorded as a gap.
/// `held` are the objects whose finalizers would have to come off.
pub fn refusals(read: &Reader, taken: &Taken, held: &[Obj]) -> Vec<(Obj, Cause)> {
    let configured = Configured::read(read, taken);
    let events = events(read, taken, &configured);
    let pods = kubelet::awaited_for(read, taken);
    // A kubelet reports that its Pod has stopped, and then deletes it by name.
    let of_kubelets = (pods.iter())
        .flat_map(|(pod, _)| {
            [Action::UpdateSubresource("status"), Action::Delete]
                .map(|action| by_controller(action, pod))
        })
        .filter(|trial| configured.covers(read, trial.request()));
    let of_events = events.iter().map(|event| by_controller(Action::DeleteCollection, event));

    let mut alike = BTreeMap::<_, Vec<Trial>>::new();
    for trial in trials(taken, held).into_iter().chain(of_events).chain(of_kubelets) {
        let id = &trial.object.id;
        let key = (trial.action, !trial.is_the_users, &id.kind, &id.namespace);
        alike.entry(key).or_default().push(trial);
    }
    let mut warnings = Vec::new();
    for trials in alike.values() {
        let replies = match trials[0].action {
            Action::DeleteCollection => ask_together(read, trials),
            _ => ask_each(read, trials),
        };
        for (trial, reply) in replies {
            let causes = trial.judge(read, taken, &configured, reply);
            warnings.extend(causes.into_iter().map(|cause| (trial.object.clone(), cause)));
        }
    }
    let mut seen = HashSet::new();
    // Several requests may be refused for one object, and two API groups serve the same Events.
    warnings.retain(|(object, cause)| {
        seen.insert((
            object.meta.uid.clone(),
            object.namespace().to_owned(),
            object.name().to_owned(),
            cause.id(),
        ))
    });
    warnings
}

fn by_controller(action: Action, object: &Obj) -> Trial<'_> {
    Trial { action, object, is_the_users: false }
}

fn trials<'a>(taken: &'a Taken, held: &'a [Obj]) -> Vec<Trial<'a>> {
    let mut trials: Vec<_> =
        held.iter().map(|object| by_controller(Action::RemoveFinalizers, object)).collect();
    for object in taken.objects() {
        let goes_with_its_namespace = taken.empties(object.namespace());
        if goes_with_its_namespace {
            trials.push(by_controller(Action::DeleteCollection, object));
        }
        // The API server deletes a CRD's instances itself, and asks no admission for that.
        let goes_with_its_crd = (taken.above(&object.id).next())
            .is_some_and(|(above, link)| link == Link::Contents && above.is(&kinds::CRD));
        if object.is_deleting() || goes_with_its_crd || kinds::cannot_be_deleted(&object.id) {
            continue;
        }
        let is_the_users = taken.was_named(&object.id);
        if is_the_users || !goes_with_its_namespace {
            trials.push(Trial { action: Action::Delete, object, is_the_users });
        }
        if object.is(&kinds::NAMESPACE) {
            let updates = ["status", "finalize"].map(Action::UpdateSubresource);
            trials.extend(updates.map(|update| by_controller(update, object)));
        }
    }
    trials
}

/// Events can outnumber all the rest, so they are listed only where admission has a rule for their deletes.
fn events(read: &Reader, taken: &Taken, configured: &Configured) -> Vec<Obj> {
    let types = read.types().iter().filter(|resource| {
        resource.kind.name == kinds::EVENT.name && configured.lists_deletes_of(read, &resource.kind)
    });
    let mut events = Vec::new();
    for resource in types.filter(|resource| resource.namespaced && resource.stored) {
        let namespaces = taken.objects().filter(|object| object.is(&kinds::NAMESPACE));
        for namespace in namespaces.filter(|namespace| taken.empties(namespace.name())) {
            let query = resource.kind.within(namespace.name()).metadata();
            events.extend(read.if_saved(|read| read.list(&query, |_| true)).unwrap_or_default());
        }
    }
    events
}

/// The reply is `None` where the server was not asked or did not answer.
type Replies<'a> = Vec<(Trial<'a>, Option<Reply>)>;

/// One request tries a whole collection. Its refusal names no object, so single deletes then find
/// the objects that are refused in the same way.
fn ask_together<'a>(read: &Reader, members: &[Trial<'a>]) -> Replies<'a> {
    let reply = members[0].ask(read).ok();
    let for_all = || members.iter().map(|member| (*member, reply.clone())).collect();
    let Some(Reply::Refused(message)) = &reply else { return for_all() };
    let refused_alone = |member: &Trial<'a>| {
        let alone = Trial { action: Action::Delete, ..*member };
        match read.probe(&alone.probe()).ok()? {
            Reply::Refused(own) if refusal::have_one_source(&own, message) => {
                Some((alone, Some(Reply::Refused(own))))
            }
            _ => None,
        }
    };
    // Each request to a dead webhook could wait for its timeout, so its configuration tells the rest.
    let most = if refusal::is_an_outage(message) { 1 } else { MAX_TRIED };
    let (asked, others) = members.split_at(most.min(members.len()));
    let refused: Vec<_> = asked.iter().filter_map(refused_alone).collect();
    if refused.is_empty() {
        return for_all();
    }
    refused.into_iter().chain(others.iter().map(|other| (*other, None))).collect()
}

fn ask_each<'a>(read: &Reader, alike: &[Trial<'a>]) -> Replies<'a> {
    let first = alike[0].ask(read);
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
    alike.iter().copied().zip(replies).collect()
}

impl Trial<'_> {
    fn probe(&self) -> Probe {
        let (object, version) = (self.object.id.clone(), self.object.version.clone());
        match self.action {
            Action::Delete => Probe::Delete { object, version },
            Action::DeleteCollection => {
                Probe::DeleteCollection { kind: object.kind, namespace: object.namespace }
            }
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
            Action::Delete | Action::DeleteCollection => ("DELETE", ""),
            Action::UpdateSubresource(subresource) => ("UPDATE", subresource),
            Action::RemoveFinalizers => ("UPDATE", ""),
        };
        let is_for_collection = self.action == Action::DeleteCollection;
        Request { operation, object: self.object, subresource, is_for_collection }
    }

    /// Only the user's own delete meets the object as it is now.
    fn differences(&self, taken: &Taken) -> Differences {
        Differences {
            sender: !self.is_the_users,
            object: !self.is_the_users,
            is_a_namespace: self.object.is(&kinds::NAMESPACE),
            namespace: taken.empties(self.object.namespace()),
            parameters: false,
        }
    }

    fn ask(&self, read: &Reader) -> Read<Reply> {
        read.rely_on_absence(Gap::not_in_dump("whether admission blocks the deletion"))?;
        let probe = self.probe();
        let reply = read.probe(&probe);
        let Probe::Update { object, version, .. } = probe.clone() else { return reply };
        let unchecked = |why| Err(read.record_gap(Gap::unchecked(&probe, why)));
        match reply {
            Ok(Reply::Accepted(Some(_))) => reply,
            Ok(Reply::Accepted(None)) => unchecked("their API or a webhook takes no dry runs"),
            Ok(Reply::Refused(ref message)) if refusal::is_an_outage(message) => reply,
            // Admission may guard a finalizer only until its object is deleting, so an empty patch decides.
            _ => {
                read.settled()?;
                match read.probe(&Probe::Update { object, version, remove: None })? {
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

    /// Returns the warnings that the reply gives, and records what it leaves open.
    fn judge(
        &self,
        read: &Reader,
        taken: &Taken,
        configured: &Configured,
        reply: Option<Reply>,
    ) -> Vec<Cause> {
        let (request, differs) = (self.request(), self.differences(taken));
        match reply {
            Some(Reply::Refused(message)) => {
                let reach = if self.is_the_users {
                    Reach::Everyone
                } else if configured.may_relent(read, &message, request, differs) {
                    Reach::OnlyTheUser
                } else {
                    refusal::reach(read, &message, &[])
                };
                vec![refusal::ahead(read, request, &message, reach)]
            }
            Some(Reply::Accepted(stored)) => {
                configured.record_doubts(read, request, differs);
                // A webhook may add its finalizer only to objects that are not deleting, so this is no warning.
                if let Some(name) = stored.as_ref().and_then(|after| after.meta.finalizers.first())
                {
                    let by = match configured.mutators(read, request).as_slice() {
                        [] => "admission".to_owned(),
                        mutators => text::in_words(mutators, "or"),
                    };
                    let why = format!("{by} puts finalizer {name} back when a dry run removes it");
                    read.record_gap(Gap::unchecked(self.probe(), &why));
                }
                Vec::new()
            }
            None if read.settled().is_err() => Vec::new(),
            None => configured.outages(read, request),
        }
    }
}
