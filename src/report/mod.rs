//! A diagnosis or a plan as text or as a document. Nothing here reads or writes a cluster.

pub mod catalog;
mod causes;
mod commands;
pub mod document;
pub mod dot;
mod gaps;
#[cfg(test)]
mod generated;
pub mod headline;
pub mod leftovers;
mod page;
pub mod plan;
pub mod rules;
mod tree;
pub mod why;

pub use commands::Commands;
pub use page::Page;
