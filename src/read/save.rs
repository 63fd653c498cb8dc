//! A snapshot's answers, as a recording holds them.

use std::collections::{BTreeSet, HashSet};

use super::Snapshot;
use super::answers::{Answers, Memory};
use crate::cloud::{Finding, Provider, Question};
use crate::model::{Gap, GapReason, Obj, ObjectId, Reply, SavedObject};
use crate::source::recording::format::{Answer, Capture, Request, SavedType};
use crate::source::{Reads, Source};

impl Snapshot<'_> {
    /// Names the fields that rules have read from a recording which was saved without them.
    pub fn unsaved_reads(&self) -> BTreeSet<Gap> {
        const CAUSE: &str = "the recording was saved without it; save it again with this release";
        if !matches!(self.source, Source::Recording(_)) {
            return BTreeSet::new();
        }
        let (single, lists) = (self.objects.known.borrow(), self.lists.known.borrow());
        let listed = Vec::from_iter(lists.all().filter_map(|(_, listed)| listed.ok()));
        let mut gaps = BTreeSet::new();
        for object in
            single.values().flatten().flatten().chain(listed.iter().flat_map(|it| it.iter()))
        {
            for at in object.unsaved_reads() {
                let what = format!("{at} of {}", object.id.kind.everywhere());
                gaps.insert(Gap::new(GapReason::Malformed, what, CAUSE));
            }
        }
        for remote in &self.remotes {
            gaps.extend(
                remote.snapshot.unsaved_reads().into_iter().map(|gap| gap.on(&remote.name)),
            );
        }
        gaps
    }

    /// `checked` are the objects that the diagnosis explained.
    pub fn save(&self, checked: &HashSet<ObjectId>) -> Reads {
        let objects = |all: &[Obj]| {
            Answer::Objects(
                all.iter().map(|it| SavedObject::of(it, checked.contains(&it.id))).collect(),
            )
        };
        let answers = [
            saved(&self.objects, |_, found| objects(found.as_slice())),
            saved(&self.lists, |_, listed| objects(listed)),
            saved(&self.findings, |question, finding| match (question, finding) {
                (Question::Azure(_), Finding::Gone(code)) => Answer::GoneFromAzure(code.clone()),
                (Question::Azure(_), _) => Answer::ExistsInAzure,
                (Question::Aws(..), _) => Answer::FromAws(finding.clone()),
            }),
            saved(&self.logs, |_, log| Answer::Lines(log.taken())),
            saved(&self.probes, |_, reply| match reply {
                Reply::Accepted(result) => objects(result.as_slice()),
                Reply::Refused(message) => Answer::Refused(message.clone()),
            }),
        ];
        let source = self.source;
        Reads {
            origin: Capture {
                source: source.describe(),
                observed_at: self.now,
                saved_by: source.saved_by(),
                began_at: source.began_at(),
                is_dump: source.is_dump(),
                has_cloud: self.has_cloud(Provider::Azure),
                has_aws: self.has_cloud(Provider::Aws),
                flaws: source.flaws().iter().cloned().chain(self.unsaved_reads()).collect(),
                notes: source.notes().to_vec(),
            },
            types: source.types().iter().cloned().map(SavedType::from).collect(),
            stale: source.types().stale.clone(),
            answers: answers.into_iter().flatten().collect(),
        }
    }
}

fn saved<Q: Request, A>(
    answers: &Answers<Q, A, impl Memory<Q, A>>,
    save: impl Fn(&Q, &A) -> Answer<SavedObject>,
) -> Vec<(String, Answer<SavedObject>)> {
    let save = |(request, answer): (Q, Result<A, Gap>)| match answer {
        Ok(answer) => (request.key(), save(&request, &answer)),
        Err(gap) => (request.key(), Answer::Unread(gap)),
    };
    answers.known.borrow().all().map(save).collect()
}
