//! Asks once for consent to a whole plan, at a terminal.

use std::collections::HashSet;

use crate::abandon::Plan;
use crate::cli::terminal::Terminal;
use crate::diagnosis::{Cost, Diagnosis};
use crate::model::{Obj, ObjectId};

const YES: [&str; 2] = ["y", "yes"];
const NO: [&str; 2] = ["n", "no"];

/// A yes will do where nothing is lost. Anything dearer takes a word that must be read first.
pub async fn ask(
    terminal: &Terminal,
    diagnosis: &Diagnosis,
    plan: &Plan,
    targets: &[Obj],
    project: Option<&str>,
) -> bool {
    let is_free = plan.granted().all(|it| it.costs() == [Cost::None].into() && it.doubt.is_none());
    let changed = plan.granted().filter(|it| !it.is_nudge()).map(|it| it.uid());
    let (word, meaning) = match (project.filter(|name| !is_an_answer(name)), targets) {
        _ if is_free => ("yes".to_owned(), "to go ahead"),
        (Some(project), _) => (project.to_owned(), "to go ahead"),
        (None, [target]) => (name_to_type(&target.id), "to go ahead"),
        _ => (changed.collect::<HashSet<_>>().len().to_string(), "to change that many objects"),
    };
    terminal.print_to_stderr("\n");
    terminal.progress(&format!("These writes go to {}, and cannot be undone.", diagnosis.place));
    let prompt = format!("Type {word} {meaning}, or no to stop: ");
    loop {
        if let Some(answer) = understand(terminal.ask(&prompt).await.as_deref(), &word, is_free) {
            return answer;
        }
    }
}

fn is_an_answer(word: &str) -> bool {
    YES.contains(&word) || NO.contains(&word)
}

/// With its type, where the name alone is an answer.
fn name_to_type(target: &ObjectId) -> String {
    match is_an_answer(&target.name) {
        true => format!("{}/{}", target.kind.name.to_lowercase(), target.name),
        false => target.name.clone(),
    }
}

fn understand(typed: Option<&str>, word: &str, is_free: bool) -> Option<bool> {
    match typed.filter(|typed| !NO.contains(typed)) {
        None => Some(false),
        Some(typed) => (typed == word || (is_free && YES.contains(&typed))).then_some(true),
    }
}

#[test]
fn no_declines_even_for_an_object_of_that_name() {
    for (word, alone) in [("n", Some(false)), ("no", Some(false)), ("y", None), ("yes", None)] {
        let name = name_to_type(&crate::model::kinds::POD.id("shop", word));
        assert_eq!(name, format!("pod/{word}"));
        assert_eq!(understand(Some(word), &name, false), alone);
        assert_eq!(understand(Some(&name), &name, false), Some(true));
    }
}
