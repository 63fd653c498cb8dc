//! A Pod can stick with no finalizer at all: its kubelet must confirm that it has stopped.

use crate::cluster::{Read, kinds};
use crate::diagnosis::{Cause, Cost, Exam, Outlook, Rule, symptoms};
use crate::rules::Check;
use crate::text::duration;

pub static CHECK: Check = Check { rules: &[&GRACE, &NODE_DOWN, &NODE_GONE, &KUBELET], run };

const LIFECYCLE: &str = "https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/";

static GRACE: Rule = Rule {
    id: "pod/grace",
    title: "A Pod is in its grace period",
    explanation: "Its containers have been asked to stop, and have until the deletion timestamp. That is \
        not stuck at any age. In a terminating namespace nothing else is deleted until the Pods have gone.",
    remedies: &[(Cost::Manual, "Wait, or delete it again with a shorter grace period.")],
    reference: LIFECYCLE,
};

static NODE_DOWN: Rule = Rule {
    id: "pod/node-not-ready",
    title: "The Pod's Node does not answer",
    explanation: "Only its kubelet can confirm that a Pod has stopped. Neither way out stops the \
        process: if the Node is merely cut off, the Pod runs on beside its replacement.",
    remedies: &[
        (Cost::Manual, "Bring the Node back."),
        (
            Cost::Manual,
            "Once the Node is known to be off, taint it out of service or force-delete the Pod.",
        ),
    ],
    reference: "https://kubernetes.io/docs/concepts/cluster-administration/node-shutdown/",
};

static NODE_GONE: Rule = Rule {
    id: "pod/node-gone",
    title: "The Pod's Node no longer exists",
    explanation: "The Pod garbage collector removes such Pods by itself, in about a minute.",
    remedies: &[(
        Cost::Manual,
        "Wait. If it stays, check that kube-controller-manager is healthy.",
    )],
    reference: LIFECYCLE,
};

static KUBELET: Rule = Rule {
    id: "pod/not-stopped",
    title: "The kubelet has not confirmed that the Pod stopped",
    explanation: "Its grace period is over. A container that cannot be killed, or a volume or network \
        that cannot be torn down, shows in its Events.",
    remedies: &[(Cost::Manual, "Read the kubelet's log on its Node.")],
    reference: LIFECYCLE,
};

fn run(exam: &mut Exam) -> Read<()> {
    let (read, pod) = (exam.read, exam.object);
    let is_graceful = pod.is(&kinds::POD)
        && pod.meta.deletion_grace_period_seconds.is_some_and(|grace| grace > 0);
    let Some(due) = pod.meta.deletion_timestamp.filter(|_| is_graceful) else { return Ok(()) };
    if due > read.now() {
        // Finalizers' controllers usually wait for the Pod to stop, so they are not at fault yet.
        exam.unclaimed().iter().for_each(|hold| _ = exam.claim(hold));
        let left = duration::brief(duration::between(read.now(), due));
        let cause = Cause::new(&GRACE, GRACE.title)
            .waiting_for("its grace period")
            .outlook(Outlook::Passing);
        exam.report(cause.fact(format!("{} has {left} left", pod.id)).repair("Wait."));
        return Ok(());
    }
    let id = kinds::NODE.id("", &read.view::<String>(pod, "/spec/nodeName")?);
    let late = format!("{} is past its grace period, on {id}", pod.id);
    let node = if id.name.is_empty() { Ok(None) } else { read.aside(|| read.get(&id)) };
    let cause = match node {
        Ok(None) => Cause::new(&NODE_GONE, NODE_GONE.title)
            .fact(late)
            .fact(format!("{id} does not exist"))
            .repair(NODE_GONE.remedies[0].1),
        Ok(Some(node)) if !node.condition("Ready").is_some_and(|ready| ready.is_true()) => {
            let taint = [
                "taint",
                "node",
                &id.name,
                "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute",
            ];
            Cause::new(&NODE_DOWN, format!("{id} does not answer"))
                .facts(symptoms::condition(&node, "Ready"))
                .fact(late)
                .hopeless()
                .repair("Bring the Node back.")
                .repair_with(
                    "If it is known to be off, mark it out of service.",
                    taint.map(str::to_owned).into(),
                )
                .repair_with(
                    "Or force-delete the Pod, which does not stop it.",
                    pod.id.kubectl_with("delete", &["--grace-period=0", "--force"]),
                )
        }
        _ => Cause::new(&KUBELET, KUBELET.title)
            .fact(late)
            .facts(
                symptoms::warnings(read, pod).iter().take(3).map(|warning| warning.describe(pod)),
            )
            .repair(KUBELET.remedies[0].1),
    };
    exam.report(
        cause
            .waiting_for(id.to_string())
            .origin(&id)
            .blaming([id].into_iter().filter(|id| !id.name.is_empty())),
    );
    Ok(())
}
