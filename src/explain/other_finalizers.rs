//! A controller may say that it waits for the object's other finalizers. Its own is then not the cause.

use crate::diagnosis::{Cause, Explaining};
use crate::text;

pub fn go_first(cx: &mut Explaining) {
    let all = &cx.object.meta.finalizers;
    let sorted = |cause: &Cause| {
        let said = &cause.error.as_ref().filter(|it| it.is_wait)?.message;
        Some((said.clone(), awaited(said, all)?))
    };
    let Some((said, awaited)) = cx.inconclusive().find_map(sorted) else { return };
    let waiting: Vec<_> = all.iter().filter(|it| !awaited.contains(it)).collect();
    cx.revise(|mut cause| {
        let Some(hold) = cause.hold.clone() else { return Some(cause) };
        let repeats = cause.error.as_ref().is_some_and(|it| it.message == said);
        if !repeats {
            return Some(cause);
        }
        if waiting.iter().any(|it| *it == hold.key()) {
            return None;
        }
        // The words are those of the controller that waits.
        let name = cause.controller.as_ref().map_or("its controller", |it| &it.name);
        let summary =
            format!("Its other finalizers wait for {}, which {name} has not removed", hold.key());
        let fact = format!("{} can come off only after it", text::some_of(&waiting, 3));
        cause.error = None;
        Some(cause.retitled(hold.key(), summary).fact_first(fact).detail(&said).explained())
    });
}

/// Returns the finalizers that the message names, or after "except" the others. It is `None` for none or all.
fn awaited<'a>(said: &str, all: &'a [String]) -> Option<Vec<&'a String>> {
    let lower = said.to_lowercase();
    let (before, after) = lower.split_once("finalizer")?;
    let is_inverted = ["except", "other than"].iter().any(|it| after.contains(it));
    let is_named = |finalizer: &str| {
        let mut words = said.split(|it: char| !it.is_alphanumeric() && !"./-_".contains(it));
        words.any(|word| word.trim_end_matches('.') == finalizer)
    };
    let awaited: Vec<_> = all.iter().filter(|it| is_named(it) != is_inverted).collect();
    // "Waiting for X before removing finalizer Y" names its own.
    let is_about_them = before
        .rsplit_once("waiting for ")
        .is_some_and(|(_, it)| it.split_whitespace().count() <= 2);
    (is_about_them && (1..all.len()).contains(&awaited.len())).then_some(awaited)
}
