//! `rescue`.

use anyhow::{Result, bail};

use super::args::{DryRun, RescueFlags};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, Usage, objects, signals};
use crate::abandon::{Receipt, ReceiptFile, Writer};
use crate::client::ConnectionFlags;
use crate::report::rescue::RescueReport;
use crate::rescue::{self, Options, Rescue, Verdict};
use crate::source::{Live, Source};

pub async fn run(
    flags: &RescueFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let Ok([mut request]) = <[_; 1]>::try_from(objects::requests(&flags.objects, connection)?)
    else {
        bail!(Usage(
            "rescue takes one object, and covers what goes with it; run it once for each"
                .to_owned()
        ));
    };
    let session = Session::new(&flags.settings, connection, terminal)?;
    let live = Live::reach(connection).await?;
    request.namespace.get_or_insert_with(|| live.default_namespace.clone());
    let (source, is_dry) = (Source::Live(&live), flags.dry_run != DryRun::None);
    let secrets = match flags.no_secrets {
        true => Err("of --no-secrets"),
        false => rescue::secrets::home().ok_or("there is no home folder for Secrets"),
    };
    let (options, snapshot) =
        (Options { to: flags.to.clone(), secrets, is_dry }, session.snapshot(source));
    let spinner =
        terminal.spinner_for("Saving what the deletion has yet to take", &snapshot.progress);
    let mut rescue = Rescue::save(&live, &snapshot, &request, &session.rules, &options).await?;
    drop(spinner);

    let (commands, now) = (&session.commands(source), snapshot.now);
    let mut page = terminal.page();
    RescueReport { rescue: &rescue, commands, is_dry, now }.opening(&mut page);
    terminal.print(&page.finish())?;

    let (mut file, mut written) = (None, Ok(()));
    let question = format!("These writes go to {}. They delete nothing.", source.describe());
    if is_dry {
        rescue.protections.pretend((flags.dry_run == DryRun::Server).then_some(&live)).await;
    } else if !rescue.protections.steps.is_empty()
        && (flags.yes || terminal.confirm(&question).await)
    {
        written = protect(&mut rescue, &live, flags, &mut file).await;
    }
    let noted = rescue.check(&session.snapshot(source)).await;

    let mut page = terminal.page();
    let receipt = file.as_ref().filter(|it| it.is_on_disk()).map(|it| it.path.as_path());
    RescueReport { rescue: &rescue, commands, is_dry, now }.closing(&mut page, receipt);
    terminal.print(&format!("\n{}", page.finish()))?;
    written.and(noted)?;
    Ok(match rescue.verdict() {
        Verdict::Whole => Exit::Fine,
        Verdict::InDoubt => Exit::Unknown,
        Verdict::Incomplete => Exit::StillThere,
    })
}

async fn protect(
    rescue: &mut Rescue,
    live: &Live,
    flags: &RescueFlags,
    file: &mut Option<ReceiptFile>,
) -> Result<()> {
    let fresh = Receipt::new(&live.api.server, live.context.clone(), &rescue.anchor, &[]);
    let file = file.insert(ReceiptFile::open(flags.receipt.as_deref(), None, fresh)?);
    rescue.protect(live, &mut Writer::new(file, &signals::listen())?).await
}
