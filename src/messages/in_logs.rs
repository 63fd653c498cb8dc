//! What a controller's log says.

use super::log::{self, ControllerLog, Record};
use super::message::Source;
use super::{Message, Topic};
use crate::controller::{Controller, pods};
use crate::model::{Gap, Obj, Object, ObjectId, kinds};
use crate::read::{Reader, Shown};
use crate::text::log_line::Level;

const MAX_HELPERS: usize = 3;
const MAX_RECORDS: usize = 12;

impl Message {
    pub(super) fn of_record(record: &Record, pod: &ObjectId) -> Self {
        let found = Self::new(Source::Log, "the log", "", &record.line.text, record.is_error());
        let heading = format!("Log of {}: ", pod.name);
        Self { heading, pod: Some(pod.clone()), ..found.at(record.line.time) }
    }
}

fn message(record: &Record, pod: &ObjectId) -> Option<Message> {
    Some(Message::of_record(record, pod)).filter(Message::is_telling)
}

fn may_be_about(read: &Reader, record: &Record, object: &Object) -> bool {
    // A line may give a kind before the name, as in "PersistentVolumeClaim shop/data".
    let before =
        record.line.text.split_once(&format!(" {}", object.id.short())).map(|(before, _)| before);
    let word = before.and_then(|it| it.rsplit(' ').next());
    let is_anothers = word.is_some_and(|word| {
        word != object.id.kind.name && read.types().iter().any(|it| it.kind.name == word)
    });
    !is_anothers && !record.names_another(object)
}

/// Returns the last errors that are about no object, and that would stop the work on any.
fn general_errors(read: &Reader, log: &ControllerLog) -> Vec<(usize, Message)> {
    let is_general = |it: &Record| {
        it.line.level >= Some(Level::Warning)
            && it.line.field(&["name"]).is_none()
            && !it.names_an_object(read)
    };
    let records = log.records.iter().enumerate().rev();
    let candidates = records.filter(|(_, it)| is_general(it)).take(200);
    let stops_all = |message: &Message| {
        let is_about_one =
            message.text.contains("\" is forbidden") || message.names().contains_key("name");
        let topics = [Topic::Rbac, Topic::Missing, Topic::Credentials, Topic::Permission];
        message.topic().is_some_and(|topic| topics.contains(&topic)) && !is_about_one
    };
    let general = candidates
        .filter_map(|(place, it)| Some((place, message(it, &log.pod).filter(stops_all)?)));
    general.take(2).collect()
}

/// The newest comes first.
pub fn about(read: &Reader, controller: &Controller, object: &Object) -> Vec<Message> {
    in_logs_of(read, &controller.pods, object, |_| true)
}

/// Records a gap, and is true, if a dump has none of the controller's logs.
pub fn note_missing(read: &Reader, controller: &Controller) -> bool {
    let has_one = |read: &Reader| Ok(!log::of(read, &controller.pods, false).is_empty());
    let lacks =
        controller.workload.is_some() && read.if_saved(has_one).is_ok_and(|has_one| !has_one);
    let gap = Gap::not_in_dump(format!("the log of {}", controller.title));
    lacks
        && read.settled().is_ok()
        && read.optional(|read| Shown(read.rely_on_absence(gap).is_err())).0
}

/// Returns what the project's other programs say, such as its agent on the object's Node.
pub fn of_helpers(read: &Reader, controller: &Controller, object: &Object) -> Vec<Message> {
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
    let speaker = |it: &Message| Some(pods::workload_of(&it.pod.as_ref()?.name).to_owned());
    found.map(|it| Message { speaker: speaker(&it), ..it }).collect()
}

fn in_logs_of(
    read: &Reader,
    pods: &[Obj],
    object: &Object,
    keep: impl Fn(&Record) -> bool,
) -> Vec<Message> {
    let search = |read: &Reader| {
        let mut messages = Vec::new();
        for log in log::of(read, pods, false) {
            let own = log.naming(object).rev();
            let own = own
                .filter(|record| may_be_about(read, record, object) && keep(record))
                .filter_map(|record| Some((record, message(record, &log.pod)?)))
                .take(MAX_RECORDS);
            let key = format!("general errors of {} {}", log.pod, log.container);
            let general = read.shared(&key, |read| general_errors(read, &log));
            let general = general.iter().map(|(place, it)| {
                (&log.records[*place], Message { is_about_it: false, ..it.clone() })
            });
            for (record, message) in own.chain(general) {
                if message.last_seen().is_none() || message.last_seen() >= object.deleting_since() {
                    log.keep(record);
                    messages.push(message);
                }
            }
        }
        messages
    };
    // Most dumps have no logs, and only the leader's has anything to say.
    read.if_saved(|read| Ok(search(read))).unwrap_or_default()
}
