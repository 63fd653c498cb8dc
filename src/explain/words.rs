//! What a controller's message speaks of.

use std::collections::BTreeSet;

use crate::model::{Kind, Object};
use crate::text;

/// Returns its words in lower case, and each run of two or three as one, since "machine pool" names MachinePool.
pub fn words_of(text: &str) -> BTreeSet<String> {
    let words = text::names_in(text).filter_map(|word| word.split('.').next());
    let words = Vec::from_iter(words.map(str::to_lowercase));
    (1..=3).flat_map(|size| words.windows(size)).map(<[String]>::concat).collect()
}

pub fn has_kind(text: &str, kind: &Kind) -> bool {
    let (words, singular) = (words_of(text), kind.name.to_lowercase());
    words.contains(&singular) || words.contains(&text::plural(&singular))
}

/// Tells whether the text names the object. A plain word, or the speaker's own name, counts only beside its kind.
pub fn tells_of(text: &str, other: &Object, speaker: &str) -> bool {
    let is_distinctive =
        other.name() != speaker && other.name().contains(|it: char| !it.is_ascii_alphabetic());
    text::names_in(text).any(|name| name == other.name())
        && (is_distinctive || has_kind(text, &other.id.kind))
}

/// Tells whether the text speaks of a wait, as opposed to progress.
pub fn speaks_of_waiting(text: &str) -> bool {
    let lower = text.to_lowercase();
    ["wait", "until", "block", "still", "fail", "cannot", "unable", "not "]
        .iter()
        .any(|it| lower.contains(it))
}

pub fn speaks_of_use(text: &str) -> bool {
    const WORDS: [&str; 7] = ["use", "used", "using", "inuse", "allocated", "attached", "bound"];
    text.split(|it: char| !it.is_ascii_alphabetic()).any(|it| WORDS.contains(&&*it.to_lowercase()))
}
