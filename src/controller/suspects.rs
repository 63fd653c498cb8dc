//! Workloads that may be a controller which the search by rights has not found. No proof rests on these.

use super::judge::{Findings, judge};
use super::names::Names;
use super::observe::{Observation, Sought};
use super::{Controller, Spec, Workload, rights};
use crate::model::{Obj, Object, kinds};
use crate::read::Reader;

const MAX_SUSPECTS: usize = 3;

fn state_of(read: &Reader, workload: &Object) -> Controller {
    let seen = Observation::of(read, &Sought::workload(&workload.id));
    judge(Findings::of_one(workload.name(), seen), &[])
}

fn all(read: &Reader, is_whole: bool) -> Vec<Obj> {
    let lists = kinds::WORKLOADS.map(|kind| kind.everywhere());
    let lists = lists.map(|list| if is_whole { list } else { list.metadata() });
    lists.iter().flat_map(|list| read.list(list, |_| true).unwrap_or_default()).collect()
}

/// Returns the running workloads that are named like it, whatever their rights. It may have lost those.
pub fn namesakes(read: &Reader, object: &Object, finalizer: &str) -> Vec<Controller> {
    let names = Names::new(&Spec::UNKNOWN, object, Some(finalizer));
    let found = read.shared(&format!("namesakes by {names:?}"), |read| {
        let likeness = |workload: &Obj| {
            let own = [workload.name(), workload.namespace()];
            let by_word = [&own[..1], &own].map(|own| names.words_in(own).len());
            (names.manager_in(&own).is_some(), by_word)
        };
        let mut alike = all(read, false);
        alike.retain(|workload| likeness(workload) > (false, [0, 0]));
        alike.sort_by_cached_key(|workload| std::cmp::Reverse(likeness(workload)));
        let states = alike.iter().take(MAX_SUSPECTS).map(|workload| state_of(read, workload));
        Vec::from_iter(states.filter(Controller::is_running))
    });
    found.to_vec()
}

/// Returns the workloads that are down, and whose roles name the object's API group and let them update it.
pub fn stopped(read: &Reader, object: &Object) -> Vec<Controller> {
    let key = format!("stopped, with a right to {:?} in {}", object.id.kind, object.namespace());
    let found = read.shared(&key, |read| {
        let has_the_right = |workload: &&Obj| {
            let paths = rights::to_update(read, &workload.id, object).unwrap_or_default();
            paths.iter().any(|path| path.names_the_group)
        };
        let unready = read.shared("workloads with no ready Pod", |read| {
            let has_none = |it: &Obj| Workload::of(read, it).is_ok_and(|it| it.ready == 0);
            Vec::from_iter(all(read, true).into_iter().filter(has_none))
        });
        let entitled = unready.iter().filter(has_the_right).take(MAX_SUSPECTS);
        Vec::from_iter(entitled.map(|it| state_of(read, it)).filter(Controller::is_down))
    });
    found.to_vec()
}
