//! What a CEL expression reads, and whether a dry run shows it the same values as the real request will.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

/// These parts of `request` are the same in a dry run, whoever sends it.
const SAME_IN_REQUEST: [&str; 9] = [
    "operation",
    "name",
    "namespace",
    "kind",
    "resource",
    "subResource",
    "requestKind",
    "requestResource",
    "requestSubResource",
];

/// A deletion changes none of these parts of an object.
const SAME_IN_OBJECT: [&str; 18] = [
    "apiVersion",
    "kind",
    "metadata.name",
    "metadata.generateName",
    "metadata.namespace",
    "metadata.uid",
    "metadata.creationTimestamp",
    "metadata.labels",
    "metadata.annotations",
    "spec",
    "data",
    "binaryData",
    "type",
    "immutable",
    "rules",
    "roleRef",
    "subjects",
    "automountServiceAccountToken",
];

/// It finds each chain of field selections, and passes over comments and strings.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"(?s)//[^\n]*|[bB]?[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')"#,
        r#"|[bB]?(?:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"#,
        r"|(?<has>has\s*\(\s*)?(?<path>[A-Za-z_]\w*(?:\s*\.\??\s*[A-Za-z_]\w*)*)",
        r"\s*(?:(?<call>\()|(?<closed>\))|(?<null>[=!]=\s*null\b))?",
    ))
    .expect("the pattern is fixed and covered by tests")
});

/// The ways in which the real request differs from the dry run, apart from being real.
#[derive(Clone, Copy, Default)]
pub struct Differences {
    /// A controller or a kubelet sends it.
    pub sender: bool,
    /// The deletion may have changed the object by then.
    pub object: bool,
    /// The object is a Namespace, whose spec holds finalizers.
    pub is_a_namespace: bool,
    /// The object's namespace will be terminating.
    pub namespace: bool,
    /// The policy's parameters may be deleting.
    pub parameters: bool,
}

#[derive(Default, Deserialize)]
#[serde(from = "Written")]
pub struct Expression {
    /// These are dotted paths, and the expression may see everything below each.
    reads: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    expression: String,
}

impl From<Written> for Expression {
    fn from(written: Written) -> Self {
        let read_by = |token: regex::Captures| {
            let mut fields: Vec<_> = (token.name("path")?.as_str().split('.'))
                .map(|field| field.trim_start_matches('?').trim())
                .collect();
            let found = |group| token.name(group).is_some();
            if found("call") {
                fields.pop();
            }
            // No deletion changes whether there is an object, or whether it has metadata.
            let only_tests_presence = match fields[..] {
                [_] => found("null"),
                [_, "metadata"] => found("has") && found("closed"),
                _ => false,
            };
            (!only_tests_presence).then(|| fields.join("."))
        };
        Self { reads: TOKEN.captures_iter(&written.expression).filter_map(read_by).collect() }
    }
}

fn is_within(path: &str, part: &str) -> bool {
    path.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Expression {
    /// Whether it can give a controller another answer than it gives the user.
    pub fn sees_who_asks(&self) -> bool {
        self.reads.iter().any(|path| {
            path == "request"
                || is_within(path, "request.userInfo")
                || is_within(path, "authorizer")
        })
    }

    /// Returns the first thing that it reads which is not known to be the same in the real request.
    pub fn unproven_read(&self, differs: Differences) -> Option<&str> {
        let is_same = |path: &str| {
            let (variable, field) = path.split_once('.').unwrap_or((path, ""));
            let is_in = |parts: &[&str]| parts.iter().any(|part| is_within(field, part));
            let lasts = |is_a_namespace: bool| {
                is_in(&SAME_IN_OBJECT)
                    && !(is_a_namespace && (field == "spec" || is_in(&["spec.finalizers"])))
            };
            match variable {
                "request" => is_in(&SAME_IN_REQUEST) || !differs.sender && is_in(&["userInfo"]),
                "authorizer" => !differs.sender,
                "object" | "oldObject" => !differs.object || lasts(differs.is_a_namespace),
                "namespaceObject" => !differs.namespace || lasts(true),
                "params" => !differs.parameters || lasts(false),
                // Any other name gets its value from an expression that is checked too.
                _ => true,
            }
        };
        self.reads.iter().map(String::as_str).find(|path| !is_same(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_deletion_leaves_alone_is_trusted() {
        let differs =
            Differences { sender: true, object: true, namespace: true, ..Differences::default() };
        for (expression, unproven) in [
            ("has(object.metadata) && 'team' in object.metadata.labels", None),
            ("object == null || object.spec.containers.all(c, c.resources.request > 0)", None),
            ("oldObject.?metadata.?labels['a'].orValue('') != 'request.dryRun' // object", None),
            ("namespaceObject.metadata.labels.env == params.status.env", None),
            ("request.operation != \"it's \\\" object\" && variables.ok", None),
            (
                "!has(oldObject.metadata.deletionTimestamp)",
                Some("oldObject.metadata.deletionTimestamp"),
            ),
            (
                "object.metadata.deletionTimestamp == null",
                Some("object.metadata.deletionTimestamp"),
            ),
            ("object.metadata['deletionTimestamp'] != ''", Some("object.metadata")),
            ("object\n  .metadata.finalizers.size() > 0", Some("object.metadata.finalizers")),
            ("[object].all(o, has(o.status))", Some("object")),
            ("object.specimen", Some("object.specimen")),
            ("r'\\' == request.options.kind || r'\\' == ''", Some("request.options.kind")),
            ("namespaceObject.status.phase == 'Active'", Some("namespaceObject.status.phase")),
            ("namespaceObject.spec.finalizers == []", Some("namespaceObject.spec.finalizers")),
            ("authorizer.group('').check('get').allowed()", Some("authorizer")),
            ("request", Some("request")),
        ] {
            let parsed = Expression::from(Written { expression: expression.to_owned() });
            assert_eq!(parsed.unproven_read(differs), unproven, "{expression}");
        }
    }
}
