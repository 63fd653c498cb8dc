//! A DNSZone that cannot work. `preserveOnDelete` does not free it, since its cloud client is built first.

use super::{DNS_ZONE, controllers};
use crate::diagnosis::{Cause, Cost, Leftover, Remedy, Rule, RuleContext, Step};
use crate::messages::{Failing, Judgement, Message, Timeline};
use crate::read::Read;
use crate::references;
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::Only(&[&DNS_ZONE]), phase: Phase::Specific, rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hive/dns-zone",
    title: "The DNSZone cannot be deleted",
    explanation: "Its credentials are missing or refused, or no managed domain covers it. Once a zone is \
        gone, a delegation to it that stays in the parent zone lets others take over the subdomain.",
    fixes: &["Restore its credentials, or the managed domain in the HiveConfig."],
    remedies: &[&REMOVE.doc],
    reference: "https://github.com/openshift/hive/blob/master/pkg/controller/dnszone/dnszone_controller.go",
};

static REMOVE: Remedy<Failing> =
    Remedy::new(Cost::Orphan, "Remove the one finalizer that cannot work.");

struct Guarded {
    finalizer: &'static str,
    what: &'static str,
    note: &'static str,
    /// Conditions that are True when it cannot work, each with the reason that it needs, if any.
    signs: &'static [(&'static str, &'static str)],
}

const GUARDED: [Guarded; 2] = [
    Guarded {
        finalizer: "hive.openshift.io/dnsendpoint",
        what: "DNS delegation",
        note: "Its NS records stay in the parent zone. Remove them, or the subdomain can be taken over.",
        signs: &[("DomainNotManaged", "")],
    },
    Guarded {
        finalizer: "hive.openshift.io/dnszone",
        what: Leftover::DNS_ZONE,
        note: "It stays in the cloud, with its records.",
        signs: &[
            ("DNSError", "ActuatorNotInitialized"),
            ("AuthenticationFailure", ""),
            ("InsufficientCredentials", ""),
            ("APIOptInRequired", ""),
        ],
    },
];

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, zone) = (cx.read, cx.object);
    for Guarded { finalizer, what, note, signs } in GUARDED {
        let Some(hold) = cx.claim_finalizer(finalizer) else { continue };
        let hive = controllers(read, cx.object);
        let leftovers = vec![Leftover::new(what, read.view::<String>(zone, "/spec/zone")?, note)];
        let sign = signs.iter().find_map(|(name, reason)| {
            zone.condition(name).filter(|it| it.is_true() && it.reason.starts_with(reason))
        });
        // No later try can succeed without a managed domain, so its age does not matter.
        let report = sign.map(|it| match Message::of_condition(zone, &it) {
            report if it.name == "DomainNotManaged" => report.ongoing().documented(),
            report => report,
        });
        let timeline = Timeline::new(read, zone, Vec::from_iter(report)).with_words_of(&hive);
        // The HiveConfig has the managed domains, and the credentials for their parent zones.
        let failure = match timeline
            .judge()
            .despite_repair(read.now(), || super::config_change(read))
        {
            Judgement::Repaired(repair) if !hive.is_down() => {
                let cause =
                    controller::with_controller(controller::repaired(cx, &hive, &repair), &hive);
                cx.leaves_if_forced(&hold, leftovers);
                cx.report(cause.held_by(hold));
                continue;
            }
            judgement => judgement.failure(),
        };
        let Some(failure) = failure.filter(|_| !hive.is_down()) else {
            OwnedFinalizer { hold, controller: &hive, leftovers }.explain(cx);
            continue;
        };
        cx.leaves_if_forced(&hold, leftovers.clone());
        let cause = Cause::new(&RULE)
            .facts(failure.lines())
            .facts(references::missing(read, zone).iter().map(references::not_found));
        let cause = if failure.doubt.is_none() { cause.permanent() } else { cause };
        let cause =
            controller::with_controller(cause, &hive).held_by(hold.clone()).documented_fix();
        cx.report(cause.offer(
            &REMOVE,
            failure.proof(&hive),
            format!("Removes that one finalizer. {note}"),
            vec![Step::release(zone, hold).leaving(leftovers)],
        ));
    }
    Ok(())
}
