//! Field paths and templates, as rule files write them.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::cluster::{Object, pointer};

/// `spec.clusterName`, or `metadata.labels[example.com/team]`. It passes through lists.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct FieldPath {
    written: String,
    keys: Vec<String>,
}

impl TryFrom<String> for FieldPath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let (dotted, bracketed) = match written.strip_suffix(']').and_then(|it| it.split_once('['))
        {
            Some((dotted, key)) => (dotted, Some(key)),
            None => (written.as_str(), None),
        };
        let keys: Vec<_> = dotted.split('.').chain(bracketed).map(str::to_owned).collect();
        if keys.iter().any(|key| key.is_empty() || key.contains(['[', ']', ' ']))
            || dotted.contains('/')
        {
            return Err(format!(
                "{written:?} is not a field path such as spec.name or metadata.labels[example.com/team]"
            ));
        }
        Ok(Self { written, keys })
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.written)
    }
}

impl FieldPath {
    pub fn pointer(&self) -> String {
        pointer(self.keys.iter().map(String::as_str))
    }

    pub fn is_switchable(&self) -> bool {
        matches!(
            self.keys.iter().map(String::as_str).collect::<Vec<_>>()[..],
            ["spec", _, ..] | ["metadata", "annotations" | "labels", _]
        )
    }

    /// Its plain values, as text.
    pub fn values_in(&self, object: &Object) -> Vec<String> {
        let spread = |at: String| match object.peek(&at) {
            Some(Value::Array(items)) => {
                (0..items.len()).map(|index| format!("{at}/{index}")).collect()
            }
            Some(_) => vec![at],
            None => Vec::new(),
        };
        let mut places = vec![String::new()];
        for key in &self.keys {
            places =
                places.into_iter().flat_map(|at| spread(at + &pointer([key.as_str()]))).collect();
        }
        let plain = |value: &Value| match value {
            Value::String(text) => Some(text.clone()),
            Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
            _ => None,
        };
        places.retain(|at| object.peek(at).and_then(plain).is_some());
        places.iter().filter_map(|at| plain(object.field(at)?)).collect()
    }
}

/// Text in which `{PATH}` stands for a field of the object.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    /// Each followed by the field that comes after it.
    parts: Vec<(String, Option<FieldPath>)>,
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut rest = written.as_str();
        while let Some((text, opened)) = rest.split_once('{') {
            let (path, after) = opened
                .split_once('}')
                .ok_or_else(|| format!("{written:?} lacks a closing brace"))?;
            parts.push((text.to_owned(), Some(path.to_owned().try_into()?)));
            rest = after;
        }
        parts.push((rest.to_owned(), None));
        Ok(Self { parts })
    }
}

impl Template {
    /// `Err` names a field that the object lacks.
    pub fn fill(&self, object: &Object) -> Result<String, &FieldPath> {
        let mut filled = String::new();
        for (text, field) in &self.parts {
            filled += text;
            if let Some(field) = field {
                filled +=
                    field.values_in(object).iter().find(|value| !value.is_empty()).ok_or(field)?;
            }
        }
        Ok(filled)
    }
}
