//! Says when a printed `abandon` would act.

use jiff::Timestamp;

use crate::diagnosis::safety::Decision;
use crate::diagnosis::{Diagnosis, Premise, Readiness};
use crate::text::duration::{between, brief};

/// In a dump that does not show when it was saved, an age is only the least that it can be.
pub(super) fn age(diagnosis: &Diagnosis, age: std::time::Duration) -> String {
    if diagnosis.saved_by.is_some() { format!("{} or more", brief(age)) } else { brief(age) }
}

/// Returns `None` where `abandon` would not wait. `is_waived` says that an answer at a terminal stands in for the wait.
pub(super) fn sentence(
    decision: &Decision,
    diagnosis: &Diagnosis,
    is_waived: bool,
) -> Option<String> {
    let Diagnosis { now, stuck_after, .. } = *diagnosis;
    let wait = decision.readiness.wait()?;
    let who = if is_waived {
        "At a terminal, abandon acts once you confirm. In a script it"
    } else {
        "The abandon"
    };
    let premise = decision.premise.as_ref();
    let undated = premise.filter(|premise| premise.began.is_none());
    let undated = undated.map(|it| format!("nothing shows for how long {}", it.claim));
    if decision.readiness == Readiness::Watching(wait) {
        return Some(format!("{who} first watches for {}, because {}.", brief(wait), undated?));
    }
    let is_young = |since| between(since, now) + wait <= stuck_after;
    let recent = premise.filter(|it| it.began.max(it.not_before).is_some_and(is_young));
    let reason = (undated.filter(|_| premise.is_some_and(|it| it.watch > Premise::WATCH)))
        .or(recent.map(|premise| premise.describe(now)))
        .unwrap_or(format!("the deletion began {} ago", brief(stuck_after.saturating_sub(wait))));
    Some(format!(
        "{who} refuses for another {}, because {reason}. With --when-stuck it waits out --stuck-after, which is {}.",
        brief(wait),
        brief(stuck_after)
    ))
}

/// If it is not ready for lack of time.
pub(super) fn ready_at(readiness: Readiness, now: Timestamp) -> Option<Timestamp> {
    now.checked_add(readiness.wait()?).ok()
}
