//! `restore`.

use anyhow::Result;

use super::args::{DryRun, RestoreFlags};
use super::terminal::Terminal;
use super::{Exit, signals};
use crate::abandon::{Receipt, ReceiptFile, Writer};
use crate::client::ConnectionFlags;
use crate::read::Snapshot;
use crate::report::restore::{self, RestoreReport};
use crate::report::{Commands, Page};
use crate::restore::{Ending, Folder, Plan, Restore};
use crate::rules::Catalog;
use crate::source::{Live, Source};
use crate::{explain, files, rescue, text};

struct Screen<'a> {
    terminal: &'a Terminal,
    connection: &'a ConnectionFlags,
}

impl Screen<'_> {
    fn show(
        &self,
        restore: &Restore,
        live: &Live,
        write: impl FnOnce(&RestoreReport, &mut Page),
    ) -> Result<()> {
        let commands =
            &Commands { connection: self.connection.to_repeat(), ..Commands::new(&live.types) };
        let mut page = self.terminal.page();
        write(&RestoreReport { restore, commands }, &mut page);
        self.terminal.print(&page.finish())
    }
}

pub async fn run(
    flags: &RestoreFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let (private, receipts) = (rescue::secrets::home(), files::state_folder());
    let mut folder = Folder::read(&flags.folder, private.as_deref(), receipts.as_deref())?;
    let (rules, mut live) =
        (explain::registry(Catalog::load(&[])?), Live::reach(connection).await?);
    let is_the_same_cluster =
        folder.check_cluster(&live, &Snapshot::new(Source::Live(&live), Vec::new())).await?;
    let fresh = Receipt::about(&live.api.server, live.context.clone(), folder.target());
    let mut file = ReceiptFile::open(flags.receipt.as_deref(), None, fresh)?;
    folder.kept.add_from(&file.receipt);
    let (mut restore, screen) =
        (Restore::new(folder, &live, &rules).await, Screen { terminal, connection });
    screen.show(&restore, &live, |report, page| report.plan(page, is_the_same_cluster))?;

    let has_work = !restore.plan.steps.is_empty()
        || !restore.plan.awaited.is_empty()
        || !restore.plan.pending.is_empty();
    let question = format!("These writes go to {}.", Source::Live(&live).describe());
    if has_work {
        terminal.print("\n")?;
    }
    if flags.dry_run != DryRun::None {
        return dry_run(flags, &mut restore, &live, &screen).await;
    }
    if has_work && !flags.yes && !terminal.confirm(&question).await {
        screen
            .show(&restore, &live, |report, page| report.forecast(page, "Nothing was changed."))?;
        return Ok(Exit::StillThere);
    }

    let interrupt = signals::listen();
    let mut writer = Writer::new(&mut file, &interrupt)?;
    let waiting =
        |plan: &Plan| restore::status(plan).into_iter().for_each(|it| terminal.status(it));
    let ended = match has_work || flags.yes {
        true => restore.run(&mut live, &mut writer, flags.timeout, waiting).await,
        false => Ok(Ending::Finished),
    };
    restore.check(&live).await;
    let (removed, ending) =
        (restore.remove_secrets(), *ended.as_ref().unwrap_or(&Ending::Interrupted));
    let receipt = writer.file.is_on_disk().then(|| writer.file.path.clone());
    screen.show(&restore, &live, |report, page| {
        report.outcome(page, ending, removed, receipt.as_deref())
    })?;
    ended?;
    let exit = exit_for(&restore, restore.is_whole());

    if !restore.plan.put_back.is_empty() && restore.is_whole() {
        terminal.print("\n")?;
        if !flags.yes && terminal.can_ask() {
            screen.show(&restore, &live, |report, page| report.offer(page))?;
            if interrupt.or(terminal.confirm(&question)).await == Some(true) {
                // A volume whose claim has been deleted meanwhile must keep its policy.
                restore.look(&live).await;
                let landed =
                    restore.write(&live, &mut writer, &restore.plan.put_back.clone()).await?;
                restore.plan.put_back.retain(|it| !landed.contains(&it.step.id()));
                terminal.print(&format!("Put back {}.\n", text::count(landed.len(), "setting")))?;
            }
        }
        if !restore.plan.put_back.is_empty() {
            screen.show(&restore, &live, |report, page| report.offer_as_commands(page))?;
        }
    }
    Ok(exit)
}

async fn dry_run(
    flags: &RestoreFlags,
    restore: &mut Restore<'_>,
    live: &Live,
    screen: &Screen<'_>,
) -> Result<Exit> {
    let untried =
        if flags.dry_run == DryRun::Server { restore.try_as_dry_run(live).await } else { 0 };
    restore.check(live).await;
    let mut result = "Dry run: nothing was changed.".to_owned();
    if untried > 0 {
        result += &format!(
            " {} cannot be tried before the earlier ones.",
            text::count(untried, "later step")
        );
    }
    screen.show(restore, live, |report, page| report.forecast(page, &result))?;
    Ok(exit_for(restore, restore.is_unhindered()))
}

fn exit_for(restore: &Restore, is_fine: bool) -> Exit {
    match () {
        _ if is_fine => Exit::Fine,
        _ if !restore.plan.gaps.is_empty() => Exit::Unknown,
        _ => Exit::StillThere,
    }
}
