//! A volume that its driver has not detached or deleted.

use super::in_use;
use crate::cluster::{Kind, Obj, Read, kinds};
use crate::diagnosis::liveness::detective::{self, Hints};
use crate::diagnosis::{Cause, Cost, Exam, Hold, Leftover, Rule, symptoms};
use crate::rules::{Check, controller};

pub static CHECK: Check = Check { rules: &[&ATTACHED, &NOT_DELETED], run };

static ATTACHED: Rule = Rule {
    id: "storage/attached",
    title: "The volume is still attached",
    explanation: "The CSI attacher keeps a volume until its VolumeAttachments are gone, and each of \
        those until the disk is detached. Forced, the disk stays attached while Kubernetes thinks it free.",
    remedies: &[(Cost::Manual, "Stop its Pod, mend the detach error, or restore the driver.")],
    reference: "https://github.com/kubernetes-csi/external-attacher/blob/HEAD/doc/development.md",
};

static NOT_DELETED: Rule = Rule {
    id: "storage/not-deleted",
    title: "The backing volume has not been deleted",
    explanation: "The provisioner keeps a PersistentVolume until it has deleted the disk behind it. \
        Forced, that disk and its data stay; the receipt then keeps its handle.",
    remedies: &[(Cost::Manual, "Restore the driver, or mend the error in the volume's Events.")],
    reference: "https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md",
};

static ATTACHMENT: Kind = Kind::of("storage.k8s.io", "VolumeAttachment");

const ATTACHER: &str = "external-attacher/";
const PROVISIONERS: [&str; 2] =
    ["external-provisioner.volume.kubernetes.io/finalizer", "kubernetes.io/pv-controller"];

fn run(exam: &mut Exam) -> Read<()> {
    let object = exam.object;
    if !object.is(&kinds::VOLUME) && !object.is(&ATTACHMENT) {
        return Ok(());
    }
    // Detaching comes before deleting.
    for hold in exam.unclaimed().into_iter().filter(|hold| hold.key().starts_with(ATTACHER)) {
        exam.claim(&hold);
        exam.at_stake(
            &hold,
            [Leftover::new("attachment", &object.id, "The disk may stay attached to its Node.")],
        );
        if object.is(&ATTACHMENT) { not_detached(exam, hold)? } else { attached(exam, hold)? }
    }
    for hold in PROVISIONERS.map(Hold::finalizer) {
        if exam.claim(&hold) {
            not_deleted(exam, hold)?;
        }
    }
    Ok(())
}

fn attached(exam: &mut Exam, hold: Hold) -> Read<()> {
    let (read, volume) = (exam.read, exam.object);
    let attachments = read.select(&ATTACHMENT.everywhere(), |it| {
        it.field("/spec/source/persistentVolumeName").is_some_and(|name| name == volume.name())
    })?;
    let (leaving, staying): (Vec<Obj>, Vec<Obj>) =
        attachments.into_iter().partition(|it| it.is_deleting());
    if leaving.is_empty() && staying.is_empty() {
        let cause = with_driver(
            exam,
            Cause::new(&ATTACHED, "The attacher has not released the volume"),
            &hold,
        );
        exam.report(cause.forceable());
    }
    exam.waits_for("its VolumeAttachment", leaving);
    for attachment in staying {
        let node: String = read.view(&attachment, "/spec/nodeName")?;
        let cause = Cause::new(&ATTACHED, ATTACHED.title)
            .held_by(hold.clone())
            .blaming([attachment.id.clone()]);
        let cause =
            cause.fact(format!("{} attaches {} to Node {node}", attachment.id, volume.name()));
        exam.report(cause.repair("Stop the Pod that uses it; Kubernetes then detaches it."));
    }
    Ok(())
}

fn not_detached(exam: &mut Exam, hold: Hold) -> Read<()> {
    let error: Option<String> = exam.read.view(exam.object, "/status/detachError/message")?;
    let cause = Cause::new(&ATTACHED, "The driver has not detached the volume");
    let cause = cause.facts(error.map(|error| format!("Detaching fails: {error}")));
    exam.report(with_driver(exam, cause, &hold).forceable());
    Ok(())
}

fn not_deleted(exam: &mut Exam, hold: Hold) -> Read<()> {
    let (read, volume) = (exam.read, exam.object);
    let handle: Option<String> = read.view(volume, "/spec/csi/volumeHandle")?;
    let id = handle.unwrap_or_else(|| volume.id.to_string());
    exam.at_stake(
        &hold,
        [Leftover::new("disk", &id, "It stays, with its data, and is still billed.")],
    );
    if !exam.is_explained() && in_use::claim_of_volume(read, volume)?.is_empty() {
        let cause = Cause::new(&NOT_DELETED, NOT_DELETED.title)
            .fact(format!("{} is backed by {id}", volume.name()));
        exam.report(with_driver(exam, cause, &hold).forceable());
    }
    Ok(())
}

/// Adds what the object's Events and its CSI sidecar's Lease show.
fn with_driver(exam: &Exam, cause: Cause, hold: &Hold) -> Cause {
    let (read, object) = (exam.read, exam.object);
    let cause = cause
        .held_by(hold.clone())
        .facts(symptoms::complaints(read, object))
        .fact(symptoms::provenance(object, hold));
    let named = ["/spec/csi/driver", "/spec/attacher"]
        .iter()
        .find_map(|place| object.field(place)?.as_str());
    let Some(driver) = named else {
        return cause.repair("Check kube-controller-manager and the volume's Events.");
    };
    let prefix = if hold.key().starts_with(ATTACHER) { "external-attacher-leader-" } else { "" };
    let (title, leases) =
        (format!("the driver {driver}"), [format!("{prefix}{}", driver.replace('.', "-"))]);
    let found = detective::investigate(
        read,
        object,
        hold.key(),
        &Hints { title: Some(&title), workloads: &[], leases: &leases },
    );
    controller::with_controller(cause, &found.liveness)
        .outlook(found.outlook())
        .advise(found.liveness.repair())
}
