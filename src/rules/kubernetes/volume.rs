//! A volume that its driver has not detached or deleted.

use serde::Deserialize;

use super::in_use;
use crate::controller::{Controller, Spec, State};
use crate::diagnosis::{Cause, Evidence, Hold, Leftover, Origin, Rule, RuleContext};
use crate::evidence;
use crate::messages::Errors;
use crate::model::{Obj, Object, kinds};
use crate::read::{By, Read, Reader};
use crate::rules::support::{Check, Kinds, Phase, controller};

pub static CHECK: Check = Check {
    kinds: Kinds::Only(&[&kinds::PV, &kinds::VOLUME_ATTACHMENT]),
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

const ATTACHER: &str = "external-attacher/";
pub const PROVISIONERS: [&str; 2] =
    ["external-provisioner.volume.kubernetes.io/finalizer", "kubernetes.io/pv-controller"];

fn run(cx: &mut RuleContext) -> Read<()> {
    let object = cx.object;

    // Detaching comes before deleting. A read that fails there must not leave the provisioner's finalizer unclaimed.
    let mut detaching = Ok(());
    for hold in cx.unclaimed().into_iter().filter(|hold| hold.key().starts_with(ATTACHER)) {
        cx.claim(&hold);
        cx.leaves_if_forced(
            &hold,
            [Leftover::new("attachment", &object.id, "The disk may stay attached to its Node.")],
        );
        let check = if object.is(&kinds::VOLUME_ATTACHMENT) { not_detached } else { attached };
        detaching = detaching.and_then(|()| check(cx, hold));
    }
    for hold in PROVISIONERS.map(Hold::finalizer) {
        if cx.claim(&hold) && detaching.is_ok() {
            not_deleted(cx, hold)?;
        }
    }
    detaching
}

fn attached(cx: &mut RuleContext, hold: Hold) -> Read<()> {
    let (read, volume) = (cx.read, cx.object);
    const VOLUME: &str = "/spec/source/persistentVolumeName";
    let ties = [(By::Field(VOLUME), volume.name())];
    let attachments =
        read.list_tied_complete(&kinds::VOLUME_ATTACHMENT.everywhere(), &ties, |it| {
            it.field(VOLUME).is_some_and(|name| name == volume.name())
        })?;
    let (leaving, staying): (Vec<Obj>, Vec<Obj>) =
        attachments.into_iter().partition(|it| it.is_deleting());
    if leaving.is_empty() && staying.is_empty() {
        let cause = with_driver(
            cx,
            Cause::variant(&ATTACHED, "unreleased", "The attacher has not released the volume"),
            &hold,
        );
        cx.report(cause.stalled());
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
    let cause = with_driver(
        cx,
        Cause::variant(&ATTACHED, "undetached", "The driver has not detached the volume"),
        &hold,
    );
    let node = kinds::NODE.id("", &cx.read.view::<String>(cx.object, "/spec/nodeName")?);
    let absence = cx.read.unreported(|read| {
        let is_gone = !node.name.is_empty() && read.seems_absent(&node).unwrap_or(false);

        Evidence::from_iter(is_gone.then(|| format!("{node} was not found")))
    });
    let cause = match absence.lines().first() {
        Some(fact) if cause.controller.as_ref().is_some_and(|it| it.state == State::Running || it.state == State::NotKnown) => cause
            .retitled(&node, format!("{node} is gone, so the driver cannot detach the volume from it"))
            .fact_first(fact)
            .without_advice()
            .fix("Check in your cloud or storage system that the disk is detached; only then remove the finalizer."),
        _ => cause.showing(absence),
    };
    cx.report(cause.if_forced("The disk may then stay attached.").stalled());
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
        cx.report(with_driver(cx, cause, &hold).stalled());
    }
    Ok(())
}

/// Adds what the object's Events and its CSI sidecar's Lease show.
fn with_driver(cx: &RuleContext, cause: Cause, hold: &Hold) -> Cause {
    let (read, object) = (cx.read, cx.object);
    let cause = cause.held_by(hold.clone()).detail(evidence::field_manager(object, hold));
    let named = ["/spec/csi/driver", "/spec/attacher"]
        .iter()
        .find_map(|place| object.field(place)?.as_str());
    let Some(driver) = named else {
        let cause = Errors::of(read, object, None).lead(read, object, cause, "the volume plugin");
        return cause.fix("Check kube-controller-manager and the volume's Events.");
    };
    let prefix = if hold.key().starts_with(ATTACHER) { "external-attacher-leader-" } else { "" };
    let (title, lease) =
        (format!("the driver {driver}"), format!("{prefix}{}", driver.replace('.', "-")));
    let spec = Spec { title: Some(&title), leases: &[&lease], ..Spec::UNKNOWN };
    let found = spec.find_for(read, object, Some(hold.key()));
    let errors = read.optional(|read| Errors::of(read, object, Some(&with_sidecars(read, &found))));
    let cause = match errors.failure() {
        // A driver that reports errors is at work, wherever it runs.
        Some(_) if !found.is_running() => {
            let cause = errors.lead(read, object, cause, &title).run_by(found.as_reported());
            return cause.or_documented_fix();
        }
        Some(_) => errors.lead(read, object, cause, &title),
        None if errors.has_given_up() => errors.lead(read, object, cause, &title),
        None if found.is_down() || found.is_missing() => {
            let summary = format!("{}: {title} {}", cause.summary, found.predicate());
            let cause = Errors::of(read, object, None).explain_without_fix(read, object, cause);
            controller::with_errors(cause.retitled(&summary, &summary), cx, &found)
        }
        None => errors.explain_without_fix(read, object, cause),
    };
    let (cause, fix) = (controller::with_controller(cause, &found), found.fix());
    let adds_nothing = fix.is_generic && fix.kubectl.is_none() && !cause.advice.is_empty();
    if adds_nothing { cause } else { cause.advise(fix) }.outlook(found.outlook())
}

/// A sidecar's Lease names no Pod. Another driver's log does no harm, since it never names this volume.
fn with_sidecars(read: &Reader, driver: &Controller) -> Controller {
    #[derive(Default, Deserialize)]
    struct Container {
        name: String,
    }
    let mut driver = driver.clone();
    if let (Origin::Object(place), true) =
        (driver.origin(), driver.is_running() && driver.pods.is_empty())
    {
        let has_sidecar = |pod: &Object| {
            let containers: Vec<Container> = read.view(pod, "/spec/containers").unwrap_or_default();
            containers
                .iter()
                .any(|it| it.name.ends_with("provisioner") || it.name.ends_with("attacher"))
        };
        driver.pods =
            read.list(&kinds::POD.within(&place.namespace), has_sidecar).unwrap_or_default();
    }
    driver
}
