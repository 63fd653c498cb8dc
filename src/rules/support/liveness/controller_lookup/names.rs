//! Signals in names: the field manager, the finalizer's domain and the API group.

use crate::model::{Object, WorkloadName, family_of};

/// A signal of this weight would make a likely match by itself.
pub const STRONG: u32 = 3;

/// They apply other people's manifests, with whatever finalizers those have.
const DEPLOYERS: [&str; 8] =
    ["argocd", "kustomize-controller", "helm", "terraform", "hashicorp", "pulumi", "kapp", "fleet"];

/// Names that many programs go by, and so identify none.
const COMMON: &[&str] = &[
    "agent",
    "api",
    "app",
    "apps",
    "cleanup",
    "cloud",
    "cluster",
    "com",
    "controller",
    "controllers",
    "controller-manager",
    "curl",
    "dev",
    "example",
    "fabric8-kubernetes-client",
    "finalizer",
    "finalizers",
    "go-http-client",
    "helm",
    "io",
    "k8s",
    "kopf",
    "kube",
    "kubernetes",
    "main",
    "manager",
    "net",
    "node-fetch",
    "okhttp",
    "openapi-generator",
    "openshift",
    "operator",
    "org",
    "provider",
    "python-requests",
    "server",
    "system",
    "unknown",
    "x-k8s",
];

const NAME_LABELS: [&str; 4] =
    ["app", "app.kubernetes.io/name", "app.kubernetes.io/part-of", "app.kubernetes.io/instance"];

#[derive(Debug)]
pub struct Names {
    manager: Option<String>,
    /// The finalizer's domain, and the API group if it is a custom one.
    domains: Vec<String>,
    /// The finalizer's domain is not the project's that defines the kind.
    pub is_third_party: bool,
    /// The rest of the finalizer, and the kind.
    more: String,
}

impl Names {
    pub fn new(object: &Object, finalizer: &str) -> Self {
        // Whoever applied the object may have added the finalizer, and will not be the one to remove it.
        let status_writer = object.status_writer().filter(|_| !object.id.kind.is_built_in());
        let manager = object.manager_of(finalizer).and_then(|adder| {
            let is_a_deployer = DEPLOYERS.iter().any(|it| adder.to_lowercase().starts_with(it));
            // Open Cluster Management's agent has finalizers of its own, but only on its own kinds.
            let is_copied = adder == "work-agent" && object.id.kind.is_built_in();
            let is_foreign = is_copied
                || object.was_applied_by(adder) && (is_a_deployer || status_writer.is_some());
            if is_foreign { status_writer } else { Some(adder) }
        });
        let is_telling = |name: &String| {
            !COMMON.contains(&name.as_str()) && !name.starts_with("kubectl") && !name.contains(' ')
        };
        let domain = finalizer.split('/').next().unwrap_or_default().to_lowercase();
        let group = (!object.id.kind.is_built_in()).then(|| object.id.kind.group.to_string());
        let is_third_party = group.is_some()
            && domain.contains('.')
            && family_of(&domain) != object.id.kind.family();
        let mut domains: Vec<_> = [domain].into_iter().chain(group).collect();
        domains.dedup();
        let more = format!("{finalizer}.{}", object.id.kind).to_lowercase();
        Self {
            manager: manager.map(str::to_lowercase).filter(is_telling),
            domains,
            is_third_party,
            more,
        }
    }

    /// The field manager, if its name tells which program it is.
    pub fn manager(&self) -> Option<&str> {
        self.manager.as_deref()
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let parts = self.domains.iter().flat_map(|domain| domain.split('.'));
        parts.filter(|part| part.len() > 2 && !COMMON.contains(part))
    }

    /// Named after the field manager, or after the most telling word of the finalizer's domain.
    pub fn fit(&self, workload: &WorkloadName) -> bool {
        let says_nothing = workload.name.split('-').all(|word| COMMON.contains(&word));
        let name = if says_nothing { &workload.namespace } else { &workload.name };
        let word =
            self.words().next().filter(|it| !self.is_third_party || self.domains[0].contains(it));
        self.manager().into_iter().chain(word).any(|word| has_word(name, word))
    }

    /// The same, and with no word of its own. With no trace of a workload, one shared word is too little.
    pub fn fit_whole(&self, workload: &WorkloadName) -> bool {
        let known =
            [self.domains.join("."), self.manager.clone().unwrap_or_default(), self.more.clone()]
                .join(".");
        let is_known = |word: &str| COMMON.contains(&word) || known.contains(word);
        self.fit(workload) && workload.name.split(['-', '.']).all(is_known)
    }

    pub fn signals_in_workload(&self, workload: &Object) -> Vec<(u32, String)> {
        let labels = NAME_LABELS.iter().filter_map(|key| workload.label(key));
        let names: Vec<_> = labels.chain([workload.name()]).collect();
        let is_called = |word: &str| names.iter().any(|name| has_word(name, word));
        let by_manager = self.manager.iter().filter(|manager| is_called(manager));
        let by_word = self
            .words()
            .filter(|word| is_called(word))
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .take(2);
        (by_manager.map(|manager| (STRONG, format!("it is named like field manager {manager}"))))
            .chain(by_word.map(|word| (1, format!("its name or labels have {word:?}"))))
            .collect()
    }

    pub fn weight_of_lease(&self, lease: &Object) -> Option<u32> {
        let by_manager =
            self.manager.as_ref().is_some_and(|manager| lease.writers().contains(manager));
        // kubebuilder names Leases HASH.DOMAIN, where the API group is GROUP.DOMAIN.
        let domain =
            lease.name().split_once('.').map(|(_, domain)| domain).filter(|it| it.contains('.'));
        let is_ours =
            |domain: &str| self.domains.iter().any(|ours| ours == domain || ours == lease.name());
        let is_above =
            |domain: &str| self.domains.iter().any(|ours| ours.ends_with(&format!(".{domain}")));
        match domain {
            _ if by_manager => Some(STRONG),
            Some(domain) if is_ours(domain) => Some(STRONG),
            Some(domain) if is_above(domain) && !domain.ends_with("k8s.io") => Some(STRONG - 1),
            _ => self.words().any(|word| has_word(lease.name(), word)).then_some(1),
        }
    }

    pub fn nothing_found(&self, incomplete: bool) -> String {
        let manager = self.manager.iter().map(|manager| format!("field manager {manager}"));
        let sought: Vec<_> = manager.chain(self.domains.clone()).collect();
        let seen = if incomplete { " that could be seen" } else { "" };
        format!("No workload, Lease or role{seen} points to {}", sought.join(" or "))
    }
}

/// Whether a workload could be the one that somebody meant by another name.
pub fn resemble(workload: &str, meant: &str) -> bool {
    let telling = |name: &'_ str| -> Vec<String> {
        name.split(['-', '.']).filter(|word| !COMMON.contains(word)).map(str::to_owned).collect()
    };
    let words = telling(workload);
    let is_near =
        |word: &String| crate::text::nearest(word, words.iter().map(String::as_str)).is_some();
    words.is_empty()
        || telling(meant).iter().any(is_near)
        || strsim::damerau_levenshtein(workload, meant) <= 2
}

/// A domain has no hyphens between its words, so `imageregistry` is in `image-registry-operator`.
fn has_word(name: &str, word: &str) -> bool {
    let parts: Vec<_> = name.split(['-', '.']).collect();
    format!("-{}-", parts.join("-")).contains(&format!("-{word}-"))
        || (2..=3).flat_map(|size| parts.windows(size)).any(|it| it.concat() == word)
}
