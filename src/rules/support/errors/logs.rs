//! What a controller's log says.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde::Deserialize;

use super::{Errors, Meaning, Statement, When, wording};
use crate::model::{Gap, Log, LogQuery, Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::liveness::{Liveness, State, pods};
use crate::text::log_line::{Level, LogLine};
use crate::text::{self, names_in};

const TAIL: u32 = 2000;
const MAX_LOGS: usize = 8;
const MAX_HELPERS: usize = 3;
const MAX_RECORDS: usize = 12;
const SOURCE: &str = "the log";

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

/// A line, with those that continue it.
struct Record {
    line: LogLine,
    places: Range<usize>,
}

/// One container's log, parsed once for all objects.
struct Parsed {
    log: Rc<Log>,
    records: Vec<Record>,
    /// The records in which each name stands.
    by_name: HashMap<String, Vec<usize>>,
    /// The last errors that are about no object, and that would stop the work on any.
    general: Vec<(usize, Statement)>,
}

impl Record {
    fn statement(&self, pod: &ObjectId) -> Option<Statement> {
        let is_marked = self.line.level >= Some(Level::Warning) || self.line.has_error;
        let found =
            Statement::new(&self.line.text, SOURCE, is_marked, When::LastSeen(self.line.time))?;
        Some(Statement {
            line: format!("Log of {}: {}", pod.name, found.text),
            pod: Some(pod.clone()),
            ..found
        })
    }

    /// Its fields may show that it is about a namesake.
    fn may_be_about(&self, read: &Reader, object: &Object) -> bool {
        let kind = self.line.field(&["controllerKind", "reconcilerKind", "reconciler kind"]);
        let namespace = self.line.field(&["namespace"]).filter(|_| !object.namespace().is_empty());
        // As in "PersistentVolumeClaim shop/data".
        let before =
            self.line.text.split_once(&format!(" {}", object.id.short())).map(|(before, _)| before);
        let word = before.and_then(|it| it.rsplit(' ').next());
        let is_anothers = word.is_some_and(|word| {
            word != object.id.kind.name && read.types().iter().any(|it| it.kind.name == word)
        });
        !is_anothers
            && kind.is_none_or(|it| it == object.id.kind.name)
            && namespace.is_none_or(|it| it == object.namespace())
    }
}

fn parse(read: &Reader, query: &LogQuery) -> Option<Parsed> {
    let log = read.log(query).ok()?;
    let (mut records, mut by_name) = (Vec::<Record>::new(), HashMap::<_, Vec<_>>::new());
    for (place, text) in log.peek().iter().enumerate().filter(|(_, it)| !it.trim().is_empty()) {
        let line = LogLine::parse(text, read.now());
        let is_trace = line.level.is_none() && !text.starts_with("panic:");
        match records.last_mut().filter(|last| is_trace && last.line.level >= Some(Level::Warning))
        {
            // Python and Java put the exception among the lines of its stack.
            Some(last) => {
                let is_exception = !text.starts_with([' ', '\t'])
                    && text.contains(": ")
                    && wording::tells_of_an_error(text);
                last.line.text.extend(
                    is_exception.then(|| format!(": {}", text.trim_start_matches("Caused by: "))),
                );
                last.places.end = place + 1;
                continue;
            }
            None => records.push(Record { line, places: place..place + 1 }),
        }
        names_in(text)
            .for_each(|name| by_name.entry(name.to_owned()).or_default().push(records.len() - 1));
    }
    let is_general =
        |it: &Record| it.line.level >= Some(Level::Warning) && it.line.field(&["name"]).is_none();
    let candidates = records.iter().enumerate().rev().filter(|(_, it)| is_general(it)).take(200);
    let stops_all = |it: &Statement| {
        let is_about_one = it.text.contains("\" is forbidden");
        matches!(
            it.meaning,
            Some(
                Meaning::Forbidden { .. }
                    | Meaning::NoSuchType(_)
                    | Meaning::BadCredentials
                    | Meaning::Denied(_)
            )
        ) && !is_about_one
    };
    let general = candidates
        .filter_map(|(place, it)| Some((place, it.statement(&query.pod).filter(stops_all)?)));
    let general = general.take(2).collect();
    Some(Parsed { log, records, by_name, general })
}

/// One for each container. A Pod that no Node has taken has no log.
fn logs(read: &Reader, pods: &[Obj], previous: bool) -> Vec<(ObjectId, Rc<Option<Parsed>>)> {
    let queries = pods.iter().flat_map(|pod| {
        let spec: PodSpec = read.spec(pod).unwrap_or_default();
        let containers = spec.containers.into_iter().filter(move |_| spec.node_name.is_some());
        containers.map(|it| LogQuery {
            pod: pod.id.clone(),
            container: it.name,
            previous,
            lines: TAIL,
        })
    });
    // A log is asked for only once it is known to be the right one.
    let queries = queries.take(MAX_LOGS).filter(|_| read.settled().is_ok());
    queries
        .map(|query| {
            (query.pod.clone(), read.shared(&format!("{query:?}"), |read| parse(read, &query)))
        })
        .collect()
}

/// The newest first.
pub fn about(read: &Reader, controller: &Liveness, object: &Object) -> Vec<Statement> {
    in_logs_of(read, &controller.pods, object, |_| true)
}

/// Records a gap, and is true, if a dump has none of the controller's logs.
pub fn note_missing(read: &Reader, controller: &Liveness) -> bool {
    let has_one =
        |read: &Reader| Ok(logs(read, &controller.pods, false).iter().any(|(_, it)| it.is_some()));
    let is_missing = read.is_dump()
        && controller.workload.is_some()
        && read.if_saved(has_one).is_ok_and(|has_one| !has_one);
    if is_missing && read.settled().is_ok() {
        read.optional(|read| {
            read.record_gap(Gap::not_in_dump(format!("the log of {}", controller.title)));
            Errors::default()
        });
    }
    is_missing
}

/// What the project's other programs say, such as its agent on the object's Node.
pub fn of_helpers(read: &Reader, controller: &Liveness, object: &Object) -> Vec<Statement> {
    let Some(own) = controller.pods.first().filter(|_| controller.is_running()) else {
        return Vec::new();
    };
    let project = |pod: &Object| pod.name().split('-').next().map(str::to_owned);
    let nodes = ["/spec/nodeName", "/status/nodeName", "/spec/nodeID", "/status/currentNodeID"];
    let node = nodes.iter().find_map(|place| object.field(place).filter(|it| *it != ""));
    let is_helper = |pod: &Object| {
        let is_an_agent = pod.meta.owner_references.iter().any(|it| it.kind == "DaemonSet");
        project(pod) == project(own)
            && !pod.name().starts_with("kube-")
            && pod.id != object.id
            && pods::workload_of(pod.name()) != pods::workload_of(own.name())
            && (!is_an_agent || node.is_some() && pod.field("/spec/nodeName") == node)
    };
    let mut helpers = read.list(&kinds::POD.within(own.namespace()), is_helper).unwrap_or_default();
    helpers.sort_by_key(|pod| node.is_none() || pod.field("/spec/nodeName") != node);
    helpers.truncate(MAX_HELPERS);
    // A plain name may be a common word.
    let is_distinctive = object.name().contains(|it: char| !it.is_ascii_alphabetic());
    let is_named = |it: &Record| {
        is_distinctive
            || it.line.text.contains(&object.id.short())
            || it.line.field(&["name"]) == Some(object.name())
    };
    let found =
        in_logs_of(read, &helpers, object, is_named).into_iter().filter(|it| it.is_about_it);
    let speaker = |it: &Statement| Some(pods::workload_of(&it.pod.as_ref()?.name).to_owned());
    found.map(|it| Statement { speaker: speaker(&it), ..it }).collect()
}

fn in_logs_of(
    read: &Reader,
    pods: &[Obj],
    object: &Object,
    keep: impl Fn(&Record) -> bool,
) -> Vec<Statement> {
    let search = |read: &Reader| {
        let mut statements = Vec::new();
        for (pod, parsed) in logs(read, pods, false) {
            let Some(Parsed { log, records, by_name, general }) = &*parsed else { continue };
            let mut named = by_name.get(object.name()).cloned().unwrap_or_default();
            named.dedup();
            let own = named.into_iter().rev().filter(|place| {
                records[*place].may_be_about(read, object) && keep(&records[*place])
            });
            let own = own
                .filter_map(|place| Some((place, records[place].statement(&pod)?)))
                .take(MAX_RECORDS);
            let general = general
                .iter()
                .map(|(place, it)| (*place, Statement { is_about_it: false, ..it.clone() }));
            for (place, statement) in own.chain(general) {
                if statement.last_seen().is_none()
                    || statement.last_seen() >= object.deleting_since()
                {
                    log.take(records[place].places.clone());
                    statements.push(statement);
                }
            }
        }
        Errors { statements, ..Errors::default() }
    };
    // Most dumps have no logs, and only the leader's has anything to say.
    if read.is_dump() { read.unreported(search) } else { search(read) }.statements
}

/// Why a crashing controller stopped: its last error, or else its last line.
pub fn last_words(read: &Reader, controller: &Liveness) -> Errors {
    let search = |read: &Reader| {
        let logs = if controller.state == State::Crashing {
            logs(read, &controller.pods, true)
        } else {
            Vec::new()
        };
        let words = logs.iter().find_map(|(_, parsed)| {
            let Parsed { log, records, .. } = parsed.as_ref().as_ref()?;
            let last = || records.iter().rev().take(60);
            let is_error = |it: &&Record| {
                it.line.level == Some(Level::Error)
                    || it.line.level.is_none() && wording::tells_of_an_error(&it.line.text)
            };
            let record = last()
                .find(|it| it.line.text.starts_with("panic:"))
                .or(last().find(is_error))
                .or(last().next())?;
            log.take(record.places.clone());
            // The first frame that is the controller's own says where to look.
            let is_own_frame = |it: &&Record| {
                let text = &it.line.text;
                text.contains(").")
                    && !["runtime", "k8s.io/", "sigs.k8s.io/controller-runtime", "panic"]
                        .iter()
                        .any(|it| text.starts_with(it))
            };
            let frames = records.iter().filter(|it| {
                it.places.start > record.places.start && record.line.text.starts_with("panic:")
            });
            let frame =
                frames.take(12).find(is_own_frame).inspect(|it| log.take(it.places.clone()));
            let function = frame.and_then(|it| it.line.text.rsplit_once('(')?.0.rsplit('/').next());
            let place = function.map(|it| format!(", in {it}")).unwrap_or_default();
            let (text, is_error) =
                (text::excerpt(&(record.line.text.clone() + &place)), is_error(&record));
            let source = "its log before the last restart".to_owned();
            Some(Statement {
                line: format!("Before its last restart: {text}"),
                sources: vec![source],
                meaning: Meaning::of(&text).filter(|it| is_error && it.is_failure()),
                when: When::StandsSince(None),
                is_about_it: false,
                pod: None,
                speaker: None,
                is_error,
                text,
            })
        });
        Errors { statements: Vec::from_iter(words), ..Errors::default() }
    };
    if read.is_dump() { read.unreported(search) } else { read.optional(search) }
}
