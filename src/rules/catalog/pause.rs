//! A pause or a protection that an entry knows to hold a deletion.

use super::format::{Entry, Pause};
use crate::diagnosis::Cause;
use crate::model::Object;
use crate::rules::support::controller;

pub fn cause(object: &Object, entry: &Entry, title: &str) -> Option<Cause> {
    let holds = |it: &&Pause| {
        it.field.matches(object, &it.value)
            && !it.unless.iter().any(|(path, value)| path.matches(object, value))
    };
    let Pause { field, name, fix, .. } = entry.pauses.iter().find(holds)?;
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
    let cause = match (fix, annotation) {
        (Some(fix), _) => cause.fix_with(fix, object.id.kubectl("edit")),
        (None, Some(key)) => {
            cause.fix_with(caution, object.id.kubectl_with("annotate", &[&format!("{key}-")]))
        }
        (None, None) => cause.fix_with(caution, object.id.kubectl("edit")),
    };
    Some(cause)
}
