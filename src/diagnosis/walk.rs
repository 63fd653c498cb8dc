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
    pub has_gone: bool,
    gaps: BTreeSet<Gap>,
    pending: bool,
}

/// `imagined` are objects to take as about to be deleted.
pub async fn walk(
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    imagined: &[Obj],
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
            let visit = known.unwrap_or_else(|| Rc::new(visit(snapshot, &object, imagined, rules)));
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
    (Graph::new(&visits), gaps)
}

fn visit(snapshot: &Snapshot, listed: &Obj, imagined: &[Obj], rules: &dyn Rulebook) -> Visit {
    let read = snapshot.reader();
    // An object that went between the list and this read has nothing left to explain.
    let whole = read.to_examine(listed);
    let has_gone = matches!(whole, Ok(None));
    let whole = whole.ok().flatten();
    let finding = whole.as_ref().map_or_else(Finding::default, |object| {
        let mut exam = Exam::new(&read, object, imagined);
        rules.examine(&mut exam);
        exam.finding
    });
    let trail = read.finish();
    Visit {
        object: whole.unwrap_or_else(|| listed.clone()),
        finding,
        blind: trail.blind,
        has_gone,
        gaps: trail.gaps.into_iter().collect(),
        pending: trail.pending,
    }
}
