//! The answers of one sort that a diagnosis has, and the questions that are still open.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use indexmap::IndexSet;

use crate::model::{Gap, ListQuery, Obj};

pub(super) trait Memory<Q, A>: Default {
    fn recall(&self, question: &Q) -> Option<Result<A, Gap>>;
    fn remember(&mut self, question: Q, answer: Result<A, Gap>);
    fn all(&self) -> impl Iterator<Item = (Q, Result<A, Gap>)>;
}

pub(super) struct Answers<Q, A, M = HashMap<Q, Result<A, Gap>>> {
    pub known: RefCell<M>,
    pub open: RefCell<BTreeSet<Q>>,
    answer: std::marker::PhantomData<A>,
}

impl<Q: Clone + Ord, A, M: Memory<Q, A>> Answers<Q, A, M> {
    pub fn new() -> Self {
        Self { known: RefCell::default(), open: RefCell::default(), answer: <_>::default() }
    }

    pub fn peek(&self, question: &Q) -> Option<Result<A, Gap>> {
        self.known.borrow().recall(question)
    }

    /// Returns `None` until the question has been answered.
    pub fn ask(&self, question: &Q) -> Option<Result<A, Gap>> {
        let answer = self.peek(question);
        if answer.is_none() {
            self.open.borrow_mut().insert(question.clone());
        }
        answer
    }

    pub fn fetches<'s>(
        &'s self,
        fetch: impl AsyncFn(&Q) -> Result<A, Gap> + Copy + 's,
    ) -> impl Iterator<Item = LocalBoxFuture<'s, ()>> {
        self.open.take().into_iter().map(move |question| {
            async move {
                let answer = fetch(&question).await;
                self.known.borrow_mut().remember(question, answer);
            }
            .boxed_local()
        })
    }
}

impl<Q: Clone + Eq + Hash, A: Clone> Memory<Q, A> for HashMap<Q, Result<A, Gap>> {
    fn recall(&self, question: &Q) -> Option<Result<A, Gap>> {
        self.get(question).cloned()
    }

    fn remember(&mut self, question: Q, answer: Result<A, Gap>) {
        self.insert(question, answer);
    }

    fn all(&self) -> impl Iterator<Item = (Q, Result<A, Gap>)> {
        self.iter().map(|(question, answer)| (question.clone(), answer.clone()))
    }
}

/// Every type is listed in every terminating namespace, and nearly all of those lists are empty, so they are kept in little room.
#[derive(Default)]
pub(super) struct Lists {
    others: HashMap<ListQuery, Result<Rc<[Obj]>, Gap>>,
    /// Each query, without its namespace, has the numbers of the namespaces in which it found nothing.
    empty: HashMap<ListQuery, BTreeSet<u32>>,
    namespaces: IndexSet<String>,
}

fn anywhere(query: &ListQuery) -> ListQuery {
    ListQuery { namespace: String::new(), ..query.clone() }
}

impl Memory<ListQuery, Rc<[Obj]>> for Lists {
    fn recall(&self, query: &ListQuery) -> Option<Result<Rc<[Obj]>, Gap>> {
        self.others.recall(query).or_else(|| {
            let number = self.namespaces.get_index_of(&query.namespace)? as u32;
            self.empty.get(&anywhere(query))?.contains(&number).then(|| Ok([].into()))
        })
    }

    fn remember(&mut self, query: ListQuery, answer: Result<Rc<[Obj]>, Gap>) {
        if answer.as_ref().is_ok_and(|listed| listed.is_empty()) {
            let numbers = self.empty.entry(anywhere(&query)).or_default();
            numbers.insert(self.namespaces.insert_full(query.namespace).0 as u32);
        } else {
            self.others.remember(query, answer);
        }
    }

    fn all(&self) -> impl Iterator<Item = (ListQuery, Result<Rc<[Obj]>, Gap>)> {
        let empty = self.empty.iter().flat_map(|(query, numbers)| {
            let namespaces = numbers.iter().map(|it| self.namespaces[*it as usize].clone());
            namespaces.map(|namespace| (ListQuery { namespace, ..query.clone() }, Ok([].into())))
        });
        self.others.all().chain(empty)
    }
}
