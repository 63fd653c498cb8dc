//! What a rule or a catalog entry knows about a controller before anything is read.

use crate::model::Object;
use crate::text;

/// Every list here holds patterns, in which `*` stands for any text.
#[derive(Clone, Copy, Debug)]
pub struct Spec<'a> {
    /// This is its name as it reads in a sentence, such as "the agent provider".
    pub title: Option<&'a str>,
    pub finalizers: &'a [&'a str],
    pub place: Place<'a>,
    /// Where the place is a namespace, the first of these is the workload's exact name.
    pub workloads: &'a [&'a str],
    /// Nothing else has one of these labels on its workload or its Pods.
    pub labels: &'a [(&'a str, &'a str)],
    pub leases: &'a [&'a str],
    /// These workloads and accounts may update its objects too, and never do its cleanup.
    pub siblings: &'a [&'a str],
    /// It may run where the cluster cannot show it, so it is never known to be gone.
    pub is_external: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place<'a> {
    Anywhere,
    /// Its project installs it in this namespace, and distributions move it.
    Usually(&'a str),
    /// A setting says that it runs in this namespace, so it needs to have left no other trace.
    Stated(&'a str),
    /// Whoever installs it puts it in this namespace, and no other copy serves the object.
    Only(&'a str),
    /// Each namespace has its own copy.
    ObjectsNamespace,
    /// It belongs to whatever owns the object's CRD.
    WithItsCrd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breadth {
    /// This reads only the workload that the rule names.
    ItsPlace,
    /// This reads the usual kinds of workload, where a role or a name points to them.
    Likely,
    /// This reads every Pod and Pod template that has the right, which a proof of absence needs.
    Everything,
}

fn any_matches(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| text::matches(pattern, name))
}

impl Spec<'static> {
    /// This is all that is known of the controller behind a finalizer that no rule describes.
    pub const UNKNOWN: Self = Self {
        title: None,
        finalizers: &[],
        place: Place::Anywhere,
        workloads: &[],
        labels: &[],
        leases: &[],
        siblings: &[],
        is_external: false,
    };
}

impl<'a> Spec<'a> {
    pub fn at(self, place: Place<'a>) -> Self {
        Self { place, ..self }
    }

    pub(super) fn namespace(&self) -> Option<&'a str> {
        match self.place {
            Place::Usually(namespace) | Place::Stated(namespace) | Place::Only(namespace) => {
                Some(namespace)
            }
            Place::Anywhere | Place::ObjectsNamespace | Place::WithItsCrd => None,
        }
    }

    pub(super) fn removes(&self, finalizer: &str) -> bool {
        any_matches(self.finalizers, finalizer)
    }

    pub(super) fn names(&self, workload: &str) -> bool {
        any_matches(self.workloads, workload)
    }

    /// Tells whether the name is the project's own, with nothing before or after it.
    pub(super) fn names_exactly(&self, workload: &str) -> bool {
        self.workloads.iter().any(|pattern| pattern.trim_matches('*') == workload)
    }

    pub(super) fn names_lease(&self, lease: &str) -> bool {
        any_matches(self.leases, lease)
    }

    pub(super) fn excuses(&self, name: &str) -> bool {
        any_matches(self.siblings, name) && !self.names(name)
    }

    /// Returns the searches to make in turn, from the cheapest to the most thorough.
    pub(super) fn breadths(&self, object: &Object) -> &'static [Breadth] {
        match self.place {
            Place::Only(_) => &[Breadth::ItsPlace],
            Place::Usually(_) | Place::Stated(_) => &[Breadth::ItsPlace, Breadth::Everything],
            // Half the cluster may update a built-in kind, and nothing known would tell those apart.
            _ if object.id.kind.is_built_in() && self.workloads.is_empty() => &[Breadth::Likely],
            _ => &[Breadth::Likely, Breadth::Everything],
        }
    }
}
