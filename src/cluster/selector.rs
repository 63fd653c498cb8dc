//! Label selectors as `-l` writes them. A dump has no server to apply them.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Object;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Selector {
    written: String,
    requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Requirement {
    key: String,
    /// `None` admits any value.
    values: Option<Vec<String>>,
    negated: bool,
}

static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^ *(?:! *(?<absent>[A-Za-z0-9./_-]+)|(?<key>[A-Za-z0-9./_-]+)",
        r"(?: *(?<sign>==|!=|=) *(?<value>[A-Za-z0-9._-]*)",
        r"| +(?<word>in|notin) *\((?<values>[A-Za-z0-9._, -]*)\))?) *(?:(?<more>,)|$)",
    ))
    .expect("the pattern is fixed and covered by tests")
});

impl Selector {
    pub fn parse(written: &str) -> Result<Self, String> {
        let mut requirements = Vec::new();
        let (mut rest, mut more) = (written, !written.trim().is_empty());
        while more {
            let found = REQUIREMENT.captures(rest).ok_or_else(|| {
                format!("{written:?} is not a label selector; write one such as team=a,tier!=db or 'env in (a,b)'")
            })?;
            let part = |name| found.name(name).map(|it| it.as_str());
            let values = part("value").or(part("values"));
            requirements.push(Requirement {
                key: part("key").or(part("absent")).unwrap_or_default().to_owned(),
                values: values.map(|all| all.split(',').map(|it| it.trim().to_owned()).collect()),
                negated: part("absent").is_some()
                    || matches!(part("sign").or(part("word")), Some("!=" | "notin")),
            });
            (rest, more) = (&rest[found[0].len()..], part("more").is_some());
        }
        Ok(Self { written: written.to_owned(), requirements })
    }

    pub fn as_str(&self) -> &str {
        &self.written
    }

    pub fn admits(&self, object: &Object) -> bool {
        self.requirements.iter().all(|Requirement { key, values, negated }| {
            let is_listed =
                |value| values.as_ref().is_none_or(|all| all.iter().any(|it| it == value));
            object.label(key).is_some_and(is_listed) != *negated
        })
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        Self::parse(&written)
    }
}

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.written
    }
}

#[test]
fn selectors_mean_what_they_mean_to_kubectl() {
    let json = serde_json::json!({"metadata": {"name": "a", "labels": {"x.io/a": "1", "b": ""}}});
    let object = Object::new(super::kinds::POD.clone(), "v1", json, false).unwrap();
    let admits = |written| Selector::parse(written).unwrap().admits(&object);
    for written in ["", "x.io/a", "x.io/a == 1,b=", "!c", "c!=1", "x.io/a in (2, 1),c notin (1)"] {
        assert!(admits(written), "{written}");
    }
    for written in ["c", "!b", "x.io/a!=1", "x.io/a=1,c=", "x.io/a notin (1)"] {
        assert!(!admits(written), "{written}");
    }
    for written in ["a=1,", ",", "a in 1", "a b", "=1", "a=(1)"] {
        assert!(Selector::parse(written).is_err(), "{written}");
    }
}
