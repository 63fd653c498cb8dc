//! A Job or a Pod that its controller has started in order to clean up.

use indexmap::IndexSet;

use super::{Held, Lead};
use crate::diagnosis::Advice;
use crate::explain::{trouble, words};
use crate::messages;
use crate::model::{Obj, Object, kinds};
use crate::read::By;
use crate::text;

pub fn find(held: Held) -> Option<Lead> {
    let Held { read, object, said, .. } = held;
    let places = said.pods.iter().map(|pod| pod.namespace()).chain([object.namespace()]);
    let places = IndexSet::<_>::from_iter(places.filter(|place| !place.is_empty()));
    let speaks_of_a_job = said.statements.iter().any(|it| words::has_kind(it, &kinds::JOB));
    let (name, uid) = (object.name(), &*object.meta.uid);
    let short_uid = uid.get(..8).unwrap_or(name);
    let is_for_it = |work: &Object| {
        let has_it_in_a_label = || {
            let mut labels = work.meta.labels.iter();
            labels.any(|(key, value)| [name, uid].contains(&&**value) && work.label(key).is_some())
        };
        // A Pod that a workload has made is no one-off piece of work.
        let is_one_off = work.is(&kinds::JOB)
            || work.meta.owner_references.iter().all(|owner| owner.points_at(object));
        is_one_off
            && work.meta.creation_timestamp >= object.deleting_since()
            && (work.is_owned_by(object)
                || [name, short_uid].iter().any(|word| text::has_word(work.name(), word))
                || has_it_in_a_label()
                || speaks_of_a_job && work.is(&kinds::JOB))
    };
    let lists = [&kinds::JOB, &kinds::POD].map(|kind| places.iter().map(|it| kind.within(it)));
    let ties = [
        (By::Owner, name),
        (By::WordInName, name),
        (By::WordInName, short_uid),
        (By::Label, name),
        (By::Label, uid),
    ];
    let lists =
        lists.into_iter().flatten().map(|list| match speaks_of_a_job && list.kind == kinds::JOB {
            true => read.list(&list.metadata(), is_for_it),
            false => read.list_tied(&list.metadata(), &ties, is_for_it),
        });
    Vec::from_iter(lists.flatten().flatten()).iter().find_map(|work| lead(held, work))
}

fn lead(Held { read, .. }: Held, listed: &Obj) -> Option<Lead> {
    let work = read.whole(listed).ok()??;
    let id = &work.id;
    let has_succeeded = work.condition("Complete").is_some_and(|it| it.is_true())
        || work.field("/status/phase").is_some_and(|phase| phase == "Succeeded");
    if has_succeeded {
        let fact = format!("{id} was started after the deletion began, and has succeeded");
        return Some(Lead { facts: vec![fact], ..Lead::default() });
    }
    if let Some(trouble) = trouble::of(read, &work) {
        let advice =
            format!("Fix what stops {id}. If it has given up, delete it so that it is made again.");
        return Some(Lead {
            headline: Some(format!("Its cleanup is probably {id}, which does not succeed")),
            advice: vec![Advice::new(&advice, Some(trouble.look()))],
            facts: vec![trouble.sentence],
            ..Lead::default()
        });
    }
    let pods =
        if work.is(&kinds::POD) { vec![work.clone()] } else { trouble::pods_of(read, &work) };
    let pod = pods.first().and_then(|pod| read.whole(pod).ok()?);
    let last = pod.and_then(|pod| messages::end_of_log(read, &pod));
    let is_failing = last.as_ref().is_some_and(|it| it.is_error);
    let fact = match &last {
        Some(last) => format!("{id} has not finished, and its log says: {}", last.text),
        None => format!("{id} was started after the deletion began, and has not finished"),
    };
    let fix = last.and_then(|it| it.fix()).unwrap_or(format!("See what {id} is doing."));
    let look = Advice::new(&fix, Some(id.kubectl("logs")));
    let state = if is_failing { "has just met an error" } else { "has not finished" };
    Some(Lead {
        headline: (is_failing || read.is_overdue(work.meta.creation_timestamp))
            .then(|| format!("Its cleanup is probably {id}, which {state}")),
        facts: vec![fact],
        advice: vec![look],
        shows_work: true,
        ..Lead::default()
    })
}
