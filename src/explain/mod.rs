//! Guesses at what lies behind a cause that says only that a controller has not finished.
//!
//! A guess is shown as one, and changes no plan. Nothing that decides, plans or writes imports this module.

mod advice;
mod awaited;
mod aws_holders;
mod cluster_label;
mod deleting;
mod leads;
mod link;
mod links;
mod mentioned;
mod node;
mod node_agent;
mod other_finalizers;
mod outdated;
mod refusal;
mod silence;
mod trouble;
mod users;
mod waits;
mod words;

use crate::rules::{Catalog, Registry};

/// Returns the rules, with these explanations added to what they find.
pub fn registry(catalog: Catalog) -> Registry {
    Registry::new(catalog, |cx| {
        refusal::explains_the_delay(cx);
        if waits::follow(cx).is_ok() {
            leads::follow(cx);
        }
        let (read, object) = (cx.read, cx.object);
        cx.reword(|cause| {
            let cause = node_agent::add(read, object, aws_holders::add(read, object, cause));
            advice::check(read, object, cause)
        });
    })
}
