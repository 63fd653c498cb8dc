//! AWS says that what a finalizer guards no longer exists, so removing it loses nothing.

use super::guarded::{self, Guarded};
use super::{AWS_MACHINE, DNS_ZONE, ENDPOINT_SERVICE, INGRESS, leftovers};
use crate::cloud::aws::{About, Located};
use crate::cloud::{Finding, Provider, Question};
use crate::diagnosis::{
    Cause, Cost, Further, Hold, Premise, Progress, Remedy, Rule, RuleContext, Seen, Step,
};
use crate::evidence;
use crate::model::{Obj, kinds};
use crate::read::{Read, Reader, Shown};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AWS_MACHINE, &ENDPOINT_SERVICE, &DNS_ZONE, &INGRESS, &kinds::SERVICE]),
    phase: Phase::NothingLeft,
    rules: &[&RULE],
    run,
};

static RULE: Rule = Rule {
    id: "aws/resources-gone",
    title: "Its AWS resources are already gone",
    explanation: "In an account and a region that were proved first, AWS says that all that the finalizer guards \
        is gone: a machine's instance, a private link's endpoint or service, a hosted zone, or a load balancer \
        with its target groups and security groups. No denial, throttling or timeout shows that. Needs `--aws`.",
    fixes: &[],
    remedies: &[&REMOVE.doc, &REMOVE_LEAVING_SHARED.doc],
    reference: "https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html",
};

static REMOVE: Remedy<Seen> = Remedy::new(Cost::None, "Remove the finalizer that guarded them.");

static REMOVE_LEAVING_SHARED: Remedy<Seen> = Remedy::new(
    Cost::Orphan,
    "The same for the Load Balancer Controller's last Ingress or Service, whose shared backend security group may stay.",
);

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    for hold in cx.unclaimed().into_iter().filter(|_| read.has_cloud(Provider::Aws)) {
        let cause = read.optional(|read| all_gone(read, object, &hold).ok()?);
        // Until AWS has answered, no dearer remedy is weighed.
        read.settled()?;
        if let Some(cause) = cause {
            cx.claim(&hold);
            cx.leaves_nothing_if_forced(&hold);
            let steps = cause.offers.iter().flat_map(|offer| &offer.steps);
            cx.leaves_if_forced(&hold, steps.flat_map(|step| step.leftovers.clone()));
            cx.report(cause);
        }
    }
    Ok(())
}

/// AWS's answers, up to the first thing that exists. They are asked in turn, since the first usually does.
fn answers(read: &Reader, guarded: &Guarded) -> Read<(Vec<String>, bool)> {
    let mut facts = Vec::new();
    for thing in &guarded.things {
        match read.cloud(&Question::Aws(guarded.place.clone(), thing.clone()))? {
            Finding::Gone(sign) => facts.push(format!("AWS says that {thing} is gone ({sign})")),
            _ => {
                return Ok((
                    [vec![format!("AWS says that {thing} still exists")], facts].concat(),
                    false,
                ));
            }
        }
    }
    Ok((facts, true))
}

fn all_gone(read: &Reader, object: &Obj, hold: &Hold) -> Read<Option<Cause>> {
    let Some(guarded) = guarded::by(read, object, hold.key())?.filter(|it| it.also.is_none())
    else {
        return Ok(None);
    };
    let (facts, is_all_gone) = answers(read, &guarded)?;
    if !is_all_gone {
        return Ok(None);
    }
    // EC2 may not find what was made a moment ago.
    let premise = Premise::state("they have been gone from AWS", None)
        .not_before(object.meta.creation_timestamp);
    let cause = Cause::new(&RULE)
        .held_by(hold.clone())
        .facts(facts)
        .detail(evidence::field_manager(object, hold));
    let (proof, release) = (Seen::by(read, premise), Step::release(object, hold.clone()));
    Ok(Some(match guarded::backend_group(read, object)? {
        Some(resource)
            if !matches!(
                read.cloud(&Question::Aws(
                    guarded.place.clone(),
                    About::Existence(resource.clone())
                ))?,
                Finding::Gone(_)
            ) =>
        {
            let left = leftovers::backend_group(Located { place: guarded.place, resource });
            let summary = "Removes that one finalizer. The controller's shared backend security group may stay.";
            cause.offer(&REMOVE_LEAVING_SHARED, proof, summary, vec![release.leaving([left])])
        }
        _ => {
            let summary = "Removes that one finalizer. Nothing is left for it to delete.";
            cause.offer(&REMOVE, proof, summary, vec![release])
        }
    }))
}

/// For any other cause of the same hold: whether giving up would leave anything.
pub fn add_what_exists(read: &Reader, object: &Obj, cause: Cause) -> Cause {
    let is_open = |hold: &Hold| cause.rule.id != RULE.id && guarded::is_known(object, hold.key());
    let Some(hold) = cause.hold.clone().filter(is_open) else { return cause };
    if !read.has_cloud(Provider::Aws) {
        let would_leave = cause.progress == Progress::Stalled || !cause.offers.is_empty();
        return if would_leave && guarded::may_be_asked(object, hold.key()) {
            cause.seen_better_with(Further::Aws("see whether anything is left in AWS"))
        } else {
            cause
        };
    }
    let heard = |read: &Reader| {
        let Some(guarded) = guarded::by(read, object, hold.key()).ok()? else {
            let reason = "AWS was not asked: its IDs or its region are missing, or disagree";
            return Some((reason.to_owned(), None));
        };
        let (facts, is_all_gone) = answers(read, &guarded).ok()?;
        Some((facts.first()?.clone(), guarded.also.filter(|_| is_all_gone)))
    };
    match read.optional(|read| Shown(heard(read))).0 {
        Some((fact, Some(also))) => cause
            .fact_first(format!("{fact}, but the finalizer also guards {also}"))
            .if_forced(&format!("That may leave {also}.")),
        Some((fact, None)) => cause.fact_first(fact),
        None => cause,
    }
}
