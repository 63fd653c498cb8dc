//! A field that seems to turn a failing cleanup off. It is told by its name, so it is only advice.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::diagnosis::Cause;
use crate::model::{Object, pointer};

/// This is matched against `KEY=VALUE`, for a field at the top of the spec.
static ASKS_FOR_CLEANUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i-u)^(?:drop|delete|destroy|remove|clean|purge)[a-z]*on(?:delete|deletion|finalize|destroy)=true$",
        r"|^(?:preserve|retain|keep|orphan)[a-z]*on(?:delete|deletion)=false$",
        r"|^[a-z]*(?:deletion|delete|reclaim|cleanup|removal)policy=(?:delete|destroy|drop)$",
    ))
    .expect("the pattern is fixed and covered by tests")
});

pub fn suggest(object: &Object, cause: Cause) -> Cause {
    let fields = object.peek("/spec").and_then(Value::as_object).into_iter().flatten();
    let mut scalars = fields.filter_map(|(key, value)| {
        Some((key, value.as_str().map(str::to_owned).or(value.as_bool().map(|it| it.to_string()))?))
    });
    let Some((key, value)) =
        scalars.find(|(key, value)| ASKS_FOR_CLEANUP.is_match(&format!("{key}={value}")))
    else {
        return cause;
    };
    object.field(&pointer(["spec", key]));
    let advice = format!(
        "Its spec.{key} is {value}, which probably asks for this cleanup. If the cleanup may be skipped, change that."
    );
    cause.fix_with(advice, object.id.kubectl("edit"))
}
