//! A webhook that refuses the user's dry run may exempt a controller. One that fails to remove its finalizer is not exempt.

use crate::diagnosis::{Admission, Cause, Explaining, Origin};

pub fn explains_the_delay(cx: &mut Explaining) {
    // Kubernetes' own controllers do not say that they fail, and otherwise take only seconds.
    let fails_to_release = |cause: &Cause| {
        let error = cause.error.as_ref().filter(|it| !it.is_wait && cause.is_inconclusive());
        cause.yields_to_admission || error.is_some_and(|it| it.message.contains("finalizer"))
    };
    if cx.admission != Admission::Refuses {
        return;
    }
    let Some(delayed) = cx.hide(fails_to_release) else { return };
    let who = delayed.controller.as_ref().map_or("Kubernetes", |it| &it.name);
    cx.reword(|cause| {
        let Origin::Webhook(name) = &cause.origin else { return cause };
        let summary = format!("Admission webhook {name} refuses updates, which probably keeps {who} from removing its finalizer");
        let said = delayed.error.iter().flat_map(|it| Some(format!("From {}: {}", it.sources.first()?, it.message)));
        cause.retitled(who, summary).facts(said)
    });
}
