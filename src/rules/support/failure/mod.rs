//! Decides whether a controller keeps failing for good. Every rule that acts on a failure asks here.
//!
//! A failure is proved only if the controller's latest word, from any source, is an error that is
//! recognised as one that will not pass. Everything else is a wait, is over, or is not known.

mod class;
mod report;
mod timeline;
mod words;

use jiff::Timestamp;

pub use class::{Class, Problem, Wait};
pub use report::Report;
pub use timeline::Timeline;
pub use words::{has_words, names_the_cause};

use super::liveness::Liveness;
use crate::diagnosis::{Premise, Proof, Withheld};
use crate::text::duration::between;

pub enum Judgement {
    NoReport,
    /// The error is from before the deletion, has stopped, or was followed by a success or a repair.
    Over,
    Waiting(Wait, Vec<String>),
    Failing(Failure),
}

pub struct Failure {
    /// These are lines of evidence, with the latest word first.
    pub lines: Vec<String>,
    /// This is the latest word, as the controller wrote it.
    pub error: String,
    /// While there is a doubt, the failure is shown and justifies no write.
    pub doubt: Option<Doubt>,
    premise: Premise,
    last: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    LogUnread,
    /// The controller has made a later attempt, and nothing shows how that ended.
    TriedSince,
    /// A later error may have scrolled out of the part of the log that is read.
    LogTooShort,
    ErrorUntold,
    ErrorUnknown,
}

/// Proof that a controller runs, and keeps failing at this deletion.
pub struct Failing(Premise);

impl Proof for Failing {
    fn premise(self) -> Premise {
        self.0
    }
}

impl Failure {
    /// Everything was read and nothing shows progress, so a person may vouch for what is not proved.
    pub fn may_be_vouched_for(&self) -> bool {
        matches!(self.doubt, Some(Doubt::LogTooShort | Doubt::ErrorUntold | Doubt::ErrorUnknown))
    }

    pub fn proof(&self, controller: &Liveness) -> Result<Failing, Withheld> {
        let running = controller.running(self.premise.clone())?;
        Err(match self.doubt {
            None => return Ok(Failing(running.premise())),
            Some(Doubt::LogUnread) => Withheld::Unread,
            Some(Doubt::TriedSince) => Withheld::Contradicted(format!(
                "{} has tried again since that error, and nothing shows how that went",
                controller.title
            )),
            Some(Doubt::LogTooShort) => Withheld::Unproven(
                "this is the latest error: the log does not reach back to it".into(),
            ),
            Some(Doubt::ErrorUntold) => Withheld::Unproven(
                "the failure will last: the error behind it was not found".into(),
            ),
            Some(Doubt::ErrorUnknown) => {
                Withheld::Unproven("the failure will last: its error is not a known one".into())
            }
        })
    }
}

impl Judgement {
    /// New credentials start the count again, and end the failure until the controller has tried them.
    /// `written` is asked only if there is a failure, since that may take the right to read Secrets.
    pub fn despite_credentials(
        self,
        now: Timestamp,
        written: impl FnOnce() -> Option<Timestamp>,
    ) -> Self {
        let Self::Failing(failure) = self else { return self };
        let written = written();
        let is_untried = written.zip(failure.last).is_some_and(|(written, last)| {
            written > last && between(written, now) < timeline::MAX_SILENCE
        });
        if is_untried {
            return Self::Over;
        }
        Self::Failing(Failure { premise: failure.premise.not_before(written), ..failure })
    }

    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Failing(failure) => Some(failure),
            _ => None,
        }
    }

    /// Says why an error that the reader can see justifies nothing.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Over => Some(
                "There is no remedy: the error is from before the deletion or a repair, or has stopped"
                    .to_owned(),
            ),
            Self::Waiting(wait, _) => Some(format!("There is no remedy: {}", wait.meaning())),
            Self::NoReport | Self::Failing(_) => None,
        }
    }
}
