//! Runs the checks that are for an object's kind, phase by phase.

use std::collections::BTreeSet;

use super::{
    Catalog, catalog, cluster_api, hive, hypershift, kubernetes, ocm, providers, unexplained,
};
use crate::controller::rights;
use crate::diagnosis::taken::{self, Cleanups, Inventory, Search, Taken};
use crate::diagnosis::{
    Cause, ControllerState, DeadEnd, Explaining, Hold, Loss, Node, ReportedController,
    RightToUpdate, Rule, RuleContext, RuleSet, Thing,
};
use crate::model::{Discovery, Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};
use crate::rules::support::{Check, Phase, controller, preflight};

static FAMILIES: &[&[&Check]] = &[
    hypershift::CHECKS,
    cluster_api::CHECKS,
    providers::CHECKS,
    hive::CHECKS,
    ocm::CHECKS,
    kubernetes::CHECKS,
    &[&preflight::CHECK, &unexplained::CHECK],
];

pub struct Registry {
    pub catalog: Catalog,
    /// By phase.
    checks: Vec<&'static Check>,
    explain: fn(&mut Explaining),
}

impl Registry {
    /// Rules cannot import the explanations, so whoever prints an answer passes them in.
    pub fn new(catalog: Catalog, explain: fn(&mut Explaining)) -> Self {
        let mut checks = FAMILIES.concat();
        checks.sort_by_key(|check| check.phase);
        Self { catalog, checks, explain }
    }

    /// Tells whether `losses` has all that the cleanup behind this finalizer destroys.
    pub fn knows_cleanup(&self, read: &Reader, object: &Object, finalizer: &str) -> bool {
        let entry = self.catalog.entry_for(read.types(), object, finalizer);
        entry.is_ok_and(|entry| entry.is_some_and(|entry| !entry.cleanup_unknown))
            || hive::keep::covers(object, finalizer)
    }

    /// Returns the deleting objects, anywhere in the cluster, whose cleanup deletes what they list.
    pub fn deleting_with_inventories(&self, read: &Reader) -> Vec<Obj> {
        let kinds = catalog::destroys::kinds_with_inventories(read.types(), &self.catalog);
        taken::of_kinds(read, &kinds, "").into_iter().filter(|it| it.is_deleting()).collect()
    }

    /// Tells whether the finalizer's controller is seen not to run, so that its cleanup cannot be under way.
    pub fn is_stopped(&self, read: &Reader, object: &Obj, finalizer: &str) -> bool {
        let found = catalog::check::controller_of(read, &self.catalog, object, finalizer);
        matches!(found.as_reported().state, ControllerState::Gone | ControllerState::ScaledToZero)
    }

    #[cfg(test)]
    pub fn unexplained(self) -> Self {
        Self { explain: |_| {}, ..self }
    }

    /// Returns the same checks in the opposite order within each phase.
    #[cfg(test)]
    pub fn reordered(mut self) -> Self {
        self.checks.reverse();
        self.checks.sort_by_key(|check| check.phase);
        self
    }
}

impl Cleanups for Registry {
    fn inventories(&self, read: &Reader, object: &Obj, search: Search) -> Vec<Inventory> {
        catalog::destroys::inventories(read, object, search, &self.catalog)
    }

    fn destructive_kinds(&self, types: &Discovery) -> Vec<Kind> {
        catalog::destroys::kinds(types, &self.catalog)
    }

    fn may_destroy(&self, object: &Object) -> bool {
        catalog::destroys::is_possible(object, &self.catalog)
    }
}

impl RuleSet for Registry {
    fn check(&self, cx: &mut RuleContext) {
        let run = |checks: &[&Check], cx: &mut RuleContext| {
            let kind = &cx.object.id.kind;
            for check in checks.iter().filter(|check| check.kinds.include(kind)) {
                let _ = (check.run)(cx);
            }
        };
        let (before, after) =
            self.checks.split_at(self.checks.partition_point(|check| check.phase < Phase::Catalog));
        run(before, cx);
        for hold in cx.unclaimed() {
            let is_an_operators = cx.object.operators_finalizers().any(|name| name == hold.key());
            if is_an_operators && !self.knows_cleanup(cx.read, cx.object, hold.key()) {
                cx.note_unknown_cleanup(hold);
            }
        }
        catalog::check::run(cx, &self.catalog);
        run(after, cx);
    }

