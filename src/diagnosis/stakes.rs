//! The data that is at stake in a graph of waits, and the remedies that would destroy it.

use std::collections::{BTreeMap, HashSet};

use super::taken::{Search, Taken, owners};
use super::{Action, Cause, Graph, Loss, LossesByObject, Node, RuleSet, Step, Thing, Withheld};
use crate::model::{Gap, Kind, Obj, ObjectId, kinds};
use crate::read::{ReadLog, Reader, Snapshot};

impl Graph {
    /// An inferred wait may be for something that only uses the object, and stays.
    pub fn going(&self) -> impl Iterator<Item = &Obj> {
        let goes =
            |node: &&Node| !node.has_gone && (node.object.is_deleting() || !node.is_inferred);
        self.nodes.iter().filter(goes).map(|node| &node.object)
    }

    /// Returns the data that is destroyed once all of it has gone, with the objects that were `named`.
    pub(super) fn data_lost(&self, read: &Reader, named: &[Obj], rules: &dyn RuleSet) -> Vec<Loss> {
        let mut causes = self.nodes.iter().flat_map(|node| &node.causes);
        let going = self.going().chain(named).cloned();
        let taken = Taken::trying_every_kind(causes.any(leads_to_a_write));
        let taken = taken.and_by(read, going, Search::Data, rules);
        let mut losses = data_of(read, &taken.naming(named), rules);
        for loss in &mut losses {
            loss.root =
                loss.taken_by.iter().find_map(|id| self.root_of(&self.nodes[self.index_of(id)?]));
        }
        losses
    }

    fn root_of(&self, node: &Node) -> Option<ObjectId> {
        Some(self.nodes[node.root?].object.id.clone())
    }

    /// Returns all the data at stake, and marks each remedy that would destroy some.
    /// A remedy that might do so is withheld if the search has failed, and the gaps then say why.
    pub(super) async fn weigh(
        &mut self,
        snapshot: &Snapshot<'_>,
        rules: &dyn RuleSet,
    ) -> (Vec<Loss>, Vec<Gap>) {
        let mut faults = BTreeMap::new();
        for node in self.nodes.iter().filter(|node| !node.has_gone && !node.is_inferred) {
            let parts = node.causes.iter().flat_map(|cause| &cause.parts);
            let stopped = node.causes.iter().filter(|it| it.has_idle_controller());
            let stopped = stopped.filter_map(|cause| {
                let name = cause.hold.as_ref()?.key().to_owned();
                Some(Thing::Finalizer(name, node.object.id.kind.clone()))
            });
            for thing in parts.map(|part| part.thing.clone()).chain(stopped) {
                faults.entry(thing).or_insert_with(|| self.root_of(node));
            }
        }
        let search = || {
            let [own, behind_webhooks, behind_controllers] = [(); 3].map(|()| snapshot.reader());
            let mut losses = self.data_lost(&own, &[], rules);
            for (thing, root) in &faults {
                let is_a_webhook = matches!(thing, Thing::Webhook(..));
                let read = if is_a_webhook { &behind_webhooks } else { &behind_controllers };
                let found = held_up_by(read, thing, rules).into_iter();
                losses.extend(found.map(|loss| Loss { root: root.clone(), ..loss }));
            }
            (losses, own.finish(), behind_webhooks.finish())
        };
        let (mut losses, own, behind_webhooks) = snapshot.run_to_fixpoint(search).await;
        let barred = losses.iter().filter(|it| it.is_switch_barred).map(|it| it.object.clone());
        let barred = HashSet::<_>::from_iter(barred);
        losses.iter_mut().for_each(|it| it.is_switch_barred = barred.contains(&it.object));
        let own_objects = losses.iter().filter(|it| !it.is_elsewhere).map(|it| it.object.clone());
        let (own_objects, mut seen) = (HashSet::<_>::from_iter(own_objects), HashSet::new());
        losses.retain(|it| {
            !it.is_elsewhere
                || !own_objects.contains(&it.object)
                    && seen.insert((it.object.clone(), it.kept_by.clone()))
        });

        let emptied = self.going().filter(|it| it.is(&kinds::NAMESPACE) && it.is_deleting());
        let emptied = HashSet::<_>::from_iter(emptied.map(|it| it.name().to_owned()));
        let may_keep_data = |object: &Obj| {
            [&kinds::PVC, &kinds::SNAPSHOT, &kinds::POD].contains(&&object.id.kind)
                || owners::may_own(object, Search::Data) && !emptied.contains(object.namespace())
        };
        // A role for one project cannot name the types of every other, and need not where a rule knows the object.
        let is_a_custom_type = |gap: &Gap| {
            let group = gap.permission.as_ref().map(|it| Kind::new(&it.group, ""));
            group.is_some_and(|it| !it.is_built_in() && it.group != kinds::SNAPSHOT.group)
        };
        let lacks_only_other_projects = own.gaps.iter().all(is_a_custom_type);
        let failed_search = |object: &Obj, is_known: bool| {
            let matters = may_keep_data(object) && !(is_known && lacks_only_other_projects);
            (matters && has_failed(&own)).then_some(&own)
        };
        let by_object = LossesByObject::new(&losses);
        let destroys = |step: &Step| by_object.let_go_by(step).next().is_some();
        // Nobody can agree to the loss of data whose policy could not be read.
        let unread_policy = |step: &Step| {
            let is_unread = |loss: &&Loss| loss.setting().is_some_and(|it| it.object.is_none());
            let loss = by_object.let_go_by(step).find(is_unread)?;
            Some(if loss.is_elsewhere { &behind_webhooks } else { &own }).filter(|it| it.has_failed)
        };
        let mut gaps = Vec::new();
        for node in &mut self.nodes {
            let is_held = node.causes.iter().any(|cause| cause.hold.is_some());
            let is_known = node.unknown_cleanups.is_empty();
            let mut failed = failed_search(&node.object, is_known).filter(|_| is_held);
            let causes = node.causes.iter_mut().chain(&mut node.hidden);
            for offer in causes.flat_map(Cause::offers_and_switches) {
                offer.destroys_data = offer.steps.iter().any(destroys);
                failed = offer
                    .steps
                    .iter()
                    .find_map(|step| match step.action {
                        Action::RemoveWebhook(_) => {
                            has_failed(&behind_webhooks).then_some(&behind_webhooks)
                        }
                        _ => failed_search(&step.object, is_known),
                    })
                    .or_else(|| offer.steps.iter().find_map(unread_policy))
                    .or(failed);
            }
            if let Some(ReadLog { gaps: unread, transient, was_turned_away, .. }) = failed {
                let offers = node.causes.iter_mut().flat_map(|cause| &mut cause.offers);
                offers.for_each(|offer| offer.proof = Err(Withheld::Unread));
                (node.has_failed_read, node.may_lack_steps) = (true, true);
                node.may_be_read_later |= transient;
                node.was_turned_away |= was_turned_away;
                gaps.extend(unread.iter().cloned());
            }
        }
        // The switch on a stuck owner also lets it go, and with it the dependents that could not be seen.
        for loss in &mut losses {
            let switched = loss.setting().and_then(|it| self.index_of(&it.id));
            if let Some(node) = switched.map(|index| &self.nodes[index])
                && node.has_failed_read
                && node.causes.iter().any(|cause| !cause.offers.is_empty())
                && owners::may_own(&node.object, Search::Data)
            {
                loss.protection = None;
            }
        }
        (losses, gaps)
    }
}

