//! The skimmer must find exactly what the parser finds, in any file.

use fastrand::Rng;
use serde_json::{Value, json};

use super::found::Found;
use super::layout::Layout;
use super::parse::SavedFile;
use super::skim::{self, Place};

/// Each of these has a meaning in YAML or JSON, or looks like a part of a dump.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\"", "'", "''", "\\", "\\\"", "\\u00e9", "\\ud800", ":", ": ", " #", "#", "- ", "-", "? ", "|", "|-", ">", "|2",
    "{", "}", "[", "]", "{}", ",", "&a ", "*a", "!!str ", "<<: ", "%", "\t", "\r", "\n", "\n", "\n\n", " ", "  ", "\n  ",
    "\n    ", "\u{85}", "\u{2028}", "\u{feff}", "é", "\0", "\n---\n", "\n...\n", "--- ", "null", "~", "true", "1e3", "0x1f",
    "word", "two words", "\nreason: refused\n", "\nreason: refused\"\n", "\nkind: List\n", "\nitems:\n", "items: []\n",
    "\n- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: ghost\n", "deletionTimestamp: \"2026-03-02T09:00:00Z\"\n",
    "  continue: abc\n", "\"items\": [],", "\"metadata\": {},", "\nAccess denied: ask again\n", "***HIDDEN***",
    "{a: b}", "{a: b, a: c}", "[a, b]", "{continue: abc}",
];

fn file(text: &str) -> SavedFile {
    SavedFile::new("dump".to_owned(), text.to_owned(), Layout::default())
}

/// Describes all that was found. A skimmed object is parsed, and must be what its head says.
fn outcome(file: &SavedFile, found: Result<Vec<Found>, String>) -> Result<Vec<String>, String> {
    let describe = |found: &Found| match found {
        Found::Object(object) => {
            format!("{:?} {} {:?}", object.id, object.version, object.peek(""))
        }
        Found::Flaw(cause) | Found::StrayKey(cause) => cause.clone(),
        Found::Other => "something else".to_owned(),
        Found::Recording(_) | Found::Skimmed(..) => panic!("the parser found no object"),
    };
    let resolve = |found: Found| {
        let Found::Skimmed(head, range) = found else { return describe(&found) };
        let place = Place::Item(Some((&head.api_version, &head.id.kind.name)));
        let parsed = file.parse(range, place);
        match parsed.as_deref() {
            Ok([one @ Found::Object(object)]) if object.id == head.id && !object.is_deleting() => {
                describe(one)
            }
            // Only the types of the metadata's other fields are checked late.
            Ok([Found::Flaw(cause)]) if cause.contains("its metadata is malformed") => {
                cause.clone()
            }
            _ => panic!("{} was misread ({:?}) in:\n{}", head.id, parsed.as_ref().err(), file.text),
        }
    };
    found.map(|found| found.into_iter().map(resolve).collect())
}

/// Returns how many objects were only skimmed.
#[track_caller]
fn assert_both_agree(text: &str) -> usize {
    // The parser reads JSON with such a number as YAML, whose rules then hold for all that it was given.
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let error = documents.find_map(Result::err);
    if error.is_some_and(|error| error.to_string().starts_with("number out of range")) {
        return 0;
    }
    let file = file(text);
    let skimmed = file.skim();
    let parts = skim::parts(&file.text, None).ok().filter(|_| skimmed.is_ok());
    let count = parts.iter().flatten().filter(|part| part.head.is_some()).count();
    assert_eq!(outcome(&file, skimmed), outcome(&file, file.parse_whole()), "in {text:?}");
    count
}

fn forms(objects: &[Value]) -> [String; 6] {
    let yaml = |value: &Value| serde_saphyr::to_string(value).unwrap();
    let list = json!({"apiVersion": "v1", "items": objects, "kind": "List", "metadata": {"resourceVersion": ""}});
    [
        yaml(&list),
        crate::text::yaml(&list).unwrap().replace('\n', "\r\n"),
        objects.iter().map(|object| format!("---\n{}", yaml(object))).collect(),
        serde_json::to_string_pretty(&list).unwrap(),
        objects.iter().map(|object| format!("{object}\n")).collect(),
        json!(objects).to_string(),
    ]
}

fn pieces(random: &mut Rng, most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| *random.choice(PIECES).unwrap()).collect()
}

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => pieces(random, 3).into(),
        1 => "a plain text".into(),
        2 => random.i16(..).into(),
        3 => (0..random.usize(..3)).map(|_| value(random, depth - 1)).collect(),
        _ => {
            let keys = ["name", "kind", "items", "metadata", "k:{\"a\":1}", "deletionTimestamp"];
            (0..random.usize(..4))
                .map(|_| (*random.choice(&keys).unwrap(), value(random, depth - 1)))
                .collect()
        }
    }
}

fn generated(random: &mut Rng) -> Vec<Value> {
    let object = |number: usize| {
        let name = random.choice(["web", "7f3e-1a-2b", "1e3", "0x1f", "no", "a.b"]).unwrap();
        let mut metadata = json!({"name": name, "namespace": format!("shop-{number}")});
        if random.usize(..4) == 0 {
            metadata["deletionTimestamp"] = "2026-03-02T09:00:00Z".into();
        }
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": value(random, 3)})
    };
    (0..3).map(object).collect()
}

