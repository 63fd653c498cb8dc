//! Answers from saved reads. A question that was never asked is a gap.

pub mod format;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

pub use format::Reads;
use format::{Answer, Capture, Request};

use crate::cloud::{Finding, Question};
use crate::model::{Discovery, Filter, Gap, ListQuery, Log, LogQuery, Obj, ObjectId, Probe, Reply};

pub struct Recording {
    pub origin: Capture,
    pub types: Discovery,
    answers: HashMap<String, Answer<Obj>>,
}

pub const KIND: &str = "Recording";

impl Recording {
    pub fn new(reads: Reads) -> Result<Self, String> {
        let mut types = Discovery::default();
        reads.types.into_iter().for_each(|saved| types.add(saved.into()));
        types.stale = reads.stale;
        let mut answers = HashMap::new();
        for (key, answer) in reads.answers {
            let answer = match answer {
                Answer::Objects(saved) => {
                    let restored = saved.into_iter().map(|it| it.restore().map(Arc::new));
                    Answer::Objects(restored.collect::<Result<_, _>>()?)
                }
                Answer::Refused(message) => Answer::Refused(message),
                Answer::Lines(lines) => Answer::Lines(lines),
                Answer::ExistsInAzure => Answer::ExistsInAzure,
                Answer::GoneFromAzure(code) => Answer::GoneFromAzure(code),
                Answer::FromAws(finding) => Answer::FromAws(finding),
                Answer::Unread(gap) => Answer::Unread(gap),
            };
            answers.insert(key, answer);
        }
        Ok(Self { origin: reads.origin, types, answers })
    }

    /// From its own read, or else from the list of its siblings.
    pub fn get(&self, id: &ObjectId) -> Result<Option<Obj>, Gap> {
        let found = |all: &[Obj]| all.iter().find(|object| object.id == *id).cloned();
        match self.answers.get(&id.key()) {
            None => {
                let listed = self.list(&id.kind.within(&id.namespace)).ok().map(|all| found(&all));
                let is_proof = |it: &Option<Obj>| it.is_some() || !self.origin.is_dump;
                let scanned = || self.in_a_scan(id).map(Some);
                listed.filter(is_proof).or_else(scanned).ok_or_else(|| Gap::not_in_dump(id))
            }
            Some(Answer::Objects(objects)) => Ok(objects.first().cloned()),
            other => Err(gap(id, other)),
        }
    }

    /// A scan reads what is deleting only as part of a list.
    fn in_a_scan(&self, id: &ObjectId) -> Option<Obj> {
        ["", &id.namespace].into_iter().find_map(|namespace| {
            let query = id.kind.within(namespace).filtered(Filter::Deleting(None));
            let listed = self.list(&query).or_else(|_| self.list(&query.metadata())).ok()?;
            listed.into_iter().find(|it| it.id == *id && !it.partial)
        })
    }

    pub fn list(&self, query: &ListQuery) -> Result<Vec<Obj>, Gap> {
        match self.answers.get(&query.key()) {
            Some(Answer::Objects(objects)) => Ok(objects.clone()),
            // A wider list answers these as well.
            None if query.hint.is_some() => self.list(&ListQuery { hint: None, ..query.clone() }),
            None if query.filter == Filter::Any => self.list(&query.clone().filtered(Filter::All)),
            None if query.filter == Filter::Held => {
                let all = self.list(&query.clone().filtered(Filter::All))?;
                Ok(all.into_iter().filter(|it| query.filter.admits(it)).collect())
            }
            other => Err(gap(query, other)),
        }
    }

    pub fn probe(&self, probe: &Probe) -> Result<Reply, Gap> {
        match self.answers.get(&probe.key()) {
            Some(Answer::Objects(result)) => Ok(Reply::Accepted(result.first().cloned())),
            Some(Answer::Refused(message)) => Ok(Reply::Refused(message.clone())),
            other => Err(gap(probe, other)),
        }
    }

    pub fn log(&self, query: &LogQuery) -> Result<Log, Gap> {
        match self.answers.get(&query.key()) {
            Some(Answer::Lines(lines)) => Ok(Log::new(&lines.join("\n"), query.lines)),
            other => Err(gap(query, other)),
        }
    }

    pub fn finding(&self, question: &Question) -> Result<Finding, Gap> {
        match (self.answers.get(&question.key()), question) {
            (Some(Answer::FromAws(finding)), _) => Ok(finding.clone()),
            (Some(Answer::ExistsInAzure), Question::Azure(resource)) => {
                Ok(Finding::Exists(resource.id.clone()))
            }
            (Some(Answer::GoneFromAzure(code)), _) => Ok(Finding::Gone(code.clone())),
            (other, Question::Azure(resource)) => Err(gap(resource, other)),
            (other, Question::Aws(_, about)) => Err(gap(about, other)),
        }
    }
}

fn gap(what: impl Display, answer: Option<&Answer<Obj>>) -> Gap {
    match answer {
        Some(Answer::Unread(gap)) => gap.clone(),
        _ => Gap::not_in_dump(what),
    }
}
