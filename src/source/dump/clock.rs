//! When a dump was taken.

use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::Timestamp;
use rayon::prelude::*;
use regex::Regex;

use super::shelf::Hand;
use super::store::Store;
use crate::model::{Object, kinds};

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ][0-9:.]+([Zz]|[+-][0-9:]+)")
        .expect("the pattern is fixed and covered by tests")
});

/// When the collection began and ended, if a file of this name and content says.
pub fn span_in(name: &str, content: &str) -> Option<(Timestamp, Timestamp)> {
    let times = stated_in(name, content);
    Some((*times.iter().min()?, *times.iter().max()?))
}

fn stated_in(name: &str, content: &str) -> Vec<Timestamp> {
    let parse = |text: &str| -> Option<Timestamp> {
        text.trim().trim_matches(['"', '\'']).replace(" UTC", "Z").parse().ok()
    };
    match name {
        // `oc` writes a line such as `2026-03-02 09:12:00.5 +0100 CET m=+0.1` at its start and its end.
        "timestamp" => {
            let stamp = |line: &str| {
                let [date, time, offset, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                parse(&format!("{date}T{time}{offset}"))
            };
            content.lines().filter_map(stamp).collect()
        }
        // crust-gather.
        "collected.timestamp" => Vec::from_iter(parse(content)),
        // Rancher's support-bundle-kit.
        "metadata.yaml" => content
            .lines()
            .filter_map(|line| parse(line.strip_prefix("bundlecreatedat:")?))
            .collect(),
        _ => Vec::new(),
    }
}

/// The newest thing that the dump saw happen. Without a stamp, ages count up to that.
pub fn newest(objects: &Store) -> Option<Timestamp> {
    // No time in an object is later than the latest in its text, so few need to be parsed.
    let latest_in =
        |text: String| TIME.find_iter(&text).filter_map(|it| it.as_str().parse().ok()).max();
    let all: Vec<_> = objects.all().collect();
    let bounded = all.par_iter().map_init(Hand::default, |hand, it| {
        (it.text(hand).map_or(Some(Timestamp::MAX), latest_in), it)
    });
    let mut bounded: Vec<_> = bounded.collect();
    bounded.sort_by_key(|(bound, _)| Reverse(*bound));
    let mut newest = None;
    for (bound, stored) in bounded {
        if bound <= newest {
            break;
        }
        newest = newest.max(stored.object().ok().and_then(|it| newest_in(&it.unpacked())));
    }
    newest
}

fn newest_in(object: &Object) -> Option<Timestamp> {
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
pub fn beats_at(objects: &Store, newest: Timestamp) -> bool {
    let leases = objects.within(&kinds::LEASE, "").filter_map(|it| it.object().ok());
    let mut renewals = leases.filter_map(|it| it.peek("/spec/renewTime")?.as_str()?.parse().ok());
    renewals.any(|it| crate::text::duration::between(it, newest).as_secs() <= 60)
}
