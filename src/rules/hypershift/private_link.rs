//! Private connectivity on AWS, Azure and GCP: one finalizer for each side. None reports a failed deletion.

use super::controllers;
use super::{CONTROL_PLANE, GROUP};
use crate::cloud::Provider;
use crate::diagnosis::{Hold, Leftover, RuleContext, Step};
use crate::evidence;
use crate::model::{Kind, Obj};
use crate::read::{Read, Reader};
use crate::rules::providers::{aws, azure};
use crate::rules::support::controller::{self, OwnedFinalizer};
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&AWS, &AZURE, &GCP, &CONTROL_PLANE]),
    phase: Phase::Specific,
    rules: &[],
    run,
};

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
        ids: &["endpointID", "securityGroupID"],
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

fn run(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;
    for side in SIDES.iter().filter(|side| object.is(side.kind)) {
        let hold = Hold::Finalizer(format!("{GROUP}/{}", side.finalizer));
        if cx.claim(&hold) {
            // One side that cannot be read does not hide the other.
            let _ = explain(cx, side, hold);
        }
    }
    Ok(())
}

fn explain(cx: &mut RuleContext, side: &Side, hold: Hold) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    let owner = match side.is_customers {
        true => controllers::control_plane_operator(read, object),
        false => controllers::OPERATOR.find(read, object),
    };
    let ids = guarded_ids(read, object, side)?;
    let note = "The endpoint, its DNS records or its service stay, and can keep the network from being deleted.";
    let mut leftovers: Vec<_> =
        ids.iter().map(|id| Leftover::new("private link", id, note)).collect();
    if *side.kind == AWS && side.is_customers {
        let names: Vec<String> = read.view(object, "/status/dnsNames")?;
        let note = "Delete only this record: its hosted zone is in use.";
        leftovers.extend(names.iter().map(|name| Leftover::new(Leftover::DNS_RECORD, name, note)));
    }
    let mut cause = None;
    if [&AZURE, &CONTROL_PLANE].contains(&side.kind) {
        let account = azure::account_in(read, object.namespace())?;
        leftovers = ids.iter().map(|id| azure::leftover(&account, id)).collect();
        cause = read
            .has_cloud(Provider::Azure)
            .then(|| azure::gone::resources_gone(read, object, &hold, &account, &ids))
            .flatten();
    }
    if leftovers.is_empty() {
        leftovers.push(Leftover::new("private link", &object.id, note));
    }
    if *side.kind == AWS && side.is_customers && !owner.is_down() {
        let release = Step::release(object, hold.clone()).leaving(leftovers.clone());
        cause = aws::credentials::invalid(read, &owner, release);
    }
    match cause {
        Some(cause) => {
            cx.leaves_if_forced(&hold, leftovers);
            cx.report(
                controller::with_controller(cause, &owner)
                    .detail(evidence::field_manager(object, &hold))
                    .held_by(hold),
            );
        }
        None => OwnedFinalizer { hold, controller: &owner, leftovers }.explain(cx),
    }
    Ok(())
}

fn guarded_ids(read: &Reader, object: &Obj, side: &Side) -> Read<Vec<String>> {
    let links = match object.is(&CONTROL_PLANE) {
        true => read.list(&AZURE.within(object.namespace()), |_| true)?,
        false => vec![object.clone()],
    };
    let ids = links.iter().flat_map(|link| {
        side.ids.iter().map(|field| read.view::<String>(link, &format!("/status/{field}")))
    });
    Ok(ids.collect::<Read<Vec<_>>>()?.into_iter().filter(|id| !id.is_empty()).collect())
}
