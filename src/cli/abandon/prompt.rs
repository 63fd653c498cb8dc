//! Asks for consent at a terminal.

use crate::abandon::Plan;
use crate::cli::terminal::Terminal;
use crate::diagnosis::Cost;
use crate::model::ObjectId;

const YES: [&str; 2] = ["y", "yes"];
const NO: [&str; 2] = ["n", "no"];

/// A yes will do where nothing is lost. Anything dearer takes the object's name.
pub async fn confirms(terminal: &Terminal, plan: &Plan, target: &ObjectId, place: &str) -> bool {
    let is_free = plan.granted().all(|planned| planned.cost == Cost::None);
    let name = name_to_type(target);
    terminal.progress("");
    terminal.progress(&format!("These writes go to {place}, and cannot be undone."));
    let question =
        format!("Type {} to go ahead, or no to stop: ", if is_free { "yes" } else { &name });
    loop {
        if let Some(agrees) = understand(terminal.ask(&question).await.as_deref(), &name, is_free) {
            return agrees;
        }
    }
}

/// With its type, where the name alone is an answer.
fn name_to_type(target: &ObjectId) -> String {
    match [YES, NO].concat().contains(&target.name.as_str()) {
        true => format!("{}/{}", target.kind.name.to_lowercase(), target.name),
        false => target.name.clone(),
    }
}

fn understand(typed: Option<&str>, name: &str, is_free: bool) -> Option<bool> {
    match typed.filter(|typed| !NO.contains(typed)) {
        None => Some(false),
        Some(typed) => (typed == name || (is_free && YES.contains(&typed))).then_some(true),
    }
}

#[test]
fn no_declines_even_for_an_object_of_that_name() {
    for word in ["n", "no", "y", "yes"] {
        let name = name_to_type(&crate::model::kinds::POD.id("shop", word));
        assert_eq!(name, format!("pod/{word}"));
        assert_eq!(understand(Some(word), &name, false), NO.contains(&word).then_some(false));
        assert_eq!(understand(Some(&name), &name, false), Some(true));
    }
}
