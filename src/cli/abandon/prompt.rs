//! Asks for consent at a terminal.

use std::collections::HashSet;

use crate::abandon::{Answer, Question};
use crate::cli::terminal::Terminal;
use crate::diagnosis::{Cost, Diagnosis};
use crate::model::{Obj, ObjectId};
use crate::report::plan;

const YES: [&str; 2] = ["y", "yes"];
const NO: [&str; 2] = ["n", "no"];
const SKIP: &str = "skip";

/// A yes will do where nothing is lost. Anything dearer takes a word that must be read first.
pub async fn ask(
    terminal: &Terminal,
    diagnosis: &Diagnosis,
    question: &Question<'_>,
    targets: &[Obj],
) -> Answer {
    let is_free =
        question.vouches_for.is_none() && question.steps.iter().all(|it| it.cost == Cost::None);
    let changed = question.steps.iter().filter(|it| !it.is_nudge()).map(|it| it.uid());
    let (word, meaning) = match (&question.vouches_for, targets) {
        _ if is_free => ("yes".to_owned(), "to go ahead"),
        (Some(name), _) if !is_an_answer(name) => (name.clone(), "to vouch for that and go ahead"),
        (_, [target]) => (name_to_type(&target.id), "to go ahead"),
        _ => (changed.collect::<HashSet<_>>().len().to_string(), "to change that many objects"),
    };
    let mut page = terminal.page();
    plan::question(&mut page, question, diagnosis.now);
    terminal.print_to_stderr(&format!("\n{}", page.finish()));
    terminal.progress(&format!("These writes go to {}, and cannot be undone.", diagnosis.place));
    let skip = if question.out_of > 1 { " skip to leave this one," } else { "" };
    let prompt = format!("Type {word} {meaning},{skip} or no to stop: ");
    loop {
        if let Some(answer) = understand(terminal.ask(&prompt).await.as_deref(), &word, is_free) {
            return answer;
        }
    }
}

fn is_an_answer(word: &str) -> bool {
    YES.contains(&word) || NO.contains(&word) || word == SKIP
}

/// With its type, where the name alone is an answer.
fn name_to_type(target: &ObjectId) -> String {
    match is_an_answer(&target.name) {
        true => format!("{}/{}", target.kind.name.to_lowercase(), target.name),
        false => target.name.clone(),
    }
}

fn understand(typed: Option<&str>, word: &str, is_free: bool) -> Option<Answer> {
    match typed.filter(|typed| !NO.contains(typed)) {
        None => Some(Answer::Stop),
        Some(SKIP) => Some(Answer::Skip),
        Some(typed) => (typed == word || (is_free && YES.contains(&typed))).then_some(Answer::Yes),
    }
}

#[test]
fn no_declines_even_for_an_object_of_that_name() {
    let stop = Some(Answer::Stop);
    for (word, alone) in
        [("n", stop), ("no", stop), ("skip", Some(Answer::Skip)), ("y", None), ("yes", None)]
    {
        let name = name_to_type(&crate::model::kinds::POD.id("shop", word));
        assert_eq!(name, format!("pod/{word}"));
        assert_eq!(understand(Some(word), &name, false), alone);
        assert_eq!(understand(Some(&name), &name, false), Some(Answer::Yes));
    }
}
