//! The first Ctrl-C or SIGTERM asks to stop; the second stops at once.

use super::Exit;
use crate::wait::Interrupt;

pub fn listen() -> Interrupt {
    let interrupt = Interrupt::default();
    let (first, raised) = (signal(), interrupt.clone());
    tokio::spawn(async move {
        first.await;
        raised.raise();
        // `timeout` signals the process and then its group, which is one request.
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        signal().await;
        std::process::exit(Exit::StillThere as i32);
    });
    interrupt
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
