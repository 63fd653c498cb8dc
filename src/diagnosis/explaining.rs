//! What an explanation is handed. It may reword causes and guess at waits, and can change nothing that a plan rests on.

use super::context::{Admission, Finding, Wait};
use super::{Cause, Progress, Timing};
use crate::model::{Kind, Obj};
use crate::read::Reader;

pub struct Explaining<'a> {
    /// This reader is the explanation's own, so its failures withhold no remedy.
    pub read: &'a Reader<'a>,
    pub object: &'a Obj,
    pub admission: Admission,
    /// A read of the rules has failed.
    pub has_failed_reads: bool,
    pub(super) finding: &'a mut Finding,
}

/// What the rules have decided stays as it was, whatever `shown` says.
fn reworded(decided: Cause, shown: Cause) -> Cause {
    let progress = match decided.progress {
        Progress::Stalled => Progress::Stalled,
        _ if decided.protects_data => decided.progress,
        _ => shown.progress.min(Progress::ProbablyStalled),
    };
    let origin = if decided.offers.is_empty() { shown.origin } else { decided.origin };
    let Cause { offers, switches, hold, controller, independent, refusals, .. } = decided;
    Cause { offers, switches, hold, controller, independent, refusals, progress, origin, ..shown }
}

impl Explaining<'_> {
    pub fn has_waits(&self) -> bool {
        !self.finding.waits.is_empty()
    }

    /// Tells whether a rule has listed all objects of this kind that it waits for, so that it waits for no other.
    pub fn is_listed_by_a_rule(&self, kind: &Kind) -> bool {
        self.finding.listed.contains(kind)
    }

    /// Returns the causes that say only that a controller has not finished.
    pub fn inconclusive(&self) -> impl Iterator<Item = &Cause> {
        self.finding.causes.iter().filter(|cause| cause.is_inconclusive())
    }

    /// Rewords each inconclusive cause. One for which `revise` gives nothing is no longer shown, and a plan still sees it.
    pub fn revise(&mut self, revise: impl Fn(Cause) -> Option<Cause>) {
        for cause in std::mem::take(&mut self.finding.causes) {
            match if cause.is_inconclusive() { revise(cause.clone()) } else { Some(cause.clone()) }
            {
                Some(shown) => self.finding.causes.push(reworded(cause, shown)),
                None => self.finding.hidden.push(cause),
            }
        }
    }

    /// No longer shows the first such cause, and returns it. A plan still sees it.
    pub fn hide(&mut self, is_meant: impl Fn(&Cause) -> bool) -> Option<Cause> {
        let place = self.finding.causes.iter().position(is_meant)?;
        self.finding.hidden.push(self.finding.causes.remove(place));
        self.finding.hidden.last().cloned()
    }

    /// Rewords every cause.
    pub fn reword(&mut self, reword: impl Fn(Cause) -> Cause) {
        let causes = std::mem::take(&mut self.finding.causes).into_iter();
        self.finding.causes = causes.map(|cause| reworded(cause.clone(), reword(cause))).collect();
    }

    /// A wait that is not firm is given up where it would close a cycle.
    pub fn probably_waits_for(&mut self, what: &str, objects: Vec<Obj>, is_firm: bool) {
        let wait = Wait::new(what, Timing::Now, objects);
        self.finding.waits.push(Wait { is_inferred: true, is_firm, ..wait });
    }
}
