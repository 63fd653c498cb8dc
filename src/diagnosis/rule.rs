//! A documented kind of cause, its remedies, and the proof that each of those needs.

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;

use super::premise::Premise;
use serde::{Deserialize, Serialize};

use super::Step;

/// `rules` and the reference page are generated from these.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    /// What a person can do.
    pub fixes: &'static [&'static str],
    /// What `abandon` can do: at most one at each cost.
    pub remedies: &'static [&'static Documented],
    pub reference: &'static str,
}

impl Rule {
    /// The first thing that a person should try.
    pub fn fix(&self) -> &'static str {
        self.fixes.first().copied().unwrap_or_default()
    }

    /// Its fixes, then its remedies.
    pub fn ways_out(&self) -> impl Iterator<Item = (Cost, &'static str)> {
        let fixes = self.fixes.iter().map(|fix| (Cost::Manual, *fix));
        fixes.chain(self.remedies.iter().map(|remedy| (remedy.cost, remedy.summary)))
    }
}

/// What a remedy costs, and so which consent it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Cost {
    /// Evidence shows that nothing is lost.
    None,
    /// Leaves something behind.
    Orphan,
    /// Deletes, evicts or resumes something alive, or changes something shared.
    Disrupt,
    /// Removes an admission webhook whose backend is gone. It may have enforced a policy.
    Webhook,
    /// Advice. The plugin never does it.
    Manual,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::None => "none",
            Self::Orphan => "orphan",
            Self::Disrupt => "disrupt",
            Self::Webhook => "webhook",
            Self::Manual => "manual",
        })
    }
}

/// Something that `abandon` can do, once it has a proof of type `P`.
pub struct Remedy<P> {
    pub doc: Documented,
    needs: PhantomData<fn(P)>,
}

#[derive(Debug, PartialEq)]
pub struct Documented {
    pub cost: Cost,
    pub summary: &'static str,
}

impl<P: Proof> Remedy<P> {
    pub const fn new(cost: Cost, summary: &'static str) -> Self {
        Self { doc: Documented { cost, summary }, needs: PhantomData }
    }
}

pub trait Proof {
    /// The state that it shows, which must have lasted `--stuck-after`.
    fn premise(self) -> Premise;
}

/// The objects that were read say it all, whatever state their controller is in.
pub struct Seen(Premise);

impl Seen {
    /// It is withheld unless every read that this reader has made so far has succeeded.
    pub fn by(read: &crate::read::Reader, premise: Premise) -> Result<Self, Withheld> {
        if read.is_incomplete() { Err(Withheld::Unread) } else { Ok(Self(premise)) }
    }
}

impl Proof for Seen {
    fn premise(self) -> Premise {
        self.0
    }
}

/// A remedy for one object, as steps. Those that release a hold wait for the others.
#[derive(Clone, Debug)]
pub struct Offer {
    pub cost: Cost,
    pub summary: String,
    pub steps: Vec<Step>,
    pub(super) proof: Result<Premise, Withheld>,
    /// Data would stay without its steps, and goes because of them.
    pub destroys_data: bool,
}

impl Cost {
    /// Returns all that must be allowed for a step of this cost. Destroying data is disruptive, whatever else the step does.
    pub fn all(self, destroys_data: bool) -> BTreeSet<Self> {
        [self].into_iter().chain(destroys_data.then_some(Self::Disrupt)).collect()
    }
}

impl Offer {
    pub fn costs(&self) -> BTreeSet<Cost> {
        self.cost.all(self.destroys_data)
    }

    pub fn premise(&self) -> Option<&Premise> {
        self.proof.as_ref().ok()
    }
}

/// Why a remedy is not to be run, whatever the user allows.
#[derive(Clone, Debug, PartialEq)]
pub enum Withheld {
    Unread,
    /// With what is not shown, as in "Hive is running".
    Unproven(String),
    /// With the sign of life.
    Contradicted(String),
    OutOfTurn,
    NoNamespace,
    AdmissionRefuses,
    /// Someone who can make the dry run may still use the remedy.
    AdmissionUntested,
    /// The step would release another object, or delete one that is deleting.
    Unsound,
}

impl Withheld {
    pub(super) fn sentence(&self) -> String {
        format!("No remedy is proved, because {self}")
    }
}

impl fmt::Display for Withheld {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unread => out.write_str("something that it rests on could not be read"),
            Self::Unproven(claim) => write!(out, "nothing proves that {claim}"),
            Self::Contradicted(sign) => out.write_str(sign),
            Self::OutOfTurn => out.write_str("what may have to go before it could not be read"),
            Self::NoNamespace => out.write_str("nothing can be updated without its namespace"),
            Self::AdmissionRefuses => out.write_str("admission would refuse it"),
            Self::AdmissionUntested => {
                out.write_str("you could not try a patch on it as a dry run")
            }
            Self::Unsound => out.write_str("its step does not fit the object as it is now"),
        }
    }
}
