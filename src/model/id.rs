//! Names of kinds and objects.

use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind {
    pub name: Cow<'static, str>,
    /// Empty for the core group.
    pub group: Cow<'static, str>,
}

impl Kind {
    pub const fn of(group: &'static str, name: &'static str) -> Self {
        Self { group: Cow::Borrowed(group), name: Cow::Borrowed(name) }
    }

    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.to_owned().into(), name: name.to_owned().into() }
    }

    pub fn from_api_version(api_version: &str, name: &str) -> Self {
        Self::new(split_api_version(api_version).0, name)
    }

    /// The object of this kind with that name. Cluster-scoped objects have an empty namespace.
    pub fn id(&self, namespace: &str, name: &str) -> ObjectId {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        ObjectId { kind: self.clone(), namespace, name, cluster: String::new() }
    }

    /// Served by kube-apiserver itself, rather than through a CRD or an aggregated server.
    pub fn is_built_in(&self) -> bool {
        const BUILT_IN: &str = "admissionregistration apiextensions apiregistration certificates coordination \
            discovery events flowcontrol.apiserver networking node rbac.authorization resource scheduling storage";
        let prefix = self.group.strip_suffix(".k8s.io");
        !self.group.contains('.')
            || prefix.is_some_and(|prefix| BUILT_IN.split(' ').any(|it| it == prefix))
    }

    /// The domain that a project's groups share.
    pub fn family(&self) -> &str {
        family_of(&self.group)
    }

    /// The type as a kubectl argument that no other group can claim.
    pub fn argument(&self) -> String {
        let name = self.name.to_lowercase();
        if self.group.is_empty() { name } else { format!("{name}.{}", self.group) }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

/// `ec2.aws.example.com` gives `example.com`. Under a domain that many projects share, one more part counts.
pub fn family_of(domain: &str) -> &str {
    let is_shared = ["k8s.io", "openshift.io", "coreos.com", "google.com", "k8s.aws"]
        .iter()
        .any(|it| domain.ends_with(it));
    let start = domain.rmatch_indices('.').nth(if is_shared { 2 } else { 1 });
    start.map_or(domain, |(dot, _)| &domain[dot + 1..])
}

/// Group and version.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    /// Empty in the cluster that is being read. It is set when another's answer is joined to this one's.
    pub cluster: String,
}

impl ObjectId {
    pub fn on(&self, cluster: &str) -> Self {
        Self { cluster: cluster.to_owned(), ..self.clone() }
    }

    /// `TYPE.GROUP/NAMESPACE/NAME`, as recordings and receipts store it.
    pub fn path(&self) -> String {
        format!("{}/{}/{}", self.kind.argument(), self.namespace, self.name)
    }
    /// `NAMESPACE/NAME`, or the name alone.
    pub fn short(&self) -> String {
        format!("{}/{}", self.namespace, self.name).trim_start_matches('/').to_owned()
    }

    /// `kubectl VERB TYPE/NAME -n NAMESPACE`, without the program's name.
    pub fn kubectl(&self, verb: &str) -> Vec<String> {
        let mut words = vec![verb.to_owned(), format!("{}/{}", self.kind.argument(), self.name)];
        if !self.namespace.is_empty() {
            words.extend(["-n".to_owned(), self.namespace.clone()]);
        }
        words
    }

    /// Returns the command that shows the end of each container's log.
    pub fn kubectl_logs(&self) -> Vec<String> {
        self.kubectl_with("logs", &["--all-containers", "--tail=100"])
    }

    pub fn kubectl_with(&self, verb: &str, more: &[&str]) -> Vec<String> {
        self.kubectl(verb).into_iter().chain(more.iter().map(|word| (*word).to_owned())).collect()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(out, "{} {}", self.kind, self.name)?,
            namespace => write!(out, "{} {namespace}/{}", self.kind, self.name)?,
        }
        if self.cluster.is_empty() { Ok(()) } else { write!(out, " on {}", self.cluster) }
    }
}

/// A Deployment, StatefulSet or DaemonSet, as `--assume-gone` names it.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorkloadName {
    pub namespace: String,
    pub name: String,
}

impl WorkloadName {
    pub fn of(id: &ObjectId) -> Self {
        Self { namespace: id.namespace.clone(), name: id.name.clone() }
    }

    pub fn parse(written: &str) -> Result<Self, String> {
        let is_name = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it))
        };
        match written.split_once('/').filter(|(first, second)| is_name(first) && is_name(second)) {
            Some((namespace, name)) => {
                Ok(Self { namespace: namespace.to_owned(), name: name.to_owned() })
            }
            None => Err("write NAMESPACE/WORKLOAD, such as keda/keda-operator".to_owned()),
        }
    }
}

impl fmt::Display for WorkloadName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.namespace, self.name)
    }
}
