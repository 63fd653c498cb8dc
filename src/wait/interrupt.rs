//! A request to stop, which work in progress can check or race.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn happened(&self) -> bool {
        *self.0.borrow()
    }

    /// The work's result, or `None` if it was interrupted.
    pub async fn or<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut receiver = self.0.subscribe();
        tokio::select! {
            biased;
            _ = receiver.wait_for(|happened| *happened) => None,
            result = work => Some(result),
        }
    }
}