fn mutate(random: &mut Rng, text: &mut String) {
    let at = text.floor_char_boundary(random.usize(..=text.len()));
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    let line = text[start..end].to_owned();
    let in_value = line.find(": ").map_or(at, |colon| start + colon + 2);
    match random.usize(..10) {
        0 => text.truncate(at),
        1 => text.replace_range(start..end, ""),
        2 => text.insert_str(start, &line),
        3 => text.replace_range(start..end, line.trim_start()),
        4 => text.replace_range(start..end, line.strip_prefix(' ').unwrap_or(&line)),
        5 => text.insert_str(start, &pieces(random, 2)),
        6 => text.insert_str(in_value, &pieces(random, 2)),
        7 => text.replace_range(in_value.min(end)..end, &format!("\"{}\"\n", pieces(random, 3))),
        8 => text.replace_range(in_value.min(end)..end, &format!("{}\n", pieces(random, 3))),
        _ => text.insert_str(at, &pieces(random, 2)),
    }
}

/// This has every form that kubectl prints, except for a key of over 128 characters.
const AS_KUBECTL_PRINTS: &str = r#"apiVersion: v1
items:
- apiVersion: v1
  data:
    script: |
      #!/bin/sh
      echo "one

      - kind: Pod
  kind: ConfigMap
  metadata:
    annotations:
      note: 'it''s long: so it goes

        on here'
      tabs: "a\tb \
        \ c\u00e9"
    managedFields:
    - fieldsV1:
        f:data:
          .: {}
          k:{"type":"Ready"}: {}
    name: settings
    namespace: shop
- apiVersion: v1
  kind: Pod
  metadata:
    name: 7605f49b-web
    namespace: shop
  spec:
    args:
    - --flag=a:b
    - - nested
    - "8080": []
  status:
    message: a plain text that is long enough
      to go on - with "quotes" and é
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: geese.example.com
  spec:
    group: example.com
    names:
      kind: Goose
      plural: geese
    scope: Namespaced
- apiVersion: v1
  kind: Pod
  metadata:
    deletionTimestamp: "2026-03-02T09:00:00Z"
    name: held
kind: List
metadata:
  resourceVersion: ""
"#;

#[test]
fn what_kubectl_prints_is_skimmed_and_not_parsed() {
    assert_eq!(assert_both_agree(AS_KUBECTL_PRINTS), 3);
    assert_eq!(assert_both_agree(&AS_KUBECTL_PRINTS.replace('\n', "\r\n")), 3);
}

#[test]
fn words_in_brackets_are_skimmed_unless_they_could_hide_a_field() {
    let with_labels = |labels: &str| {
        AS_KUBECTL_PRINTS
            .replace("    name: settings\n", &format!("    labels: {labels}\n    name: settings\n"))
    };
    assert_eq!(assert_both_agree(&with_labels("{app: shop, tier: web}")), 3);
    assert_eq!(assert_both_agree(&with_labels("{app: shop, app: web}")), 0);
    let goes_on = AS_KUBECTL_PRINTS
        .replace("metadata:\n  resourceVersion: \"\"", "metadata: {continue: abc}");
    assert_eq!(assert_both_agree(&goes_on), 0);
}

impl super::Dump {
    /// Checks these objects in every form of a dump. Returns the fewest that any form had skimmed.
    pub fn assert_skimmer_agrees_on(objects: &[Value]) -> usize {
        forms(objects).iter().map(|form| assert_both_agree(form)).min().unwrap()
    }
}

/// `SKIM_SEEDS=1000000` makes a longer search.
#[test]
fn the_skimmer_agrees_with_the_parser_on_generated_and_mutated_files() {
    let seeds = std::env::var("SKIM_SEEDS").map_or(50, |seeds| seeds.parse().unwrap());
    let check = |seed| {
        let (random, mut skimmed) = (&mut Rng::with_seed(seed), 0);
        for mut text in forms(&generated(random)).into_iter().chain([AS_KUBECTL_PRINTS.into()]) {
            assert_both_agree(&text);
            for _ in 0..2 {
                mutate(random, &mut text);
                skimmed += assert_both_agree(&text);
            }
        }
        skimmed
    };
    let results = (0..seeds).map(|seed| std::panic::catch_unwind(|| check(seed)).map_err(|_| seed));
    let (passed, failed): (Vec<_>, Vec<_>) = results.partition(Result::is_ok);
    assert_eq!(failed, [], "the two disagree for these seeds");
    let skimmed: usize = passed.into_iter().flatten().sum();
    assert!(skimmed as u64 > seeds, "only {skimmed} objects of mutated files were skimmed");
}

#[test]
fn a_list_that_is_cut_anywhere_before_its_kind_has_a_flaw() {
    let end = AS_KUBECTL_PRINTS.find("kind: List").unwrap() + "kind: List".len();
    for cut in (1..end).filter(|cut| AS_KUBECTL_PRINTS.is_char_boundary(*cut)) {
        let is_flaw =
            |found: &Found| matches!(found, Found::Flaw(_) | Found::StrayKey(_) | Found::Other);
        let found = file(&AS_KUBECTL_PRINTS[..cut]).skim();
        assert!(found.map_or(true, |found| found.iter().any(is_flaw)), "at byte {cut}");
    }
}
