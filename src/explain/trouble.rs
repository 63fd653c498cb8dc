//! What is wrong with an object that a deletion depends on, in its own words.

use std::rc::Rc;

use crate::controller::pods;
use crate::evidence;
use crate::messages::{self, Errors};
use crate::model::{Obj, Object, ObjectId, kinds, pointer};
use crate::read::{By, Reader};
use crate::references::{self, Mention};

const MAX_LOOKED_UP: usize = 8;

#[derive(Clone)]
pub struct Trouble {
    /// This object is at fault. For a workload it is one of its Pods.
    pub id: ObjectId,
    /// This is a whole sentence, which names that object.
    pub sentence: String,
    /// It has left a log, which shows more than its status does.
    has_a_log: bool,
}

impl Trouble {
    fn new(object: &Object, sentence: String) -> Self {
        Self { id: object.id.clone(), sentence, has_a_log: false }
    }

    /// Returns the command that shows more of it.
    pub fn look(&self) -> Vec<String> {
        match self.has_a_log {
            true => self.id.kubectl_logs(),
            false => self.id.kubectl("describe"),
        }
    }
}

pub fn of(read: &Reader, listed: &Obj) -> Option<Trouble> {
    let find = |read: &Reader| {
        let object = read.whole(listed).ok()??;
        if object.is(&kinds::POD) {
            return of_pod(read, &object);
        }
        pods_of(read, &object).iter().find_map(|pod| of(read, pod)).or(in_its_words(read, &object))
    };
    Rc::unwrap_or_clone(read.shared(&format!("trouble of {:?}", listed.id), find))
}

/// Returns the newest few Pods of a Job or another workload.
pub fn pods_of(read: &Reader, workload: &Object) -> Vec<Obj> {
    let kind = &workload.id.kind;
    if ![&kinds::JOB, &kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::DAEMON_SET].contains(&kind)
    {
        return Vec::new();
    }
    let is_its = |pod: &Object| {
        pod.is_owned_by(workload)
            || workload.is(&kinds::DEPLOYMENT) && pods::is_named_after(pod.name(), workload.name())
    };
    let all = kinds::POD.within(workload.namespace()).metadata();
    let ties = [By::Owner, By::WordInName].map(|by| (by, workload.name()));
    let mut pods = read.list_tied(&all, &ties, is_its).unwrap_or_default();
    pods.sort_by_key(|pod| std::cmp::Reverse(pod.meta.creation_timestamp));
    pods.truncate(3);
    pods
}

fn of_pod(read: &Reader, pod: &Obj) -> Option<Trouble> {
    if let Some(failure) = pods::container_failure(read, pod) {
        let has_a_log = pods::has_exited(pod);
        let words = has_a_log.then(|| messages::end_of_log(read, pod)).flatten();
        let words = words.map(|it| format!("; its log says: {}", messages::gist(&it.text)));
        return Some(Trouble {
            has_a_log,
            ..Trouble::new(pod, failure + &words.unwrap_or_default())
        });
    }
    if pod.condition("PodScheduled").is_some_and(|it| it.is_false()) {
        return Some(Trouble::new(pod, pods::not_ready(pod)));
    }
    in_its_words(read, pod).filter(|_| !pods::is_ready(pod))
}

fn in_its_words(read: &Reader, object: &Obj) -> Option<Trouble> {
    let errors = Errors::of_its_own(read, object);
    let is_bad = |it: &crate::model::Condition| {
        evidence::is_failing(it) || it.name == "Ready" && !it.is_true()
    };
    let conditions = if object.is(&kinds::POD) { Vec::new() } else { object.conditions() };
    let words = match (errors.failure(), conditions.iter().find(|it| is_bad(it))) {
        (Some(failure), _) => messages::gist(&failure.text),
        (None, Some(condition)) => evidence::state_of(condition),
        (None, None) if object.is(&kinds::POD) => return None,
        (None, None) => match errors.best().filter(|_| !errors.is_old) {
            Some(wait) => wait.text.clone(),
            None => unready_field(object)?,
        },
    };
    Some(Trouble::new(object, format!("{} reports: {words}", object.id)))
}

/// A kind without conditions says in a plain field that it is not ready.
fn unready_field(object: &Object) -> Option<String> {
    let mut fields = object.peek("/status")?.as_object()?.iter();
    let (key, _) = fields.find(|(key, value)| {
        key.starts_with("ready") && **value == false || *key == "phase" && **value == "Pending"
    })?;
    Some(format!("status.{key} is {}", object.field(&pointer(["status", key]))?))
}

/// Returns what is wrong with the objects that it names or is owned by. One that is deleting is unwell by design.
pub fn behind(read: &Reader, object: &Object) -> Vec<Trouble> {
    let can_be_unwell = |id: &ObjectId| {
        let with_a_state =
            [&kinds::NODE, &kinds::JOB, &kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::PVC];
        *id != object.id && (!id.kind.is_built_in() || with_a_state.contains(&&id.kind))
    };
    let mentions = references::under(object, "/spec").into_iter().chain(references::loose(object));
    let mentions = mentions.chain(references::under(object, "/status"));
    let resolve = |mention: Mention| {
        let id = mention.resolve(read, object).or(mention.singular().resolve(read, object));
        id.filter(can_be_unwell).inspect(|_| mention.keep(object))
    };
    let owners = object.meta.owner_references.iter();
    let owners = owners.map(|it| it.kind().id(object.namespace(), &it.name));
    let named = mentions.filter(|it| !it.leads_down() || it.holds()).filter_map(resolve);
    let ids =
        indexmap::IndexSet::<_>::from_iter(named.chain(owners.filter(|it| !it.kind.is_built_in())));
    let found = ids.iter().take(MAX_LOOKED_UP).filter_map(|id| read.get(id).ok()?);
    found.filter(|it| !it.is_deleting()).filter_map(|it| of(read, &it)).collect()
}

/// Returns its owner, its Pod or its Node, if that has gone.
pub fn outlived(read: &Reader, object: &Object) -> Option<ObjectId> {
    let namespace = object.field_if_saved("/spec/namespace").and_then(|it| it.as_str());
    let resolve = |mention: Mention| {
        let id = mention.resolve_in(read, object, namespace.unwrap_or(object.namespace()));
        id.filter(|id| [&kinds::POD, &kinds::NODE].contains(&&id.kind))
            .inspect(|_| mention.keep(object))
    };
    let owners = object.meta.owner_references.iter();
    let owners = owners.map(|it| it.kind().id(object.namespace(), &it.name));
    let named = references::under(object, "/spec").into_iter().filter_map(resolve);
    let ids = Vec::from_iter(owners.chain(named).take(MAX_LOOKED_UP));
    ids.into_iter().find(|id| read.seems_absent(id).unwrap_or(false))
}
