//! `rescue`.

use anyhow::{Result, bail};

use super::args::{DryRun, RescueFlags};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, Usage, objects, signals};
use crate::abandon::{Protections, Receipt, ReceiptFile};
use crate::client::ConnectionFlags;
use crate::diagnosis::{Diagnosis, Query};
use crate::report::rescue::RescueReport;
use crate::rescue::{Folder, Rescue};
use crate::source::{Live, Source};

pub async fn run(
    flags: &RescueFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let requests = objects::requests(&flags.objects, connection)?;
    if requests.len() > 1 {
        bail!(Usage(
            "rescue takes one object, and covers what goes with it; run it once for each"
                .to_owned()
        ));
    }
    let (mut query, session) =
        (Query::Objects(requests), Session::new(&flags.settings, connection, terminal)?);
    let live = session.connect(&mut query, std::time::Duration::ZERO).await?;
    let (snapshot, commands) =
        (session.snapshot(Source::Live(&live)), &session.commands(Source::Live(&live)));
    let diagnosis = session.diagnose(&snapshot, &query).await?;
    let spinner =
        terminal.spinner_for("Reading what the deletion has yet to take", &snapshot.progress);
    let rescue = Rescue::of(&snapshot, &diagnosis, &session.rules).await?;
    drop(spinner);

    let is_dry = flags.dry_run != DryRun::None;
    let folder = Folder::plan(&flags.to, &rescue)?;
    // Before any write, since a switch may let the object go at once.
    if !is_dry {
        folder.save()?;
    }
    let mut protections = Protections::new(&rescue.losses, &rescue.target, diagnosis.clock());
    let report =
        RescueReport { rescue: &rescue, folder: &folder, commands, is_dry, now: diagnosis.now };
    let mut page = terminal.page();
    report.opening(&mut page);
    terminal.print(&page.finish())?;

    let (mut receipt, mut disk_error) = (None, None);
    if flags.dry_run == DryRun::Server {
        protections.try_as_dry_run(&live).await;
    } else if !is_dry
        && !protections.is_empty()
        && (flags.yes || agrees(terminal, &diagnosis).await)
    {
        let mut file = open_receipt(flags, &live, &rescue)?;
        let interrupt = signals::listen();
        disk_error =
            protections.make(&live, &diagnosis, &mut file, || interrupt.happened()).await.err();
        receipt = file.is_on_disk().then(|| file.path.clone());
    }

    let mut page = terminal.page();
    report.closing(&mut page, &protections, receipt.as_deref());
    terminal.print(&format!("\n{}", page.finish()))?;
    disk_error.map_or(Ok(()), Err)?;
    let is_kept = |loss: &_| protections.keeps(loss) || is_dry && protections.would_keep(loss);
    Ok(match rescue.losses.iter().all(is_kept) {
        false => Exit::StillThere,
        true if rescue.is_in_doubt() => Exit::Unknown,
        true => Exit::Fine,
    })
}

async fn agrees(terminal: &Terminal, diagnosis: &Diagnosis) -> bool {
    if !terminal.can_ask() {
        terminal.progress("There is no terminal to ask on, and no --yes.");
        return false;
    }
    terminal.progress("");
    terminal.progress(&format!("These writes go to {}. They remove nothing.", diagnosis.place));
    loop {
        match terminal.ask("Type yes to go ahead, or no to stop: ").await.as_deref() {
            Some("y" | "yes") => return true,
            None | Some("n" | "no") => return false,
            Some(_) => {}
        }
    }
}

fn open_receipt(flags: &RescueFlags, live: &Live, rescue: &Rescue) -> Result<ReceiptFile> {
    let fresh = Receipt::new(&live.api.server, live.context.clone(), &rescue.target, &[]);
    let mut file = ReceiptFile::open(flags.receipt.as_deref(), None, fresh)?;
    file.lock()?;
    Ok(file)
}
