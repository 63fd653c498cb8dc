//! The first Ctrl-C or SIGTERM asks to stop; the second stops at once.

use tokio::sync::watch;

use super::Exit;

pub struct Interrupt(watch::Receiver<bool>);

impl Interrupt {
    pub fn listen() -> Self {
        let (sender, receiver) = watch::channel(false);
        let first = signal();
        tokio::spawn(async move {
            first.await;
            let _ = sender.send(true);
            signal().await;
            std::process::exit(Exit::StillThere as i32);
        });
        Self(receiver)
    }

    pub fn happened(&self) -> bool {
        *self.0.borrow()
    }

    /// The work's result, or `None` if it was interrupted.
    pub async fn or<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut receiver = self.0.clone();
        tokio::select! {
            biased;
            _ = receiver.wait_for(|happened| *happened) => None,
            result = work => Some(result),
        }
    }
}

/// Installs its handlers when called, not when first polled.
#[cfg(unix)]
fn signal() -> impl Future<Output = ()> {
    use tokio::signal::unix::{SignalKind, signal};
    let handlers = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()));
    async move {
        let (Ok(mut interrupt), Ok(mut terminate)) = handlers else {
            return std::future::pending().await;
        };
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(not(unix))]
async fn signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
