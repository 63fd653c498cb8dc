//! Asks for consent at a terminal.

use crate::cli::terminal::Terminal;
use crate::diagnosis::Cost;
use crate::remedy::Plan;

/// A yes will do where nothing is lost. Anything dearer takes the object's name.
pub async fn confirms(terminal: &Terminal, plan: &Plan, name: &str, place: &str) -> bool {
    let is_free = plan.granted().all(|planned| planned.cost == Cost::None);
    terminal.progress("");
    terminal.progress(&format!("These writes go to {place}, and cannot be undone."));
    let question = match is_free {
        true => "Type yes to go ahead, or no to stop: ".to_owned(),
        false => format!("Type {name} to go ahead, or no to stop: "),
    };
    loop {
        match terminal.ask(&question).await.as_deref() {
            Some(typed) if typed == name => return true,
            Some("y" | "yes") if is_free => return true,
            None | Some("n" | "no") => return false,
            Some(_) => {}
        }
    }
}
