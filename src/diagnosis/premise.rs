//! The state that a remedy rests on, and for how long it has held.

use std::time::Duration;

use jiff::Timestamp;

use super::hold::Hold;
use crate::model::{Object, WorkloadName};
use crate::text::{self, duration};

/// A write this recent shows a live controller. It is the usual duration of a Lease.
pub const LATELY: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PremiseKind {
    /// Something is gone or silent. Any sign of life starts its time again.
    Absence,
    /// A controller keeps failing. Its report may come and go with each try.
    Failure,
    /// This is any other state, such as a pause.
    State,
}

#[derive(Clone, Debug)]
pub struct Premise {
    pub kind: PremiseKind,
    /// This reads well before "for 5m", as "the agent provider has been gone" does.
    pub claim: String,
    /// This is what is gone, where several claims may tell of it.
    pub subject: Option<String>,
    /// The server's stamps give this time. With none, `abandon` first watches the state hold.
    pub began: Option<Timestamp>,
    /// Where nothing dates it, it is watched for this long, or for `--stuck-after` if that is shorter.
    pub watch: Duration,
    /// Its time counts from here at the earliest, as after a restart or an edit.
    pub not_before: Option<Timestamp>,
    /// An absence shows only in the lack of an answer to a request that was made at this time.
    pub asked: Option<Timestamp>,
    /// The user vouches that this controller is gone, which stands in for dating its absence.
    pub vouched: Option<WorkloadName>,
}

impl Premise {
    pub const WATCH: Duration = Duration::from_secs(60);

    pub fn new(kind: PremiseKind, claim: impl AsRef<str>, began: Option<Timestamp>) -> Self {
        Self {
            kind,
            claim: text::printable(claim.as_ref()),
            subject: None,
            began,
            watch: Self::WATCH,
            not_before: None,
            asked: None,
            vouched: None,
        }
    }

    pub fn state(claim: impl AsRef<str>, began: Option<Timestamp>) -> Self {
        Self::new(PremiseKind::State, claim, began)
    }

    pub fn absence(claim: impl AsRef<str>, began: Option<Timestamp>) -> Self {
        Self::new(PremiseKind::Absence, claim, began)
    }

    pub fn not_before(self, time: Option<Timestamp>) -> Self {
        Self { not_before: self.not_before.max(time), ..self }
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.began.map(|began| self.not_before.map_or(began, |bound| began.max(bound)))
    }

    /// Returns a clause such as "the agent provider has been gone for 5m".
    pub fn describe(&self, now: Timestamp) -> String {
        let age = |since| duration::brief(duration::between(since, now));
        match (self.since(), self.not_before) {
            (_, None) if self.vouched.is_some() => self.claim.clone(),
            (_, Some(seen)) if self.vouched.is_some() => {
                format!("{}, but it was seen to run {} ago", self.claim, age(seen))
            }
            (Some(since), _) if self.kind == PremiseKind::Failure && self.began < Some(since) => {
                format!("{} for at least {}", self.claim, age(since))
            }
            (Some(since), _) => format!("{} for {}", self.claim, age(since)),
            (None, bound) => {
                let state =
                    self.claim.replace(" has been ", " is ").replace(" have been ", " are ");
                match bound.filter(|_| self.kind == PremiseKind::Absence) {
                    Some(sign) => {
                        format!("{state}, and the newest sign of it is {} old", age(sign))
                    }
                    None => format!("{state}, and nothing shows since when"),
                }
            }
        }
    }
}

/// A write to the object that shows that this hold's controller runs, wherever that is.
pub fn sign_of_life(object: &Object, hold: &Hold, now: Timestamp) -> Option<String> {
    let Hold::Finalizer(name) = hold else { return None };
    let write = object.write_for(name)?;
    let age = duration::between(write.time, now);
    (age <= LATELY).then(|| {
        let (manager, age) = (text::printable(&write.manager), duration::brief(age));
        format!("field manager {manager} wrote to the {} {age} ago", object.id.kind)
    })
}
