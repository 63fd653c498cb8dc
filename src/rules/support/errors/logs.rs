//! What a controller's log says.

use super::{Errors, Meaning, Statement, When, wording};
use crate::model::{Gap, Obj, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::controller_log::{self, ControllerLog, Record};
use crate::rules::support::liveness::{Liveness, State, pods};
use crate::text;
use crate::text::log_line::Level;

const MAX_HELPERS: usize = 3;
const MAX_RECORDS: usize = 12;
const SOURCE: &str = "the log";

fn statement(record: &Record, pod: &ObjectId) -> Option<Statement> {
    let when = When::LastSeen(record.line.time);
    let found = Statement::new(&record.line.text, SOURCE, record.is_error(), when)?;
    Some(Statement {
        line: format!("Log of {}: {}", pod.name, found.text),
        pod: Some(pod.clone()),
        ..found
    })
}

fn may_be_about(read: &Reader, record: &Record, object: &Object) -> bool {
    // As in "PersistentVolumeClaim shop/data".
    let before =
        record.line.text.split_once(&format!(" {}", object.id.short())).map(|(before, _)| before);
    let word = before.and_then(|it| it.rsplit(' ').next());
    let is_anothers = word.is_some_and(|word| {
        word != object.id.kind.name && read.types().iter().any(|it| it.kind.name == word)
    });
    !is_anothers && !record.names_another(object)
}

/// Returns the last errors that are about no object, and that would stop the work on any.
fn general_errors(read: &Reader, log: &ControllerLog) -> Vec<(usize, Statement)> {
    let is_general = |it: &Record| {
        it.line.level >= Some(Level::Warning)
            && it.line.field(&["name"]).is_none()
            && !it.names_an_object(read)
    };
    let records = log.records.iter().enumerate().rev();
    let candidates = records.filter(|(_, it)| is_general(it)).take(200);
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
        .filter_map(|(place, it)| Some((place, statement(it, &log.pod).filter(stops_all)?)));
    general.take(2).collect()
}

/// The newest first.
pub fn about(read: &Reader, controller: &Liveness, object: &Object) -> Vec<Statement> {
    in_logs_of(read, &controller.pods, object, |_| true)
}

/// Records a gap, and is true, if a dump has none of the controller's logs.
pub fn note_missing(read: &Reader, controller: &Liveness) -> bool {
    let has_one = |read: &Reader| Ok(!controller_log::of(read, &controller.pods, false).is_empty());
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
        for log in controller_log::of(read, pods, false) {
            let own = log.naming(object).rev();
            let own = own
                .filter(|record| may_be_about(read, record, object) && keep(record))
                .filter_map(|record| Some((record, statement(record, &log.pod)?)))
                .take(MAX_RECORDS);
            let key = format!("general errors of {} {}", log.pod, log.container);
            let general = read.shared(&key, |read| general_errors(read, &log));
            let general = general.iter().map(|(place, it)| {
                (&log.records[*place], Statement { is_about_it: false, ..it.clone() })
            });
            for (record, statement) in own.chain(general) {
                if statement.last_seen().is_none()
                    || statement.last_seen() >= object.deleting_since()
                {
                    log.keep(record);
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
            controller_log::of(read, &controller.pods, true)
        } else {
            Vec::new()
        };
        let words = logs.iter().find_map(|log| {
            let records = &log.records;
            let last = || records.iter().rev().take(60);
            let is_error = |it: &&Record| {
                it.line.level == Some(Level::Error)
                    || it.line.level.is_none() && wording::tells_of_an_error(&it.line.text)
            };
            let record = last()
                .find(|it| it.line.text.starts_with("panic:"))
                .or(last().find(is_error))
                .or(last().next())?;
            log.keep(record);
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
            let frame = frames.take(12).find(is_own_frame).inspect(|it| log.keep(it));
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
