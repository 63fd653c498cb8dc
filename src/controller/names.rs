//! Signals in names: the field manager, the finalizer's domain and the API group.

use super::{Place, Spec};
use crate::model::{Object, WorkloadName, family_of};
use crate::text::has_word;

/// These programs apply other people's manifests, with whatever finalizers those have.
const DEPLOYERS: [&str; 8] =
    ["argocd", "kustomize-controller", "helm", "terraform", "hashicorp", "pulumi", "kapp", "fleet"];

/// Many programs go by these words, so they identify none.
const COMMON: &str = "agent api app apps cleanup cloud cluster com controller controllers controller-manager \
    curl dev example fabric8-kubernetes-client finalizer finalizers go-http-client helm io k8s kopf kube \
    kubernetes main manager net node-fetch okhttp openapi-generator openshift operator org provider \
    python-requests server system unknown x-k8s";

pub fn is_common(word: &str) -> bool {
    COMMON.split(' ').any(|common| common == word)
}

/// Tells whether a workload's name has only common words, as `controller-manager` does.
pub fn says_nothing(name: &str) -> bool {
    name.split('-').all(is_common)
}

#[derive(Debug)]
pub struct Names {
    pub finalizer: Option<String>,
    manager: Option<String>,
    /// These are the finalizer's domain, and the API group if it is a custom one.
    domains: Vec<String>,
    /// The hold belongs to another project than the one that defines the kind.
    pub is_third_party: bool,
    /// This is the kind's API group, where the controller's project defines that.
    pub own_group: Option<String>,
    kind: String,
}

impl Names {
    /// Without a finalizer, the hold is a hook.
    pub fn new(spec: &Spec, object: &Object, finalizer: Option<&str>) -> Self {
        // Whoever applied the object may have added the finalizer, and will not be the one to remove it.
        let status_writer = object.status_writer().filter(|_| !object.id.kind.is_built_in());
        let manager = finalizer.and_then(|name| object.manager_of(name)).and_then(|adder| {
            let is_a_deployer = DEPLOYERS.iter().any(|name| adder.to_lowercase().starts_with(name));
            // Open Cluster Management's agent has finalizers of its own, but only on its own kinds.
            let is_copied = adder == "work-agent" && object.id.kind.is_built_in();
            let is_foreign = is_copied
                || object.was_applied_by(adder) && (is_a_deployer || status_writer.is_some());
            if is_foreign { status_writer } else { Some(adder) }
        });
        let is_telling =
            |name: &String| !is_common(name) && !name.starts_with("kubectl") && !name.contains(' ');
        let domain = finalizer.and_then(|name| name.split('/').next()).map(str::to_lowercase);
        let group = (!object.id.kind.is_built_in()).then(|| object.id.kind.group.to_string());
        let is_another_domain =
            |domain: &String| domain.contains('.') && family_of(domain) != object.id.kind.family();
        let is_third_party = group.is_some()
            && spec.place != Place::WithItsCrd
            && domain.as_ref().is_none_or(is_another_domain);
        let own_group = group.clone().filter(|_| !is_third_party);
        let mut domains = Vec::from_iter(domain.into_iter().chain(group));
        domains.dedup();
        Self {
            finalizer: finalizer.map(str::to_owned),
            manager: manager.map(str::to_lowercase).filter(is_telling),
            domains,
            is_third_party,
            own_group,
            kind: object.id.kind.to_string(),
        }
    }

    /// Returns the field manager that added the finalizer, if its name tells which program it is.
    pub fn manager(&self) -> Option<&str> {
        self.manager.as_deref()
    }

    pub fn domain(&self) -> &str {
        self.domains.first().map_or("", String::as_str)
    }

    /// The kind's own project is no sign of a third party's controller, so its words are left out.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let domains = self.domains.iter().take(if self.is_third_party { 1 } else { 2 });
        let parts = domains.flat_map(|domain| domain.split('.'));
        parts.filter(|part| part.len() > 2 && !is_common(part))
    }

    /// Returns the words of the domains that any of these names has.
    pub fn words_in(&self, names: &[&str]) -> indexmap::IndexSet<&str> {
        self.words().filter(|word| names.iter().any(|name| has_word(name, word))).collect()
    }

    /// Returns the field manager, if any of these names has it.
    pub fn manager_in(&self, names: &[&str]) -> Option<&str> {
        self.manager().filter(|manager| names.iter().any(|name| has_word(name, manager)))
    }

    /// Tells whether a workload is named after the field manager, or after the first word of the domain.
    pub fn fit(&self, workload: &WorkloadName) -> bool {
        let name = if says_nothing(&workload.name) { &workload.namespace } else { &workload.name };
        self.manager().into_iter().chain(self.words().next()).any(|word| has_word(name, word))
    }

    /// Where no trace of a workload is left, one shared word is too little, so its name may have no other.
    pub fn fit_whole(&self, workload: &WorkloadName) -> bool {
        self.fit(workload) && self.know_every_word_of(&workload.name)
    }

    /// Tells whether a name has a word of the domains, and no word that would make it another program's.
    pub fn spell(&self, name: &str) -> bool {
        !self.words_in(&[name]).is_empty() && self.know_every_word_of(name)
    }

    fn know_every_word_of(&self, name: &str) -> bool {
        let parts =
            self.domains.iter().chain(&self.manager).chain(&self.finalizer).chain([&self.kind]);
        let known = Vec::from_iter(parts.map(|part| part.to_lowercase())).join(".");
        let is_known = |word: &str| is_common(word) || known.contains(word);
        name.split(['-', '.']).all(is_known)
    }

    /// Tells whether the field manager wrote the Lease, or the Lease is named after the very domain.
    pub fn own(&self, lease: &Object) -> bool {
        let is_ours = |name: &str| self.domains.iter().any(|domain| domain == name);
        self.manager.as_ref().is_some_and(|manager| lease.writers().contains(manager))
            || is_ours(lease.name())
            || domain_of(lease).is_some_and(is_ours)
    }

    /// Tells whether the Lease is named after a wider domain, or after one word of it.
    pub fn resemble(&self, lease: &Object) -> bool {
        let is_above = |wider: &str| {
            !wider.ends_with("k8s.io")
                && self.domains.iter().any(|domain| domain.ends_with(&format!(".{wider}")))
        };
        domain_of(lease).is_some_and(is_above) || !self.words_in(&[lease.name()]).is_empty()
    }

    pub fn sought(&self) -> String {
        let manager = self.manager.iter().map(|manager| format!("field manager {manager}"));
        Vec::from_iter(manager.chain(self.domains.clone())).join(" or ")
    }
}

/// kubebuilder names a Lease `HASH.DOMAIN`, where the API group is `GROUP.DOMAIN`.
fn domain_of(lease: &Object) -> Option<&str> {
    lease.name().split_once('.').map(|(_, domain)| domain).filter(|domain| domain.contains('.'))
}