/// Tells whether the answer for this cause has a step or a command that changes something.
fn leads_to_a_write(cause: &Cause) -> bool {
    !cause.offers.is_empty()
        || cause.switches.is_some()
        || cause.last_resort.is_some()
        || cause.advice.iter().any(|advice| advice.kubectl.is_some() && !advice.only_reads())
}

/// A volume that cannot be read is taken to be at risk, so only the other failures count.
fn has_failed(log: &ReadLog) -> bool {
    log.has_failed && log.incomplete
}

fn data_of(read: &Reader, taken: &Taken, rules: &dyn RuleSet) -> Vec<Loss> {
    Loss::of_all(read, taken, rules).into_iter().filter(|loss| loss.is_data).collect()
}

/// Returns the data that other deletions destroy once this dead webhook or controller no longer holds them up.
fn held_up_by(read: &Reader, thing: &Thing, rules: &dyn RuleSet) -> Vec<Loss> {
    let held = rules.held_up_by(read, thing);
    let ids = HashSet::<_>::from_iter(held.iter().map(|it| it.id.clone()));
    // A webhook holds up an object that is already deleting by refusing its updates.
    let is_frozen = |it: &&Obj| it.is_deleting() && matches!(thing, Thing::Webhook(..));
    let frozen = HashSet::<_>::from_iter(held.iter().filter(is_frozen).map(|it| it.id.clone()));
    let mut losses = data_of(read, &Taken::by(read, held, Search::Data, rules), rules);
    losses.retain(|loss| match thing {
        Thing::Finalizer(name, _) => loss.done_by.iter().any(|(_, hold)| hold.key() == name),
        _ => loss.kept_by.iter().any(|id| ids.contains(id)),
    });
    for loss in &mut losses {
        loss.is_elsewhere = true;
        loss.is_switch_barred = loss.setting().is_some_and(|it| frozen.contains(&it.id));
        loss.kept_by = match thing {
            Thing::Webhook(_, configuration) => vec![configuration.clone()],
            _ => Vec::new(),
        };
    }
    losses
}
