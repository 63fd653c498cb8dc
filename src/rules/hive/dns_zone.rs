//! A DNSZone that cannot work. `preserveOnDelete` does not free it, since its cloud client is built first.

use super::{DNS_ZONE, controllers};
use crate::cluster::Read;
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, Step, references, symptoms};
use crate::rules::Check;
use crate::rules::controller::{self, Guard};

pub static CHECK: Check = Check { rules: &[&RULE], run };

static RULE: Rule = Rule {
    id: "hive/dns-zone",
    title: "The DNSZone cannot be deleted",
    explanation: "Its credentials are missing or refused, or no managed domain covers it. Once a zone is \
        gone, a delegation to it that stays in the parent zone lets others take over the subdomain.",
    remedies: &[
        (Cost::Manual, "Restore its credentials, or the managed domain in the HiveConfig."),
        (Cost::Orphan, "Remove the one finalizer that cannot work."),
    ],
    reference: "https://github.com/openshift/hive/blob/master/pkg/controller/dnszone/dnszone_controller.go",
};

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
        what: "DNS zone",
        note: "It stays in the cloud, with its records.",
        signs: &[
            ("DNSError", "ActuatorNotInitialized"),
            ("AuthenticationFailure", ""),
            ("InsufficientCredentials", ""),
            ("APIOptInRequired", ""),
        ],
    },
];

fn run(exam: &mut Exam) -> Read<()> {
    let (read, zone) = (exam.read, exam.object);
    for Guarded { finalizer, what, note, signs } in GUARDED {
        if !exam.claim_on(&DNS_ZONE, finalizer) {
            continue;
        }
        let (hold, hive) = (Hold::finalizer(finalizer), controllers(read));
        let leftovers = vec![Leftover::new(what, read.view::<String>(zone, "/spec/zone")?, note)];
        let sign = signs.iter().find_map(|(name, reason)| {
            zone.condition(name).filter(|it| it.is_true() && it.reason.starts_with(reason))
        });
        let Some(sign) = sign.filter(|_| !hive.is_down()) else {
            Guard { hold, controller: &hive, leftovers }.explain(exam);
            continue;
        };
        exam.at_stake(&hold, leftovers.clone());
        let cause = Cause::new(&RULE, RULE.title)
            .fact(symptoms::describe(zone, &sign))
            .facts(references::missing(read, zone));
        let cause = controller::with_controller(cause, &hive)
            .held_by(hold.clone())
            .hopeless()
            .repair(RULE.remedies[0].1);
        exam.report(cause.remedy(
            Cost::Orphan,
            format!("Removes that one finalizer. {note}"),
            vec![Step::release(zone, hold).leaving(leftovers)],
        ));
    }
    Ok(())
}
