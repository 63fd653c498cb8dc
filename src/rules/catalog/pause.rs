//! A pause or a protection that an entry knows to hold a deletion.

use jiff::Timestamp;

use super::format::{Entry, Pause};
use super::path::FieldPath;
use crate::diagnosis::Cause;
use crate::model::Object;
use crate::rules::support::controller;

pub fn find<'a>(object: &Object, entry: &'a Entry, now: Timestamp) -> Option<&'a Pause> {
    let deleted = object.deleting_since().unwrap_or(now);
    let is_since_deletion = |field: &FieldPath| {
        let mut times = field.values_in(object).into_iter();
        times.any(|time| time.parse::<Timestamp>().is_ok_and(|time| time >= deleted))
    };
    entry.pauses.iter().find(|pause| {
        pause.value.is_at(&pause.field, object)
            && !pause.unless.any_holds(object)
            && !pause.unless_since_deletion.iter().any(is_since_deletion)
    })
}

pub fn cause(object: &Object, Pause { field, name, fix, .. }: &Pause, title: &str) -> Cause {
    let annotation = field.annotation();
    let name = name
        .clone()
        .or(annotation.map(|key| format!("Annotation {key}")))
        .unwrap_or_else(|| format!("{field}: {}", field.values_in(object).join(", ")));
    let cause = controller::paused(title, &name, true).permanent();
    let caution = match object.is_deleting() {
        true => format!(
            "If it is really meant to go, remove that setting; {title} then does its cleanup."
        ),
        false => "Remove that setting first, unless it was set on purpose.".to_owned(),
    };
    match (fix, annotation) {
        (Some(fix), _) => cause.fix_with(fix, object.id.kubectl("edit")),
        (None, Some(key)) => {
            cause.fix_with(caution, object.id.kubectl_with("annotate", &[&format!("{key}-")]))
        }
        (None, None) => cause.fix_with(caution, object.id.kubectl("edit")),
    }
}