    fn explain(&self, cx: &mut Explaining) {
        (self.explain)(cx);
    }

    fn hooks(&self, object: &Object) -> Vec<Hold> {
        cluster_api::hooks_on(object)
    }

    fn containers(&self, read: &Reader, object: &Object) -> Read<Vec<ObjectId>> {
        let mut containers = hypershift::containers(read, object)?;
        containers.extend(cluster_api::cluster_id(object));
        Ok(containers)
    }

    fn losses(&self, read: &Reader, object: &Obj, taken: &Taken) -> Vec<Loss> {
        let built_in =
            [kubernetes::data::loss(read, object, taken), hive::keep::loss(read, object)];
        built_in
            .into_iter()
            .flatten()
            .flatten()
            .chain(catalog::destroys::losses(read, object, taken, &self.catalog))
            .collect()
    }

    fn held_up_by(&self, read: &Reader, thing: &Thing) -> Vec<Obj> {
        match thing {
            Thing::Webhook(name, configuration) => {
                kubernetes::admission::held_up_by(read, configuration, name, self)
            }
            Thing::Finalizer(name, kind) => {
                catalog::destroys::waiting_for(read, name, kind, &self.catalog)
            }
            Thing::ApiService(_) | Thing::Conversion(_) => Vec::new(),
        }
    }

    fn without_controller(
        &self,
        read: &Reader,
        object: &Obj,
        hold: &Hold,
        controller: &ReportedController,
    ) -> Option<Cause> {
        kubernetes::stranded::without_controller(read, object, hold, controller)
    }

    fn without_access(
        &self,
        read: &Reader,
        object: &Obj,
        hold: &Hold,
        controller: &ReportedController,
        taken: &Taken,
    ) -> Option<Cause> {
        kubernetes::access::without_access(read, object, hold, controller, taken).ok()?
    }

    fn disabled_workloads(&self, read: &Reader, taken: &Taken) -> BTreeSet<ObjectId> {
        kubernetes::access::disabled_workloads(read, taken)
    }

    fn right_to_update(
        &self,
        read: &Reader,
        workload: &ObjectId,
        object: &Object,
    ) -> Read<RightToUpdate> {
        let rights = rights::to_update(read, workload, object)?;
        Ok(match rights.iter().map(|right| right.names_the_group).max() {
            None => RightToUpdate::None,
            Some(false) => RightToUpdate::EveryGroup,
            Some(true) => RightToUpdate::ThisGroup,
        })
    }

    fn refusals(&self, read: &Reader, taken: &Taken, held: &[Obj]) -> Vec<(Obj, Cause)> {
        kubernetes::admission::preflight::refusals(read, taken, held)
    }

    fn without_kubelet(&self, read: &Reader, taken: &Taken) -> Vec<(Obj, Cause)> {
        kubernetes::kubelet::absences(read, taken)
    }

    fn without_backend(&self, read: &Reader, taken: &Taken) -> Vec<(Obj, Cause)> {
        kubernetes::stranded::without_backend(read, taken)
    }

    fn dead_callers(&self, read: &Reader, only: Option<&Obj>) -> Vec<(Obj, Cause)> {
        kubernetes::left::dead_callers(read, only)
    }

    fn may_lack_controller(&self, read: &Reader, object: &Obj, finalizer: &str) -> bool {
        let found = catalog::check::controller_of(read, &self.catalog, object, finalizer);
        found.is_gone() || found.is_missing()
    }

    fn dead_end(&self, node: &Node, dead_end: &DeadEnd) -> Cause {
        let cause = unexplained::cause(&node.object, &node.holds, dead_end);
        // The words from which its wait was inferred.
        let said = node.hidden.iter().find_map(|it| it.error.clone());
        said.into_iter().fold(cause, Cause::reporting)
    }
}

/// Every rule, by ID.
pub fn documented() -> Vec<&'static Rule> {
    let checked = FAMILIES.iter().copied().flatten().flat_map(|check| check.rules);
    let mut rules: Vec<_> = checked
        .chain(controller::RULES)
        .chain(catalog::check::RULES)
        .chain(kubernetes::stranded::RULES)
        .copied()
        .collect();
    rules.sort_by_key(|rule| rule.id);
    rules
}
