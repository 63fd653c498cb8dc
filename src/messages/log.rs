//! A controller's log as records, parsed once for all objects.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::{Log, LogQuery, Obj, Object, ObjectId};
use crate::read::Reader;
use crate::text::log_line::{self, Level, LogLine};
use crate::text::names_in;

const TAIL: u32 = 2000;
const MAX_LOGS: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    node_name: Option<String>,
    containers: Vec<Container>,
}

#[derive(Deserialize)]
struct Container {
    name: String,
}

/// A record is a line, with those that continue it.
pub struct Record {
    pub line: LogLine,
    pub places: Range<usize>,
    /// It is an indented line without a level, or the heading of such lines, as in a usage text or a stack.
    pub is_in_a_block: bool,
}

/// This is the end of one container's log.
pub struct ControllerLog {
    pub pod: ObjectId,
    pub container: String,
    pub records: Vec<Record>,
    log: Rc<Log>,
    /// This has the records in which each name stands.
    by_name: HashMap<String, Vec<usize>>,
}

/// Returns each container's log that could be read. A Pod that no Node has taken has none.
pub fn of(read: &Reader, pods: &[Obj], previous: bool) -> Vec<Rc<ControllerLog>> {
    let queries = pods.iter().flat_map(|pod| {
        let spec: PodSpec = read.spec(pod).unwrap_or_default();
        let containers = spec.containers.into_iter().filter(move |_| spec.node_name.is_some());
        containers.map(|container| LogQuery {
            pod: pod.id.clone(),
            container: container.name,
            previous,
            lines: TAIL,
        })
    });
    // A log is asked for only once it is known to be the right one.
    let queries = queries.take(MAX_LOGS).filter(|_| read.settled().is_ok());
    let parsed = |query: LogQuery| {
        let parse = |read: &Reader| ControllerLog::parse(read, &query).map(Rc::new);
        Option::clone(&read.shared(&format!("{query:?}"), parse))
    };
    queries.filter_map(parsed).collect()
}

impl Record {
    pub fn is_error(&self) -> bool {
        self.line.level >= Some(Level::Warning) || self.line.has_error
    }

    /// Tells whether the record is certainly about this object, and not one that only mentions it.
    pub fn is_about(&self, object: &Object) -> bool {
        let (line, full_name) = (&self.line, object.id.short());
        let keys: Vec<_> = line.keys_where(|value| value == full_name).collect();
        !self.names_another(object)
            && match line.field(&["name"]) {
                Some(name) => name == object.name() || name == full_name,
                // Hive, for one, gives the object under its kind.
                None if !keys.is_empty() => {
                    keys.iter().any(|key| key.eq_ignore_ascii_case(&object.id.kind.name))
                }
                None => line
                    .text
                    .split([' ', '"', '\'', '[', ']', ':'])
                    .any(|word| word == full_name && !object.namespace().is_empty()),
            }
    }

    /// Tells whether a field gives an object under its kind, as `dnsZone=NAMESPACE/NAME` does.
    pub fn names_an_object(&self, read: &Reader) -> bool {
        let mut keys = self.line.keys_where(|value| value.contains('/'));
        keys.any(|key| read.types().iter().any(|served| served.kind.name.eq_ignore_ascii_case(key)))
    }

    /// Its fields may show that it is about a namesake of another kind or namespace.
    pub fn names_another(&self, object: &Object) -> bool {
        let kind = self.line.field(&["controllerKind", "reconcilerKind", "reconciler kind"]);
        let namespace = self.line.field(&["namespace"]).filter(|_| !object.namespace().is_empty());
        let full_name = object.id.short();
        let mut others = self.line.keys_where(|value| value.contains('/') && value != full_name);
        kind.is_some_and(|kind| kind != object.id.kind.name)
            || others.any(|key| key.eq_ignore_ascii_case(&object.id.kind.name))
            || namespace.is_some_and(|namespace| namespace != object.namespace())
    }
}

impl ControllerLog {
    fn parse(read: &Reader, query: &LogQuery) -> Option<Self> {
        let log = read.log(query).ok()?;
        let (mut records, mut by_name) = (Vec::<Record>::new(), HashMap::<_, Vec<_>>::new());
        for (places, text) in log_line::joined(log.peek()) {
            let line = LogLine::parse(&text, read.now());
            let is_trace = line.level.is_none() && !text.starts_with("panic:");
            let error = records.last_mut().filter(|last| last.line.level >= Some(Level::Warning));
            match error.filter(|_| is_trace) {
                // Python and Java put the exception among the lines of its stack.
                Some(error) => {
                    let exception = text.trim_start_matches("Caused by: ");
                    if exception
                        .split_once(": ")
                        .is_some_and(|(name, _)| !name.contains([' ', '\t']))
                    {
                        error.line.text += &format!(": {exception}");
                    }
                    error.places.end = places.end;
                }
                None => {
                    for name in names_in(&text) {
                        by_name.entry(name.to_owned()).or_default().push(records.len());
                    }
                    let is_in_a_block = line.level.is_none() && text.starts_with([' ', '\t']);
                    if let Some(heading) =
                        records.last_mut().filter(|last| last.line.level.is_none())
                    {
                        heading.is_in_a_block |= is_in_a_block && heading.line.text.ends_with(':');
                    }
                    records.push(Record { line, places, is_in_a_block });
                }
            }
        }
        by_name.values_mut().for_each(Vec::dedup);
        let (pod, container) = (query.pod.clone(), query.container.clone());
        Some(Self { pod, container, records, log, by_name })
    }

    /// Returns the records that have the object's name anywhere, oldest first.
    pub fn naming(&self, object: &Object) -> impl DoubleEndedIterator<Item = &Record> {
        let places = self.by_name.get(object.name()).map_or(&[][..], Vec::as_slice);
        places.iter().map(|place| &self.records[*place])
    }

    /// Returns the time of the first line that was read, if there may be earlier ones.
    pub fn cut_before(&self) -> Option<Timestamp> {
        let mut records = self.records.iter().filter(|_| self.log.peek().len() >= TAIL as usize);
        let first = records.find(|record| record.line.time.is_some())?;
        self.keep(first);
        self.log.take_length();
        first.line.time
    }

    /// Has a recording keep the record.
    pub fn keep(&self, record: &Record) {
        self.log.take(record.places.clone());
    }
}
