//! Keeps a cloud's answers for a while, so that a wait does not ask again with each diagnosis.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

const KEPT_FOR: Duration = Duration::from_secs(120);

pub struct Memory<Q, A>(RefCell<HashMap<Q, (Instant, A)>>);

impl<Q, A> Default for Memory<Q, A> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<Q: Eq + Hash, A: Clone> Memory<Q, A> {
    pub async fn recall_or(&self, question: Q, ask: impl Future<Output = A>) -> A {
        let known = self.0.borrow().get(&question).cloned();
        if let Some((_, answer)) = known.filter(|(asked, _)| asked.elapsed() < KEPT_FOR) {
            return answer;
        }
        let answer = ask.await;
        self.0.borrow_mut().insert(question, (Instant::now(), answer.clone()));
        answer
    }
}
