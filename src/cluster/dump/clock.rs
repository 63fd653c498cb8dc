//! When a dump was taken.

use jiff::Timestamp;

use crate::cluster::{Obj, kinds};

/// The newest thing that the dump saw happen. Its ages count up to this.
pub fn newest_happening<'a>(objects: impl Iterator<Item = &'a Obj>) -> Timestamp {
    objects.filter_map(newest_in).max().unwrap_or_default()
}

fn newest_in(object: &Obj) -> Option<Timestamp> {
    let pointers: &[&str] = if object.is(&kinds::LEASE) {
        &["/spec/renewTime"]
    } else if object.id.kind.name == "Event" {
        &["/lastTimestamp", "/eventTime", "/series/lastObservedTime", "/deprecatedLastTimestamp"]
    } else {
        &[]
    };
    let stamped = pointers.iter().map(|pointer| object.parse(pointer).ok().flatten());
    let changed = object.conditions().into_iter().map(|condition| condition.last_transition_time);
    let written = [object.meta.creation_timestamp, object.deleting_since(), object.last_write];
    stamped.chain(changed).chain(written).flatten().max()
}
