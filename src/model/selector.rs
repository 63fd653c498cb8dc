//! Label selectors as `-l` writes them. A dump has no server to apply them.

use std::sync::LazyLock;

use kube::core::{Expression, SelectorExt};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Object;

/// Known to parse.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Selector(String);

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
        match expressions(written) {
            Some(_) => Ok(Self(written.to_owned())),
            None => Err(format!("{written:?} is not a label selector; {EXAMPLE}")),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn admits(&self, object: &Object) -> bool {
        expressions(&self.0).is_some_and(|selector| selector.matches(object.all_labels()))
    }
}

const EXAMPLE: &str = "write one such as team=a,tier!=db or 'env in (a,b)'";

/// kube can match a selector, but not read one.
fn expressions(written: &str) -> Option<kube::core::Selector> {
    let mut expressions = Vec::new();
    let (mut rest, mut more) = (written, !written.trim().is_empty());
    while more {
        let found = REQUIREMENT.captures(rest)?;
        let part = |name| found.name(name).map(|part| part.as_str());
        let key = part("key").or(part("absent"))?.to_owned();
        let values = part("value").or(part("values")).unwrap_or_default();
        let values = values.split(',').map(|value| value.trim().to_owned()).collect();
        expressions.push(match part("sign").or(part("word")) {
            Some("!=" | "notin") => Expression::NotIn(key, values),
            Some(_) => Expression::In(key, values),
            None if part("absent").is_some() => Expression::DoesNotExist(key),
            None => Expression::Exists(key),
        });
        (rest, more) = (&rest[found[0].len()..], part("more").is_some());
    }
    Some(expressions.into_iter().collect())
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        Self::parse(&written)
    }
}

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.0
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
