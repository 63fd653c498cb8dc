//! How strongly another object is tied to a held one, and which of the two goes first.

use super::words;
use crate::diagnosis::Reports;
use crate::messages::Errors;
use crate::model::{Obj, Object};
use crate::read::Reader;

/// A finalizer with one of these in its name keeps an object for its users.
const FOR_USERS: [&str; 7] =
    ["in-use", "inuse", "protect", "usage", "exists", "reference", "dependen"];

/// This is how another object is tied to the held one. A later link counts for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// It is deleting beside the held one, and belongs to the same project or cluster.
    Nearby,
    /// The held one's spec names it.
    Needed,
    UsesInSpec,
    /// The held one has it in its inventory.
    Listed,
    Owned,
    HoldsInStatus,
    /// A message names its kind, and it is related to the held one.
    OfNamedKind,
    Named,
}

pub struct Linked {
    pub object: Obj,
    pub link: Link,
}

impl Link {
    /// Tells whether the held object or its controller gives the link. One that only names it may be what waits.
    pub fn is_firm(self) -> bool {
        self >= Self::Listed && self != Self::HoldsInStatus
    }

    pub fn to(self, objects: impl IntoIterator<Item = Obj>) -> impl Iterator<Item = Linked> {
        objects.into_iter().map(move |object| Linked { object, link: self })
    }
}

pub fn is_for_users(object: &Object) -> bool {
    let mut names = object.meta.finalizers.iter().map(|name| name.to_lowercase());
    names.any(|name| FOR_USERS.iter().any(|word| name.contains(word)))
}

/// Tells whether `object` waits for `other`, which its spec names. It is usually the reverse, unless `other` has
/// an error of its own, or belongs to another project and was deleted later.
pub fn goes_after(read: &Reader, object: &Object, other: &Obj) -> bool {
    let is_foreign =
        other.id.kind.family() != object.id.kind.family() && !other.id.kind.is_built_in();
    let was_deleted_by_it = other.deleting_since() >= object.deleting_since()
        && !read.is_terminating(other.namespace());
    let fails = || {
        let said = Errors::of_its_own(read, other).inconclusive();
        let blames_it = said.statements.iter().any(|it| words::has_kind(it, &object.id.kind));
        said.reports == Reports::AFailure && !blames_it
    };
    object.is_deleting() && !is_for_users(other) && (is_foreign && was_deleted_by_it || fails())
}
