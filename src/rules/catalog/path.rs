//! Field paths, kinds and templates, as rule files write them.

use std::fmt;

use serde::Deserialize;
use serde_json::Value;

use crate::model::{Kind, Object, pointer};

/// `spec.clusterName`, or `metadata.labels[example.com/team]`. It passes through lists.
/// kubectl's `{.metadata.labels.example\.com/team}` and `.spec.items[*].id` mean the same.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct FieldPath {
    written: String,
    keys: Vec<String>,
}

impl TryFrom<String> for FieldPath {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let bare =
            written.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(&written);
        let is_json_path = bare.starts_with(['.', '$']);
        let bare = if is_json_path {
            bare.trim_start_matches('$').strip_prefix('.').unwrap_or(bare)
        } else {
            bare
        };
        let bare = if is_json_path {
            bare.replace("[*]", "").replace(r"\.", "\0")
        } else {
            bare.to_owned()
        };
        let (dotted, bracketed) = match bare.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some((dotted, key)) => (dotted, Some(key.trim_matches('\''))),
            None => (bare.as_str(), None),
        };
        let keys: Vec<_> =
            dotted.split('.').chain(bracketed).map(|key| key.replace('\0', ".")).collect();
        // A slash after a bare dot is a label's key that has been cut in two.
        let is_cut = |key: &str| key.contains('/') && !key.contains('\0');
        if keys.iter().any(|key| key.is_empty() || key.contains(['[', ']', ' ']))
            || dotted.split('.').any(is_cut)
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

    /// The key, if it is an annotation.
    pub fn annotation(&self) -> Option<&str> {
        let [metadata, annotations, key] = &self.keys[..] else { return None };
        (metadata == "metadata" && annotations == "annotations").then_some(key)
    }

    /// Whether any of its values fits a pattern.
    pub fn matches(&self, object: &Object, pattern: &str) -> bool {
        self.texts_in(object).iter().any(|(_, value)| crate::text::matches(pattern, value))
    }

    /// Returns its plain values as names or settings, which a recording must keep as they are.
    pub fn values_in(&self, object: &Object) -> Vec<String> {
        let texts = self.texts_in(object).into_iter();
        texts.inspect(|(at, _)| object.mark_as_identifier(at)).map(|(_, text)| text).collect()
    }

    /// Returns each plain value as text, after its JSON Pointer.
    fn texts_in(&self, object: &Object) -> Vec<(String, String)> {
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
        places
            .into_iter()
            .filter_map(|at| plain(object.field(&at)?).map(|text| (at, text)))
            .collect()
    }
}

/// Tells whether a pattern for `Kind` or `Kind.group` fits.
pub(super) fn names_kind(pattern: &str, kind: &Kind) -> bool {
    crate::text::matches(pattern, &kind.name)
        || crate::text::matches(pattern, &format!("{kind}.{}", kind.group))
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

#[test]
fn kubectl_spelling_means_the_same() {
    let pointer =
        |written: &str| FieldPath::try_from(written.to_owned()).map(|path| path.pointer());
    for written in
        ["metadata.labels[a.io/b]", r"{.metadata.labels.a\.io/b}", r"$.metadata.labels['a\.io/b']"]
    {
        assert_eq!(pointer(written).as_deref(), Ok("/metadata/labels/a.io~1b"), "{written}");
    }
    assert_eq!(pointer(".spec.items[*].id").as_deref(), Ok("/spec/items/id"));
    for written in [".metadata.labels.a.io/b", ".spec.items[0].id", "..id", ""] {
        assert!(pointer(written).is_err(), "{written}");
    }
}
