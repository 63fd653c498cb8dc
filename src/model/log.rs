//! The end of a container's log.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::text;

pub struct Log {
    lines: Vec<String>,
    /// The lines that a rule has taken. Only those are saved.
    taken: RefCell<BTreeSet<usize>>,
    /// A rule has gone by the number of lines, so each of the others is saved as an empty one.
    is_length_taken: Cell<bool>,
}

impl Log {
    /// Secrets are removed here, as far as patterns can tell.
    pub fn new(text: &str, last_lines: u32) -> Self {
        let text = text::redact(text);
        let lines = text.lines().rev().take(last_lines as usize).map(str::to_owned);
        let mut lines: Vec<_> = lines.collect();
        lines.reverse();
        Self { lines, taken: RefCell::default(), is_length_taken: Cell::default() }
    }

    /// The last lines that pass `keep`, oldest first.
    pub fn last(&self, most: usize, keep: impl Fn(&str) -> bool) -> Vec<&str> {
        let places = (0..self.lines.len()).rev().filter(|place| keep(&self.lines[*place]));
        let places: BTreeSet<_> = places.take(most).collect();
        self.taken.borrow_mut().extend(&places);
        places.into_iter().map(|place| self.lines[place].as_str()).collect()
    }

    /// For a search. What it finds must be passed to `take`, or it is not saved.
    pub fn peek(&self) -> &[String] {
        &self.lines
    }

    pub fn take(&self, places: std::ops::Range<usize>) {
        self.taken.borrow_mut().extend(places);
    }

    pub fn take_length(&self) {
        self.is_length_taken.set(true);
    }

    pub fn taken(&self) -> Vec<String> {
        let taken = self.taken.borrow();
        let others = if self.is_length_taken.get() { self.lines.len() - taken.len() } else { 0 };
        let lines = taken.iter().map(|place| self.lines[*place].clone());
        std::iter::repeat_n(String::new(), others).chain(lines).collect()
    }
}
