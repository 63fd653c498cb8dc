//! What was wrong with the object before its deletion. A cleanup often trips over what was never made.

use super::{Held, Lead};
use crate::evidence;
use crate::messages::Message;
use crate::model::kinds;

pub fn before_the_deletion(Held { object, cause, .. }: Held) -> Option<Lead> {
    let is_quoted = |words: &str| cause.error.as_ref().is_some_and(|it| it.message.contains(words));
    let conditions = if object.is(&kinds::POD) { Vec::new() } else { object.conditions() };
    let failed = conditions.iter().find(|condition| {
        evidence::is_failing(condition)
            && Message::of_condition(object, condition).is_about_its_life(object)
            && !is_quoted(&condition.message)
    });
    let fact = match failed {
        Some(condition) => {
            format!("It was failing before the deletion: {}", evidence::state_of(condition))
        }
        None if object.field_if_saved("/status/phase")? == "Pending" => {
            "It is still Pending, so what its cleanup looks for may never have been made".to_owned()
        }
        None => return None,
    };
    Some(Lead { facts: vec![fact], ..Lead::default() })
}
