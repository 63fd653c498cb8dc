//! Ways to group reads, which decide what their failure means and how often they are made.

use std::any::TypeId;
use std::rc::Rc;

use aws_lc_rs::digest::{SHA256, digest};

use super::{Read, ReadLog, Reader, Unread};
use crate::model::GapReason;
use crate::source::Source;

/// A result of this kind is safe to use although a read behind it failed. Objects, lists and booleans never
/// are, since a rule would take their defaults for facts.
pub trait Optional {
    /// It is false for a result on which no step can depend.
    const MAY_DECIDE: bool = true;

    /// Drops whatever a write could rest on.
    fn after_failed_read(self) -> Self;
}

/// This result is only ever shown or recorded, so no step can depend on it.
pub struct Shown<T>(pub T);

impl<T> Optional for Shown<T> {
    const MAY_DECIDE: bool = false;

    fn after_failed_read(self) -> Self {
        self
    }
}

impl Reader<'_> {
    /// A read that conclusions rest on has given no answer.
    pub fn is_incomplete(&self) -> bool {
        self.log.borrow().incomplete
    }

    pub fn has_failed(&self) -> bool {
        self.log.borrow().has_failed
    }

    /// Stops a rule from asking for something costly until it has seen that it needs it.
    pub fn settled(&self) -> Read<()> {
        if self.log.borrow().pending { Err(Unread::Pending) } else { Ok(()) }
    }

    /// The same, where only evidence is still being fetched, which cannot make the next read needless.
    pub fn has_facts(&self) -> Read<()> {
        if self.log.borrow().lacks_facts { Err(Unread::Pending) } else { Ok(()) }
    }

    /// The failure of these reads is reported, but weakens only their own result.
    pub fn optional<T: Optional>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let (
            result,
            ReadLog { gaps, incomplete, degraded, pending, has_failed, was_turned_away, .. },
        ) = self.isolated(work);
        // No write is made from a dump, and every dump lacks something.
        let degraded = (incomplete || degraded) && T::MAY_DECIDE && self.has_server();
        self.log.borrow_mut().merge(ReadLog {
            gaps,
            degraded,
            pending,
            has_failed,
            was_turned_away,
            ..ReadLog::default()
        });
        if degraded { result.after_failed_read() } else { result }
    }

    /// The same, where a failure is not worth reporting.
    pub fn unreported<T: Optional>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let ReadLog { has_failed, was_turned_away, .. } = *self.log.borrow();
        let reported = self.log.borrow().gaps.len();
        let result = self.optional(work);
        let mut log = self.log.borrow_mut();
        log.gaps.truncate(reported);
        (log.has_failed, log.was_turned_away) = (has_failed, was_turned_away);
        result
    }

    /// This is for an explanation, whose reader no plan rests on. A failure gets no gap.
    pub fn quietly<T>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let (result, ReadLog { pending, has_failed, .. }) = self.isolated(work);
        self.log.borrow_mut().merge(ReadLog { pending, has_failed, ..ReadLog::default() });
        result
    }

    /// Only a failure that may pass counts. A type that is forbidden, or whose conversion is broken, would otherwise stop every step for good.
    pub fn as_far_as_possible<T>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let (result, mut log) = self.isolated(work);
        log.gaps.retain(|gap| gap.is_transient() && !gap.message.contains("conversion webhook"));
        if log.gaps.is_empty() {
            log = ReadLog { pending: log.pending, ..ReadLog::default() };
        }
        self.log.borrow_mut().merge(log);
        result
    }

    /// A dump or an older recording is not expected to hold this, and then gives the default. A cluster must answer.
    pub fn if_saved<T: Default>(&self, work: impl FnOnce(&Reader) -> Read<T>) -> Read<T> {
        if matches!(self.snapshot.source, Source::Live(_)) {
            return work(self);
        }
        let (result, log) = self.isolated(work);
        if self.has_server() && log.gaps.iter().any(|gap| gap.reason != GapReason::NotInDump) {
            self.log.borrow_mut().merge(log);
            return result;
        }
        self.log.borrow_mut().pending |= log.pending;
        Ok(result.unwrap_or_default())
    }

    /// Asks a server now for what is likely to be needed later, which saves a round trip.
    pub fn prefetch<T>(&self, work: impl FnOnce(&Reader) -> T) {
        if matches!(self.snapshot.source, Source::Live(_)) {
            work(&self.snapshot.reader());
        }
    }

    /// Does `work` once for all objects that ask under the same key. Each gets its gaps too.
    pub fn shared<T: 'static>(&self, key: &str, work: impl FnOnce(&Reader) -> T) -> Rc<T> {
        // A key can be long, and each namespace has several.
        let key = (TypeId::of::<T>(), digest(&SHA256, key.as_bytes()).as_ref().into());
        let known = self.snapshot.shared.borrow().get(&key).cloned();
        let known = known.and_then(|(result, log)| Some((result.downcast::<T>().ok()?, log)));
        let (result, log) = known.unwrap_or_else(|| {
            let inner = self.snapshot.reader();
            let result = Rc::new(work(&inner));
            let log = inner.finish();
            self.snapshot.shared.borrow_mut().insert(key, (result.clone(), log.clone()));
            (result, log)
        });
        self.log.borrow_mut().merge(log);
        result
    }

    /// Does `work` on another cluster. What cannot be read there counts as unread here.
    pub fn on<T>(&self, cluster: &str, work: impl FnOnce(&Reader) -> Read<T>) -> Read<T> {
        let remote = self.snapshot.remotes.iter().find(|remote| remote.name == cluster);
        let there = remote.ok_or(Unread::Failed)?.snapshot.reader();
        let result = work(&there);
        let mut log = there.finish();
        log.gaps = log.gaps.into_iter().map(|gap| gap.on(cluster)).collect();
        self.log.borrow_mut().merge(log);
        result
    }

    fn isolated<T>(&self, work: impl FnOnce(&Reader) -> T) -> (T, ReadLog) {
        let inner = self.snapshot.reader();
        let ReadLog { pending, lacks_facts, .. } = *self.log.borrow();
        inner.log.replace(ReadLog { pending, lacks_facts, ..ReadLog::default() });
        (work(&inner), inner.finish())
    }
}
