//! Follows waits outwards from the roots, examining each object once.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::exam::Finding;
use super::{Exam, Graph, Rulebook};
use crate::cluster::{Gap, Obj, ObjectId, Snapshot};

pub(super) struct Visit {
    pub object: Obj,
    pub finding: Finding,
    pub blind: bool,
    gaps: BTreeSet<Gap>,
    pending: bool,
}

pub async fn walk(
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn Rulebook,
) -> (Graph, BTreeSet<Gap>) {
    let mut finished: HashMap<ObjectId, Rc<Visit>> = HashMap::new();
    let pass = || {
        let mut visits = Vec::new();
        let mut seen = HashSet::new();
        let mut queue: VecDeque<Obj> = roots.iter().cloned().collect();
        while let Some(object) = queue.pop_front() {
            if !seen.insert(object.id.clone()) {
                continue;
            }
            let known = finished.get(&object.id).cloned();
            let visit = known.unwrap_or_else(|| Rc::new(visit(snapshot, &object, rules)));
            if !visit.pending {
                finished.insert(object.id.clone(), visit.clone());
            }
            queue.extend(visit.finding.waits.iter().flat_map(|wait| wait.on.iter().cloned()));
            visits.push(visit);
        }
        visits
    };
    let visits = snapshot.settle(pass).await;
    let gaps = visits.iter().flat_map(|visit| visit.gaps.iter().cloned()).collect();
    (Graph::new(&visits, roots), gaps)
}

fn visit(snapshot: &Snapshot, listed: &Obj, rules: &dyn Rulebook) -> Visit {
    let read = snapshot.reader();
    // An object that went between the list and this read has nothing left to explain.
    let whole = read.whole(listed).ok().flatten();
    let finding = whole.as_ref().map_or_else(Finding::default, |object| {
        let mut exam = Exam::new(&read, object);
        rules.examine(&mut exam);
        exam.finding
    });
    let trail = read.finish();
    Visit {
        object: whole.unwrap_or_else(|| listed.clone()),
        finding,
        blind: trail.blind,
        gaps: trail.gaps.into_iter().collect(),
        pending: trail.pending,
    }
}
