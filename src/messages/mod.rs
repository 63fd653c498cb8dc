//! What controllers say: in conditions, the rest of a status, annotations, Events and logs.
//!
//! Each is a `Message`, which one classifier reads. `Timeline` tells whether a failure is proved,
//! and `Errors` picks the message that best explains a wait.

mod best;
mod classify;
mod failure;
mod fix;
mod gist;
mod in_logs;
mod in_object;
mod last_words;
mod log;
mod message;
mod overheard;
mod repair;
mod timeline;
mod words;

pub use best::Errors;
pub use classify::{Class, Topic};
pub use failure::{Doubt, Failing, Failure, Judgement};
pub use gist::{gist, shape};
pub use in_logs::note_missing;
pub use last_words::end_of_log;
pub use message::Message;
pub use overheard::{Closeness, Overheard, closest_error};
pub use repair::{Repair, wake};
pub use timeline::Timeline;
pub use words::{has_words, names_the_cause};

/// Tells whether the API server refused a write because it could not reach an admission webhook.
pub fn is_webhook_down(refusal: &str) -> bool {
    refusal.contains("failed calling webhook")
}

pub fn speaks_of_deleting(words: &str) -> bool {
    classify::Wording::Deleting.is_in(words)
}
