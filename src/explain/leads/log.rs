//! An error in the controller's log that is not shown to be about the object, and may be.

use super::{Held, Lead};
use crate::diagnosis::{Advice, Reports};
use crate::messages::{self, Closeness};

pub fn errors(Held { read, object, said, subject, .. }: Held) -> Option<Lead> {
    let (closeness, error) = messages::closest_error(read, &said.pods, object)?;
    if closeness == Closeness::AboutAnother {
        let fact = format!("Its controller keeps failing at another object: {}", error.text);
        let facts = Vec::from_iter((said.reports == Reports::Nothing).then_some(fact));
        return Some(Lead { facts, ..Lead::default() });
    }
    let is_meant = closeness == Closeness::HasItsName || said.reports == Reports::Nothing;
    let gist = messages::gist(&error.text);
    let look = error.pod()?.kubectl_logs();
    let fix = error
        .fix()
        .unwrap_or("See whether that error is about this object, and fix it.".to_owned());
    Some(Lead {
        headline: is_meant
            .then(|| format!("{subject} has logged an error that may be the reason: {gist}")),
        facts: vec![error.line()],
        advice: vec![Advice::new(&fix, Some(look))],
        ..Lead::default()
    })
}
