//! Decides whether a controller keeps failing for good. Every rule that acts on a failure asks here.
//!
//! A failure is proved only if the controller's latest word, from any source, is an error that is
//! recognised as one that will not pass. Everything else is a wait, is over, or is not known.

use jiff::Timestamp;

use super::{Message, Repair, Topic};
use crate::controller::Controller;
use crate::diagnosis::{Premise, Proof, Withheld};
use crate::references::Change;

pub enum Judgement {
    NoReport,
    /// The error is from before the deletion, has stopped, or was followed by a success.
    Over,
    Repaired(Box<Repair>),
    Waiting(Topic, Vec<Message>),
    Failing(Failure),
}

pub struct Failure {
    /// The latest word comes first, and then the conditions and states that agree with it.
    pub messages: Vec<Message>,
    /// While there is a doubt, the failure is shown and justifies no write.
    pub doubt: Option<Doubt>,
    pub(super) premise: Premise,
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

/// This proves that a controller runs, and keeps failing at this deletion.
pub struct Failing(Premise);

impl Proof for Failing {
    fn premise(self) -> Premise {
        self.0
    }
}

impl Failure {
    pub fn latest(&self) -> &Message {
        &self.messages[0]
    }

    pub fn lines(&self) -> Vec<String> {
        self.messages.iter().map(Message::line).collect()
    }

    /// Everything was read and nothing shows progress, so a person may vouch for what is not proved.
    pub fn may_be_vouched_for(&self) -> bool {
        matches!(self.doubt, Some(Doubt::LogTooShort | Doubt::ErrorUntold | Doubt::ErrorUnknown))
    }

    pub fn proof(&self, controller: &Controller) -> Result<Failing, Withheld> {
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
    /// A repair, such as new credentials, starts the count again, and ends the failure until the controller has tried it.
    /// `change` is asked only if there is a failure, since that may take the right to read Secrets.
    pub fn despite_repair(self, now: Timestamp, change: impl FnOnce() -> Option<Change>) -> Self {
        let Self::Failing(failure) = self else { return self };
        let Some(change) = change() else { return Self::Failing(failure) };
        match Repair::after(failure.latest(), failure.latest().last, &change, now) {
            Some(repair) => Self::Repaired(Box::new(repair)),
            None => Self::Failing(Failure {
                premise: failure.premise.not_before(Some(change.time)),
                ..failure
            }),
        }
    }

    pub fn failure(self) -> Option<Failure> {
        match self {
            Self::Failing(failure) => Some(failure),
            _ => None,
        }
    }

    /// Returns the messages that it rests on, with the latest word first.
    pub fn messages(&self) -> &[Message] {
        match self {
            Self::Failing(Failure { messages, .. }) | Self::Waiting(_, messages) => messages,
            Self::NoReport | Self::Over | Self::Repaired(_) => &[],
        }
    }

    pub fn lines(&self) -> Vec<String> {
        self.messages().iter().map(Message::line).collect()
    }

    /// Says why an error that the reader can see justifies nothing.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Over => Some(
                "No remedy is proved: the error is from before the deletion, or has stopped"
                    .to_owned(),
            ),
            Self::Waiting(wait, _) => {
                Some(format!("No remedy is proved: {}", wait.why_it_passes()))
            }
            Self::NoReport | Self::Repaired(_) | Self::Failing(_) => None,
        }
    }
}
