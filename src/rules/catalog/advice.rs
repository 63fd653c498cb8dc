//! An entry's advice, and the states in which it holds.

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};

use super::state::{Conditions, Fields};
use crate::controller::Controller;
use crate::diagnosis::Cause;
use crate::messages::has_words;
use crate::model::Object;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Advice {
    pub text: String,
    controller: Option<ControllerIs>,
    /// Patterns, one of which its error must match.
    #[serde(default)]
    errors: Vec<String>,
    /// Fields, and patterns that their values must match.
    #[serde(default, rename = "where")]
    matching: Fields,
    /// Conditions, and the status with which it no longer holds.
    #[serde(default)]
    unless_conditions: Conditions,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ControllerIs {
    /// Or not seen to be down.
    Running,
    Down,
}

pub fn text_or_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Advice>, D::Error> {
    struct Either;
    impl<'de> Visitor<'de> for Either {
        type Value = Vec<Advice>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a sentence, or a list whose items have `text`")
        }

        fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Advice { text: text.to_owned(), ..Advice::default() }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(items))
        }
    }
    input.deserialize_any(Either)
}

pub fn fits_error(patterns: &[String], error: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| has_words(pattern, error))
}

impl Advice {
    fn holds(&self, object: &Object, controller: &Controller, cause: &Cause) -> bool {
        let is_down = controller.is_down() || controller.is_missing();
        self.controller.is_none_or(|wanted| matches!(wanted, ControllerIs::Down) == is_down)
            && fits_error(&self.errors, cause.error.as_ref().map_or("", |it| &it.message))
            && self.matching.all_hold(object)
            && !self.unless_conditions.any_holds(object)
    }
}

/// Advice for this very error or state comes before the general kind.
pub fn add(cause: Cause, advice: &[Advice], object: &Object, controller: &Controller) -> Cause {
    let holding: Vec<_> = advice.iter().filter(|it| it.holds(object, controller, &cause)).collect();
    let (specific, general): (Vec<&Advice>, Vec<_>) =
        holding.into_iter().partition(|it| !it.errors.is_empty() || !it.matching.0.is_empty());
    // Without a command, generic advice adds nothing to advice for this very error, or to any for a running controller.
    let is_replaced = !specific.is_empty()
        || controller.is_running() && !general.is_empty() && cause.error.is_none();
    let mut cause = cause;
    cause.advice.retain(|advice| !(is_replaced && advice.is_generic && advice.kubectl.is_none()));
    let cause = specific.iter().rev().fold(cause, |cause, it| cause.fix_first(&it.text));
    general.iter().fold(cause, |cause, it| cause.fix(&it.text))
}
