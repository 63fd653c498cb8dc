//! `leftovers`.

use anyhow::Result;
use futures::{StreamExt, stream};

use super::Exit;
use super::args::LeftoversFlags;
use super::terminal::Terminal;
use crate::abandon::ReceiptFile;
use crate::client::ConnectionFlags;
use crate::cloud::{Azure, Cloud, Existence, Resource};
use crate::diagnosis::Leftover;
use crate::report::leftovers::{Checked, Document, State};

const MAX_IN_FLIGHT: usize = 8;

pub async fn run(
    flags: &LeftoversFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let receipt = ReceiptFile::read(&flags.receipt)?;
    let azure = flags.azure.configured(connection)?;
    let spinner = terminal.spinner("Asking Azure");
    let checks = stream::iter(&receipt.leftovers).map(|leftover| check(azure.as_ref(), leftover));
    let checked: Vec<_> = checks.buffered(MAX_IN_FLIGHT).collect().await;
    drop(spinner);

    let any = |state| checked.iter().any(|leftover| leftover.state == state);
    let exit = match (any(State::Exists), any(State::Unknown)) {
        (true, _) => Exit::StillThere,
        (false, true) => Exit::Unknown,
        (false, false) => Exit::Fine,
    };
    let document = Document::new(&receipt, checked);
    match flags.output {
        Some(format) => terminal.print_data(format, &document)?,
        None => {
            let mut page = terminal.page();
            document.write(&mut page);
            terminal.print(&page.finish())?;
        }
    }
    Ok(exit)
}

async fn check(azure: Option<&Azure>, leftover: &Leftover) -> Checked {
    let (state, message) = match (azure, &leftover.location.azure) {
        (Some(azure), Some(account)) => match azure
            .existence(&Resource { account: account.clone(), id: leftover.id.clone() })
            .await
        {
            Ok(Existence::Exists) => (State::Exists, None),
            Ok(Existence::Gone(_)) => (State::Gone, None),
            Err(doubt) => (State::Unknown, Some(crate::text::excerpt(&doubt))),
        },
        _ => (State::NotChecked, None),
    };
    Checked { leftover: leftover.clone(), state, message }
}
