//! Finds the objects in one saved file, whatever its extension says.

use serde_json::Value;

use crate::cluster::id::split_api_version;
use crate::cluster::{Kind, Object};
use crate::text;

/// Each object, or why it cannot be read. `Err` if the file as a whole cannot.
pub fn objects(bytes: &[u8]) -> Result<Vec<Result<Object, String>>, String> {
    let text = text::decode(bytes);
    let text = blank_chatter(&text);
    if text.split_whitespace().next().is_some_and(|word| matches!(word, "NAME" | "NAMESPACE")) {
        return Err("it is a table, which lacks the finalizers".to_owned());
    }
    let mut objects = Vec::new();
    for mut document in documents(&text)? {
        drop_nulls(&mut document);
        collect(document, None, &mut objects);
    }
    Ok(objects)
}

/// `2>&1` puts kubectl's warnings above the data. Their lines stay, so that line numbers hold.
fn blank_chatter(text: &str) -> std::borrow::Cow<'_, str> {
    let is_chatter = |line: &&str| {
        let from_klog = line.starts_with(['I', 'W', 'E'])
            && line.get(1..5).is_some_and(|date| date.bytes().all(|byte| byte.is_ascii_digit()));
        from_klog
            || ["Warning: ", "Error from server", "error: "].iter().any(|it| line.starts_with(it))
    };
    let chatter: Vec<_> = text.split_inclusive('\n').take_while(is_chatter).collect();
    let length: usize = chatter.iter().map(|line| line.len()).sum();
    if length == 0 { text.into() } else { ("\n".repeat(chatter.len()) + &text[length..]).into() }
}

/// Parsers' messages quote the input, which may be a Secret, so only the position is passed on.
fn documents(text: &str) -> Result<Vec<Value>, String> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml_documents(text);
    }
    let json: Result<_, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    json.or_else(|error: serde_json::Error| {
        let problem = if error.is_eof() { "is cut short" } else { "is malformed" };
        yaml_documents(text).map_err(|_| format!("its JSON {problem} at line {}", error.line()))
    })
}

fn yaml_documents(text: &str) -> Result<Vec<Value>, String> {
    // The default budget is for configuration files. Limits on aliases stay.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: usize::MAX,
            max_depth: 128,
        },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let place =
            error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default();
        match error {
            serde_saphyr::Error::DuplicateMappingKey { .. } => {
                format!("a key repeats{place} (joined YAML needs `---` between its parts)")
            }
            _ => format!("its YAML is malformed{place}"),
        }
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Unwraps lists. Items of a raw API list carry no type of their own, and take the list's.
fn collect(
    mut value: Value,
    inherited: Option<(&str, &str)>,
    out: &mut Vec<Result<Object, String>>,
) {
    if let Value::Array(items) = value {
        return items.into_iter().for_each(|item| collect(item, inherited, out));
    }
    let own = value["apiVersion"].as_str().zip(value["kind"].as_str());
    let Some((api_version, kind)) = own.or(inherited) else {
        if value["metadata"]["name"].is_string() {
            out.push(Err(
                "an object has no apiVersion or kind; the file may be cut short".to_owned()
            ));
        } else if let Some(items) = value.get_mut("items") {
            // kubectl writes a List's kind last, so a file that is cut short has none.
            out.push(Err("a list has no kind; the file may be cut short".to_owned()));
            collect(items.take(), None, out);
        }
        return;
    };
    let (api_version, kind) = (api_version.to_owned(), kind.to_owned());
    match kind.strip_suffix("List").filter(|_| value["metadata"].get("name").is_none()) {
        Some(item_kind) => {
            let item_type = (!item_kind.is_empty()).then_some((api_version.as_str(), item_kind));
            collect(value.get_mut("items").map(Value::take).unwrap_or_default(), item_type, out);
        }
        None if value.is_object() => {
            let (group, version) = split_api_version(&api_version);
            let object = Object::new(Kind::new(group, &kind), version, value, false);
            out.push(object.map_err(|cause| format!("a {kind} was skipped: {cause}")));
        }
        None => {}
    }
}
