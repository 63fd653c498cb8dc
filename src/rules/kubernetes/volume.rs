//! A volume that its driver has not detached or deleted.

use super::in_use;
use crate::diagnosis::{Cause, Hold, Leftover, Rule, RuleContext};
use crate::model::{Kind, Obj, kinds};
use crate::read::Read;
use crate::rules::support::liveness::controller_lookup::{self, Hints};
use crate::rules::support::{Check, Kinds, Phase, controller, evidence};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::PV, &ATTACHMENT]),
    phase: Phase::Controller,
    rules: &[&ATTACHED, &NOT_DELETED],
    run,
};

static ATTACHED: Rule = Rule {
    id: "storage/attached",
    title: "The volume is still attached",
    explanation: "The CSI attacher keeps a volume until its VolumeAttachments are gone, and each of \
        those until the disk is detached. Forced, the disk stays attached while Kubernetes thinks it free.",
    fixes: &["Stop its Pod, fix the detach error, or restore the driver."],
    remedies: &[],
    reference: "https://github.com/kubernetes-csi/external-attacher/blob/HEAD/doc/development.md",
};

static NOT_DELETED: Rule = Rule {
    id: "storage/not-deleted",
    title: "The backing volume has not been deleted",
    explanation: "The provisioner keeps a PersistentVolume until it has deleted the disk behind it. \
        Forced, that disk and its data stay; the receipt then keeps its handle.",
    fixes: &["Restore the driver, or fix the error in the volume's Events."],
    remedies: &[],
    reference: "https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md",
};

static ATTACHMENT: Kind = Kind::of("storage.k8s.io", "VolumeAttachment");

const ATTACHER: &str = "external-attacher/";
const PROVISIONERS: [&str; 2] =
    ["external-provisioner.volume.kubernetes.io/finalizer", "kubernetes.io/pv-controller"];

fn run(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;

    // Detaching comes before deleting.
    for hold in cx.unclaimed().into_iter().filter(|hold| hold.key().starts_with(ATTACHER)) {
        cx.claim(&hold);
        cx.leaves_if_forced(
            &hold,
            [Leftover::new("attachment", &object.id, "The disk may stay attached to its Node.")],
        );
        if object.is(&ATTACHMENT) { not_detached(cx, hold)? } else { attached(cx, hold)? }
    }
    for hold in PROVISIONERS.map(Hold::finalizer) {
        if cx.claim(&hold) {
            not_deleted(cx, hold)?;
        }
    }
    Ok(())
}

fn attached(cx: &mut RuleContext, hold: Hold) -> Read<()> {
    let (read, volume) = (cx.read, cx.object);
    let attachments = read.list_complete(&ATTACHMENT.everywhere(), |it| {
        it.field("/spec/source/persistentVolumeName").is_some_and(|name| name == volume.name())
    })?;
    let (leaving, staying): (Vec<Obj>, Vec<Obj>) =
        attachments.into_iter().partition(|it| it.is_deleting());
    if leaving.is_empty() && staying.is_empty() {
        let cause = with_driver(
            cx,
            Cause::variant(&ATTACHED, "unreleased", "The attacher has not released the volume"),
            &hold,
        );
        cx.report(cause.forceable());
    }
    cx.waits_for("its VolumeAttachment", leaving);
    for attachment in staying {
        let node: String = read.view(&attachment, "/spec/nodeName")?;
        let cause =
            Cause::new(&ATTACHED).held_by(hold.clone()).with_related([attachment.id.clone()]);
        let cause =
            cause.fact(format!("{} attaches {} to Node {node}", attachment.id, volume.name()));
        cx.report(cause.fix("Stop the Pod that uses it; Kubernetes then detaches it."));
    }
    Ok(())
}

fn not_detached(cx: &mut RuleContext, hold: Hold) -> Read<()> {
    let error: Option<String> = cx.read.view(cx.object, "/status/detachError/message")?;
    let cause = Cause::variant(&ATTACHED, "undetached", "The driver has not detached the volume");
    let cause = cause.facts(error.map(|error| format!("Detaching fails: {error}")));
    cx.report(with_driver(cx, cause, &hold).forceable());
    Ok(())
}

fn not_deleted(cx: &mut RuleContext, hold: Hold) -> Read<()> {
    let (read, volume) = (cx.read, cx.object);
    let handle: Option<String> = read.view(volume, "/spec/csi/volumeHandle")?;
    let id = handle.unwrap_or_else(|| volume.id.to_string());
    cx.leaves_if_forced(
        &hold,
        [Leftover::new("disk", &id, "It stays, with its data, and is still billed.")],
    );
    if !cx.is_explained() && in_use::claim_of_volume(read, volume)?.is_empty() {
        let cause = Cause::new(&NOT_DELETED).fact(format!("{} is backed by {id}", volume.name()));
        cx.report(with_driver(cx, cause, &hold).forceable());
    }
    Ok(())
}

/// Adds what the object's Events and its CSI sidecar's Lease show.
fn with_driver(cx: &RuleContext, cause: Cause, hold: &Hold) -> Cause {
    let (read, object) = (cx.read, cx.object);
    let cause = cause
        .held_by(hold.clone())
        .showing(evidence::failure_reports(read, object))
        .fact(evidence::field_manager(object, hold));
    let named = ["/spec/csi/driver", "/spec/attacher"]
        .iter()
        .find_map(|place| object.field(place)?.as_str());
    let Some(driver) = named else {
        return cause.fix("Check kube-controller-manager and the volume's Events.");
    };
    let prefix = if hold.key().starts_with(ATTACHER) { "external-attacher-leader-" } else { "" };
    let (title, leases) =
        (format!("the driver {driver}"), [format!("{prefix}{}", driver.replace('.', "-"))]);
    let found = controller_lookup::find(
        read,
        object,
        hold.key(),
        &Hints { title: Some(&title), workloads: &[], leases: &leases },
    );
    controller::with_controller(cause, &found.liveness)
        .outlook(found.outlook())
        .advise(found.liveness.fix())
}
