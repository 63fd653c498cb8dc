//! A webhook that refuses the user's dry run may exempt a controller. Kubernetes' own delay shows that it does not.

use crate::diagnosis::{Admission, Explaining, Origin};

pub fn explains_kubernetes_silence(cx: &mut Explaining) {
    if cx.admission != Admission::Refuses {
        return;
    }
    let Some(silent) = cx.hide(|cause| cause.yields_to_admission) else { return };
    cx.reword(|cause| {
        let Origin::Webhook(name) = &cause.origin else { return cause };
        let summary = format!(
            "Admission webhook {name} refuses updates, which probably keeps Kubernetes from removing its finalizer"
        );
        let said = silent.error.iter().flat_map(|error| &error.sources);
        cause.retitled("silence", summary).facts(said.map(|place| format!("An error about it stands in {place} too")))
    });
}
