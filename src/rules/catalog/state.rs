//! What a rule file expects of an object's fields and conditions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::path::FieldPath;
use crate::model::Object;

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub enum Expected {
    Pattern(String),
    /// This is written `null`.
    Absent,
    /// This is written `[]`.
    EmptyList,
    OneOf(Vec<Expected>),
}

impl TryFrom<Value> for Expected {
    type Error = &'static str;

    fn try_from(written: Value) -> Result<Self, Self::Error> {
        Ok(match written {
            Value::String(pattern) => Self::Pattern(pattern),
            // YAML reads an unquoted `True` as a boolean too, and does not say how it was spelt.
            Value::Bool(value) => {
                let spellings =
                    if value { ["true", "True", "TRUE"] } else { ["false", "False", "FALSE"] };
                Self::OneOf(spellings.map(|it| Self::Pattern(it.to_owned())).into())
            }
            Value::Number(number) => Self::Pattern(number.to_string()),
            Value::Null => Self::Absent,
            Value::Array(items) if items.is_empty() => Self::EmptyList,
            Value::Array(items) => {
                Self::OneOf(items.into_iter().map(Self::try_from).collect::<Result<_, _>>()?)
            }
            Value::Object(_) => return Err("a value is a pattern, a list of patterns, [] or null"),
        })
    }
}

impl Expected {
    pub fn is_at(&self, path: &FieldPath, object: &Object) -> bool {
        match self {
            Self::Pattern(pattern) => path.matches(object, pattern),
            Self::Absent => object.field(&path.pointer()).is_none_or(Value::is_null),
            Self::EmptyList => {
                object.field(&path.pointer()).and_then(Value::as_array).is_some_and(Vec::is_empty)
            }
            Self::OneOf(all) => all.iter().any(|expected| expected.is_at(path, object)),
        }
    }
}

#[derive(Default, Deserialize)]
pub struct Fields(pub BTreeMap<FieldPath, Expected>);

impl Fields {
    pub fn all_hold(&self, object: &Object) -> bool {
        self.0.iter().all(|(path, expected)| expected.is_at(path, object))
    }

    pub fn any_holds(&self, object: &Object) -> bool {
        self.0.iter().any(|(path, expected)| expected.is_at(path, object))
    }
}

/// Each type of condition has the status that is expected of it.
#[derive(Default, Deserialize)]
pub struct Conditions(BTreeMap<String, String>);

impl Conditions {
    fn each(&self, object: &Object) -> impl Iterator<Item = bool> {
        self.0.iter().map(move |(name, status)| {
            object.condition(name).is_some_and(|it| it.status.eq_ignore_ascii_case(status))
        })
    }

    pub fn all_hold(&self, object: &Object) -> bool {
        self.each(object).all(|holds| holds)
    }

    pub fn any_holds(&self, object: &Object) -> bool {
        self.each(object).any(|holds| holds)
    }
}

#[test]
fn an_unquoted_boolean_matches_as_it_was_spelt() {
    let Ok(Expected::OneOf(all)) = serde_saphyr::from_str("True") else { panic!("it is not read") };
    assert!(all.iter().any(|it| matches!(it, Expected::Pattern(pattern) if pattern == "True")));
}
