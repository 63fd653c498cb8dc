//! Says when a printed `abandon` would act.

use jiff::Timestamp;

use crate::diagnosis::safety::Decision;
use crate::diagnosis::{Diagnosis, Premise, Readiness};
use crate::text::duration::{between, brief};

/// In a dump that does not show when it was saved, an age is only the least that it can be.
pub(super) fn age(diagnosis: &Diagnosis, age: std::time::Duration) -> String {
    if diagnosis.saved_by.is_some() { format!("{} or more", brief(age)) } else { brief(age) }
}

/// `None` for a named hold that is old enough: there is nothing to say.
pub(super) fn sentence(decision: &Decision, diagnosis: &Diagnosis) -> Option<String> {
    let Diagnosis { now, stuck_after, .. } = *diagnosis;
    let premise = decision.premise.as_ref();
    let lasted = premise.map(|premise| premise.describe(now));
    Some(match decision.readiness {
        Readiness::TooYoung(wait) => {
            let is_young = |since| between(since, now) + wait <= stuck_after;
            let is_the_reason =
                premise.and_then(|it| it.began.max(it.not_before)).is_some_and(is_young);
            let age = brief(stuck_after.saturating_sub(wait));
            let undated =
                premise.filter(|premise| premise.began.is_none() && premise.watch > Premise::WATCH);
            let reason = (undated
                .map(|premise| format!("nothing shows for how long {}", premise.claim)))
            .or(lasted.filter(|_| is_the_reason))
            .unwrap_or(format!("it has been deleting for {age}"));
            format!(
                "Too young for another {}: {reason}, and --stuck-after is {}. Add --when-stuck to wait.",
                brief(wait),
                brief(stuck_after)
            )
        }
        Readiness::Watching(watch) => format!("After watching for {}: {}.", brief(watch), lasted?),
        Readiness::Now => format!("Now: {}.", lasted?),
        _ => format!("Once it is reached: {}.", lasted?),
    })
}

/// If it is not ready for lack of time.
pub(super) fn ready_at(readiness: Readiness, now: Timestamp) -> Option<Timestamp> {
    now.checked_add(readiness.wait()?).ok()
}
