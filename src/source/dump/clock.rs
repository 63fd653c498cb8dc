//! When a dump was taken.

use jiff::Timestamp;

use crate::model::{Object, kinds};

/// The time of capture, if a file of this name and content states one.
pub fn stated_in(name: &str, content: &str) -> Option<Timestamp> {
    let parse =
        |text: &str| text.trim().trim_matches(['"', '\'']).replace(" UTC", "Z").parse().ok();
    match name {
        // `oc` writes lines such as `2026-03-02 09:12:00.5 +0100 CET m=+0.1`.
        "timestamp" => {
            let stamp = |line: &str| {
                let [date, time, offset, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                parse(&format!("{date}T{time}{offset}"))
            };
            content.lines().filter_map(stamp).max()
        }
        // crust-gather.
        "collected.timestamp" => parse(content),
        // Rancher's support-bundle-kit.
        "metadata.yaml" => {
            content.lines().find_map(|line| parse(line.strip_prefix("bundlecreatedat:")?))
        }
        _ => None,
    }
}

/// The newest thing that it saw happen. Without a stamp, ages count up to the newest of all.
pub fn newest_in(object: &Object) -> Option<Timestamp> {
    let pointers: &[&str] = if object.is(&kinds::LEASE) {
        &["/spec/renewTime"]
    } else if object.id.kind.name == "Event" {
        &["/lastTimestamp", "/eventTime", "/series/lastObservedTime", "/deprecatedLastTimestamp"]
    } else {
        &[]
    };
    let stamped = pointers.iter().map(|pointer| object.peek(pointer)?.as_str()?.parse().ok());
    let changed =
        object.peek_conditions().into_iter().map(|condition| condition.last_transition_time);
    let written = [object.meta.creation_timestamp, object.deleting_since(), object.last_write()];
    stamped.chain(changed).chain(written).flatten().max()
}

/// A Lease is renewed all the time, so one that is as new as anything else shows the time of capture.
pub fn beats_at(object: &Object, newest: Timestamp) -> bool {
    let renewed = || object.peek("/spec/renewTime")?.as_str()?.parse().ok();
    object.is(&kinds::LEASE)
        && renewed().is_some_and(|it| crate::text::duration::between(it, newest).as_secs() <= 60)
}
