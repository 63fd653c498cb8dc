//! Follows waits outwards from the roots, checking each object once.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::context::{Finding, Visit};
use super::{Cause, Explaining, Graph, Hold, RuleContext, RuleSet};
use crate::model::{Gap, Obj, ObjectId};
use crate::read::Snapshot;

pub async fn walk(
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    rules: &dyn RuleSet,
) -> (Graph, BTreeSet<Gap>) {
    let (deleting, left): (Vec<_>, Vec<_>) = roots.iter().cloned().partition(|it| it.is_deleting());
    let (mut visits, mut gaps) = visit_all(snapshot, &deleting, &HashSet::new(), rules).await;
    let look = || Vec::from_iter(left.iter().map(|object| visit_caller(snapshot, object, rules)));
    for visit in snapshot.run_to_fixpoint(look).await {
        gaps.extend(visit.log.gaps.iter().cloned());
        visits.push(Rc::new(visit));
    }
    (Graph::new(visits), gaps)
}

/// Returns these objects, and all that their controllers delete or wait for, as far as any rule knows.
pub async fn awaited_by(snapshot: &Snapshot<'_>, roots: &[Obj], rules: &dyn RuleSet) -> Vec<Obj> {
    let mut graph = Graph::new(visit_all(snapshot, roots, &HashSet::new(), rules).await.0);
    graph.mark_inferred(roots);
    graph.going().cloned().collect()
}

/// A root that is not deleting is a webhook configuration or an APIService that an uninstall has left.
fn visit_caller(snapshot: &Snapshot, object: &Obj, rules: &dyn RuleSet) -> Visit {
    let read = snapshot.reader();
    let found = rules.dead_callers(&read, Some(object)).into_iter();
    let causes = found.map(|(_, cause)| Cause { independent: true, ..cause }).collect();
    let finding = Finding { causes, is_at_fault: true, ..Finding::default() };
    let (object, holds, log) = (object.clone(), Vec::new(), read.finish());
    Visit { object, holds, finding, has_gone: false, log, is_partly_explained: false }
}

/// `to_delete` are objects to take as about to be deleted.
pub(super) async fn visit_all(
    snapshot: &Snapshot<'_>,
    roots: &[Obj],
    to_delete: &HashSet<ObjectId>,
    rules: &dyn RuleSet,
) -> (Vec<Rc<Visit>>, BTreeSet<Gap>) {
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
            let visit =
                known.unwrap_or_else(|| Rc::new(visit(snapshot, &object, to_delete, rules)));
            if !visit.log.pending {
                finished.insert(object.id.clone(), visit.clone());
            }
            queue.extend(visit.finding.waits.iter().flat_map(|wait| wait.on.iter().cloned()));
            visits.push(visit);
        }
        visits
    };
    let visits = snapshot.run_to_fixpoint(pass).await;
    let gaps = visits.iter().flat_map(|visit| visit.log.gaps.iter().cloned()).collect();
    (visits, gaps)
}

/// For causes that were found from outside their objects.
pub(super) fn add_causes(visits: &mut Vec<Rc<Visit>>, causes: Vec<(Obj, Cause)>) {
    let mut places: HashMap<_, _> = visits.iter().map(|it| it.object.id.clone()).zip(0..).collect();
    for (object, cause) in causes {
        let place = *places.entry(object.id.clone()).or_insert_with(|| {
            let (holds, finding) = (Hold::finalizers_on(&object), Finding::default());
            visits.push(Rc::new(Visit {
                object,
                holds,
                finding,
                has_gone: false,
                log: <_>::default(),
                is_partly_explained: false,
            }));
            visits.len() - 1
        });
        Rc::make_mut(&mut visits[place]).finding.causes.push(cause);
    }
}

pub(super) fn visit(
    snapshot: &Snapshot,
    listed: &Obj,
    to_delete: &HashSet<ObjectId>,
    rules: &dyn RuleSet,
) -> Visit {
    let read = snapshot.reader();
    // An object that went between the list and this read has nothing left to explain.
    let whole = match read.whole(listed) {
        // A recording keeps too little of an object that was only evidence.
        Ok(Some(whole)) if whole.pruned => Err(read.record_gap(Gap::not_in_dump(&whole.id))),
        whole => whole,
    };
    let has_gone = matches!(whole, Ok(None));
    let whole = whole.ok().flatten();
    let object = whole.as_ref().unwrap_or(listed).clone();
    super::taken::prefetch(&read, &object);
    let holds = [rules.hooks(&object), Hold::finalizers_on(&object)].concat();
    let mut finding = whole.as_ref().map_or_else(Finding::default, |object| {
        let mut cx = RuleContext::new(&read, object, &holds, to_delete);
        rules.check(&mut cx);
        cx.finding
    });
    let (mut log, explanation) = (read.finish(), snapshot.reader());
    if whole.is_some() && object.is_deleting() && !log.pending {
        rules.explain(&mut Explaining {
            read: &explanation,
            object: &object,
            admission: finding.admission,
            has_failed_reads: log.has_failed,
            finding: &mut finding,
        });
    }
    let explanation = explanation.finish();
    log.pending |= explanation.pending;
    log.gaps.extend(explanation.gaps);
    // Thousands of visits are kept, and most have one of each.
    finding.causes.shrink_to_fit();
    finding.controllers.shrink_to_fit();
    Visit { object, holds, finding, has_gone, log, is_partly_explained: explanation.has_failed }
}
