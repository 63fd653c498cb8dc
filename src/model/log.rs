//! The end of a container's log.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::text;

pub struct Log {
    lines: Vec<String>,
    /// The lines that a rule has taken. Only those are saved.
    taken: RefCell<BTreeSet<usize>>,
}

impl Log {
    /// Secrets are removed here, as far as patterns can tell.
    pub fn new(text: &str, last_lines: u32) -> Self {
        let text = text::redact(text);
        let lines = text.lines().rev().take(last_lines as usize).map(str::to_owned);
        let mut lines: Vec<_> = lines.collect();
        lines.reverse();
        Self { lines, taken: RefCell::default() }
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

    pub fn taken(&self) -> Vec<String> {
        self.taken.borrow().iter().map(|place| self.lines[*place].clone()).collect()
    }
}
