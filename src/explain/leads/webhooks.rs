//! A webhook that sees the removal of the finalizer, where no dry run can show what it does.

use super::{Held, Lead};
use crate::controller::backend;
use crate::diagnosis::{Admission, Advice};
use crate::model::{ObjectId, kinds};
use crate::rules::kubernetes::admission::webhook::{self, MUTATING, VALIDATING, Webhook};
use crate::text;

/// Returns the webhooks that see the update, and of which no dry run has shown what they say to the controller.
pub fn untested(Held { read, object, admission, .. }: Held) -> Vec<(ObjectId, Webhook)> {
    let is_untested = |it: &Webhook| match admission {
        Admission::NotAsked => true,
        Admission::Admits => it.depends_on_who_asks(),
        Admission::Refuses => false,
    };
    let covers = |it: &Webhook| is_untested(it) && it.covers(read, "UPDATE", object);
    webhook::all(read, &[&MUTATING, &VALIDATING], covers).unwrap_or_default()
}

pub fn suspect(held: Held) -> Option<Lead> {
    let Held { read, object, cause, admission, .. } = held;
    let found = untested(held);
    if admission == Admission::Admits {
        return found.iter().find_map(|(_, webhook)| {
            let server = backend::of(read, &webhook.service(read).filter(|_| webhook.fails_closed())?);
            let fact = "Its matchConditions look at who asks, so your accepted dry run shows nothing about the controller";
            server.is_down().then(|| Lead {
                headline: Some(format!("Webhook {} is down, and may refuse its controller's update", webhook.name)),
                advice: vec![server.fix()],
                facts: [fact.to_owned()].into_iter().chain(server.evidence).collect(),
                ..Lead::default()
            })
        });
    }
    let (configuration, _) = found.first()?;
    let names = Vec::from_iter(found.iter().map(|(_, webhook)| &webhook.name));
    let names = text::in_words(&names[..names.len().min(3)], "or");
    let fact = format!(
        "Removing a finalizer is an update, and {configuration} matches updates of this {}",
        object.id.kind
    );
    // Most of a Pod cannot change, so a webhook that adds to one makes the server refuse the update.
    let how = match object.is(&kinds::POD) && configuration.kind == MUTATING {
        true => "changes it on every update, which is then refused",
        false => "refuses the removal of its finalizer",
    };
    let test = [
        "--dry-run=server",
        "--type=json",
        "-p",
        r#"[{"op":"remove","path":"/metadata/finalizers/0"}]"#,
    ];
    let test = object.id.kubectl_with("patch", &test);
    let fix = "If it is refused, have the webhook leave updates of deleting objects alone.";
    Some(Lead {
        // An operator has many reasons for silence, and Kubernetes' own controllers have few.
        headline: cause.yields_to_admission.then(|| format!("Webhook {names} probably {how}")),
        facts: vec![fact],
        advice: vec![
            Advice::new("Try that update as a dry run, which changes nothing.", Some(test)),
            Advice::new(fix, Some(configuration.kubectl("describe"))),
        ],
        ..Lead::default()
    })
}
