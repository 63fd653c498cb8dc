//! Waiting for a deletion to move, until the time is up or the user says to stop.

mod interrupt;
mod poller;
mod sentinels;
mod trigger;

pub use interrupt::Interrupt;
pub use poller::Poller;
