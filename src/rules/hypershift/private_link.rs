//! Private connectivity on AWS, Azure and GCP: one finalizer for each side. None reports a failed deletion.

use super::controllers::{self, CONTROL_PLANE_OPERATOR};
use super::{CONTROL_PLANE, GROUP, aws_credentials};
use crate::cluster::{Kind, Obj, Read, Reader};
use crate::diagnosis::{Exam, Hold, Leftover, Step, symptoms};
use crate::rules::Check;
use crate::rules::cluster_api::azure;
use crate::rules::controller::{self, Guard};

pub static CHECK: Check = Check { rules: &[&aws_credentials::RULE], run };

pub static AWS: Kind = Kind::of(GROUP, "AWSEndpointService");
pub static GCP: Kind = Kind::of(GROUP, "GCPPrivateServiceConnect");
static AZURE: Kind = Kind::of(GROUP, "AzurePrivateLinkService");

struct Side {
    kind: &'static Kind,
    /// After `hypershift.openshift.io/`.
    finalizer: &'static str,
    /// The control-plane operator's, rather than the HyperShift operator's.
    is_customers: bool,
    /// Status fields with the IDs of what it guards.
    ids: &'static [&'static str],
}

const AZURE_ENDPOINT: &[&str] = &["privateEndpointID", "privateDNSZoneID", "baseDomainDNSZoneID"];

static SIDES: [Side; 7] = [
    Side {
        kind: &AWS,
        finalizer: "control-plane-operator-finalizer",
        is_customers: true,
        ids: &["endpointID", "securityGroupID", "dnsZoneID"],
    },
    Side {
        kind: &AWS,
        finalizer: "hypershift-operator-finalizer",
        is_customers: false,
        ids: &["endpointServiceName"],
    },
    Side {
        kind: &AZURE,
        finalizer: "azure-private-link-service",
        is_customers: true,
        ids: AZURE_ENDPOINT,
    },
    Side {
        kind: &AZURE,
        finalizer: "azure-pls-cleanup",
        is_customers: false,
        ids: &["privateLinkServiceID"],
    },
    Side {
        kind: &CONTROL_PLANE,
        finalizer: "azure-pls-endpoint-cleanup",
        is_customers: true,
        ids: AZURE_ENDPOINT,
    },
    Side { kind: &GCP, finalizer: "gcp-psc-customer", is_customers: true, ids: &[] },
    Side { kind: &GCP, finalizer: "gcp-private-service-connect", is_customers: false, ids: &[] },
];

fn run(exam: &mut Exam) -> Read<()> {
    let object = exam.object;
    for side in SIDES.iter().filter(|side| object.is(side.kind)) {
        let hold = Hold::Finalizer(format!("{GROUP}/{}", side.finalizer));
        if exam.claim(&hold) {
            // One side that cannot be read does not hide the other.
            let _ = explain(exam, side, hold);
        }
    }
    Ok(())
}

fn explain(exam: &mut Exam, side: &Side, hold: Hold) -> Read<()> {
    let (read, object) = (exam.read, exam.object);
    let owner = match side.is_customers {
        true => CONTROL_PLANE_OPERATOR.in_namespace(read, object.namespace()),
        false => controllers::operator(read),
    };
    let ids = guarded_ids(read, object, side)?;
    let note = "The endpoint, its DNS records or its service stay, and can keep the network from being deleted.";
    let mut leftovers: Vec<_> =
        ids.iter().map(|id| Leftover::new("private link", id, note)).collect();
    let mut cause = None;
    if [&AZURE, &CONTROL_PLANE].contains(&side.kind) {
        let account = azure::account_in(read, object.namespace())?;
        leftovers = ids.iter().map(|id| azure::leftover(&account, id)).collect();
        cause = read
            .has_azure()
            .then(|| azure::gone::resources_gone(exam, &hold, &account, &ids))
            .flatten();
    }
    if leftovers.is_empty() {
        leftovers.push(Leftover::new("private link", &object.id, note));
    }
    if *side.kind == AWS && side.is_customers && !owner.is_down() {
        let release = Step::release(object, hold.clone()).leaving(leftovers.clone());
        cause = aws_credentials::invalid(read, object.namespace(), release);
    }
    match cause {
        Some(cause) => {
            exam.at_stake(&hold, leftovers);
            exam.report(
                controller::with_controller(cause, &owner)
                    .fact(symptoms::provenance(object, &hold))
                    .held_by(hold),
            );
        }
        None => Guard { hold, controller: &owner, leftovers }.explain(exam),
    }
    Ok(())
}

fn guarded_ids(read: &Reader, object: &Obj, side: &Side) -> Read<Vec<String>> {
    let links = match object.is(&CONTROL_PLANE) {
        true => read.seen(&AZURE.within(object.namespace()), |_| true)?,
        false => vec![object.clone()],
    };
    let ids = links.iter().flat_map(|link| {
        side.ids.iter().map(|field| read.view::<String>(link, &format!("/status/{field}")))
    });
    Ok(ids.collect::<Read<Vec<_>>>()?.into_iter().filter(|id| !id.is_empty()).collect())
}
