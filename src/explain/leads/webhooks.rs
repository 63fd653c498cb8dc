//! A webhook that sees the removal of the finalizer, where no dry run can show what it does.

use super::{Held, Lead};
use crate::diagnosis::{Admission, Advice};
use crate::model::kinds;
use crate::rules::kubernetes::admission::webhook::{self, MUTATING, VALIDATING};
use crate::text;

pub fn suspect(Held { read, object, cause, admission, .. }: Held) -> Option<Lead> {
    if admission != Admission::NotAsked {
        return None;
    }
    let covers = |it: &webhook::Webhook| it.covers(read, "UPDATE", object);
    let found = webhook::all(read, &[&MUTATING, &VALIDATING], covers).ok()?;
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
