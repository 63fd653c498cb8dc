//! What a plan rests on: what is proved, what only a person can vouch for, and how long each has held.

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;

use super::page::{BOLD, DOUBT, PLAIN};
use super::{Page, counted};
use crate::abandon::Planned;
use crate::diagnosis::{Origin, Premise};
use crate::text::{self, duration};

const MAX_PROOFS: usize = 8;

pub fn write(page: &mut Page, steps: &[&Planned], now: Timestamp) {
    let proved = steps.iter().filter(|planned| planned.doubt.is_none());
    let premises = Vec::from_iter(proved.filter_map(|planned| planned.premise.as_ref()));
    let dated = premises.iter().filter(|premise| premise.began.is_some());
    let dated = IndexSet::<_>::from_iter(dated.filter_map(|premise| premise.subject.as_ref()));
    let adds_nothing = |it: &Premise| {
        it.began.is_none() && it.subject.as_ref().is_some_and(|it| dated.contains(it))
    };
    let told = premises.iter().filter(|premise| !adds_nothing(premise));
    let proofs = IndexSet::<_>::from_iter(told.map(|premise| premise.describe(now)));
    if !proofs.is_empty() {
        page.blank();
        page.styled(BOLD, "Proved:");
    }
    proofs.iter().take(MAX_PROOFS).for_each(|proof| page.item(&(text::as_subject(proof) + ".")));
    if proofs.len() > MAX_PROOFS {
        page.item(&format!("There are {} more.", proofs.len() - MAX_PROOFS));
    }
    doubts(page, steps, now);
    if let Some(early) = steps.iter().filter_map(|planned| planned.early_by).max() {
        page.blank();
        page.line(&format!(
            "A script would first wait {} to see that this lasts. Your answer stands in for that.",
            duration::brief(early)
        ));
    }
}

fn doubts(page: &mut Page, steps: &[&Planned], now: Timestamp) {
    let mut by_claim = IndexMap::<_, Vec<_>>::new();
    for (planned, doubt) in steps.iter().filter_map(|it| Some((it, it.doubt.as_ref()?))) {
        let claim = match (planned.vouched(), &planned.origin) {
            (Some(workload), _) => format!("{workload} will not come back."),
            (None, Origin::Named(hold)) => {
                format!("Nothing will finish the cleanup behind {hold}.")
            }
            (None, _) if let Some(consequence) = &planned.consequence => {
                format!("The controller will not finish without this step. {consequence}")
            }
            (None, _) => continue,
        };
        by_claim.entry(claim).or_default().push((&planned.step.object, doubt));
    }
    if !by_claim.is_empty() {
        page.blank();
        page.styled(DOUBT, "Not proved, so it rests on your word:");
    }
    for (claim, alike) in by_claim {
        let held = alike.iter().filter(|(object, _)| object.is_deleting());
        let held = IndexSet::<_>::from_iter(held.map(|(object, _)| &object.id));
        let since = alike.iter().filter_map(|(_, doubt)| doubt.since).max();
        let lasted = since.filter(|_| !held.is_empty()).map(|since| {
            let verb = if held.len() == 1 { "has" } else { "have" };
            let age = duration::brief(duration::between(since, now));
            format!(" {} {verb} waited for {age}.", counted(held))
        });
        page.item(&(claim + &lasted.unwrap_or_default()));
        alike[0].1.facts.iter().for_each(|fact| page.hanging("      ", 8, PLAIN, fact));
    }
}
