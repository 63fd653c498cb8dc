//! The result of a run, in one sentence.

use std::time::Duration;

use super::next::Suggestion;
use crate::abandon::{Ending, Plan, Summary};
use crate::cli::Exit;
use crate::diagnosis::{Diagnosis, Presence, Verdict};
use crate::model::Obj;
use crate::{report, text};

pub struct Closing {
    pub exit: Exit,
    pub sentence: String,
    /// The command that would get further.
    pub next: Option<Suggestion>,
    /// The last diagnosis is worth showing in full.
    pub explain: bool,
}

impl Closing {
    pub fn new(exit: Exit, sentence: impl Into<String>) -> Self {
        Self { exit, sentence: sentence.into(), next: None, explain: false }
    }

    pub fn still_there(sentence: impl Into<String>) -> Self {
        Self::new(Exit::StillThere, sentence)
    }

    pub fn explained(self) -> Self {
        Self { explain: true, ..self }
    }

    pub fn without_a_plan(diagnosis: &Diagnosis) -> Self {
        let sentence = match diagnosis.verdict() {
            Verdict::Progressing => format!(
                "Nothing was changed, because the deletion is not stuck yet. Whatever works on it gets {} first; a shorter --stuck-after gives it less.",
                text::duration::brief(diagnosis.stuck_after)
            ),
            _ => "Nothing was changed, because no remedy is justified.".to_owned(),
        };
        Self::still_there(sentence).explained()
    }

    pub fn after(
        ending: Ending,
        targets: &[Obj],
        last: &Diagnosis,
        summary: &Summary,
        timeout: Duration,
    ) -> Self {
        let stays = match targets {
            [only] if !last.is_of_one_project => format!("{} is still there", only.id),
            _ => "Some of it is still there".to_owned(),
        };
        let closing = match ending {
            Ending::Gone if last.is_of_one_project => {
                return Self::new(Exit::Fine, "All that the plan lists is cleared.");
            }
            Ending::Gone => {
                let verb = if targets.len() == 1 { "is" } else { "are" };
                let all = report::counted(targets.iter().map(|it| &it.id));
                return Self::new(Exit::Fine, format!("{all} {verb} gone."));
            }
            Ending::Interrupted => {
                Self::still_there("The run was interrupted. Run it again to carry on.")
            }
            Ending::Declined { has_started: true } => Self::still_there("The run was stopped."),
            Ending::Declined { has_started: false } => Self::still_there("Nothing was changed."),
            Ending::NoReceipt => {
                Self::new(Exit::Error, "The run stopped, because the receipt cannot be written.")
            }
            Ending::NoBackup => {
                Self::new(Exit::Error, "The run stopped, because the backup cannot be written.")
            }
            Ending::TooMany(objects) => Self::still_there(format!(
                "{}: the plan changes {}, which is more than --max-objects.",
                if summary.steps.is_empty() { "Nothing was changed" } else { "The run stopped" },
                text::count(objects, "object")
            )),
            Ending::TimedOut => {
                let waited = text::duration::brief(timeout);
                Self::still_there(format!("{stays} after {waited}. Run it again to carry on."))
                    .explained()
            }
            Ending::DeadEnd if summary.failures.is_empty() => {
                Self::still_there(format!("{stays}, and this run can get no further.")).explained()
            }
            Ending::DeadEnd => {
                Self::still_there(format!("{stays}. Fix what made a step fail, then run it again."))
                    .explained()
            }
        };
        match last.targets.iter().filter(|it| matches!(it.presence, Presence::Absent(_))).count() {
            gone @ 1.. if targets.len() > 1 && !last.is_of_one_project => {
                let sentence = format!(
                    "{gone} of {} objects {} gone. {}",
                    targets.len(),
                    if gone == 1 { "is" } else { "are" },
                    closing.sentence
                );
                Self { sentence, ..closing }
            }
            _ => closing,
        }
    }

    /// `lead` says what was done in place of the plan.
    pub fn after_dry_run(lead: &str, plan: &Plan, summary: &Summary) -> Self {
        let (exit, verdict) = match summary.failures.is_empty() {
            false => (Exit::StillThere, "The server would refuse part of the plan."),
            true if plan.answers_every_cause() => (Exit::Fine, "The plan answers every cause."),
            true if plan.is_partial => (
                Exit::StillThere,
                "Part of the chain could not be read, so the plan may not answer every cause.",
            ),
            true if plan.unanswered.is_empty()
                || !plan.can_start() && plan.shortest_wait().is_some() =>
            {
                (Exit::StillThere, "No step of the plan can run yet.")
            }
            true => (Exit::StillThere, "The plan does not answer every cause."),
        };
        Self::new(exit, format!("{lead} {verdict}"))
    }
}
