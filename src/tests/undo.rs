//! `rescue` and `restore` without the command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::harness::Harness;
use super::promises::commands;
use crate::abandon::{Receipt, ReceiptFile, Writer};
use crate::diagnosis::Query;
use crate::read::Snapshot;
use crate::report::Page;
use crate::report::rescue::RescueReport;
use crate::report::restore::RestoreReport;
use crate::rescue::{Options, Rescue, Verdict};
use crate::restore::{Ending, Folder, Restore};
use crate::source::Source;
use crate::wait::Interrupt;

/// This is one user's home folder.
pub struct Home {
    folder: tempfile::TempDir,
    pub saves_secrets: bool,
    pub agrees: bool,
    /// The user takes this long to answer.
    pub hesitation: Duration,
    pub puts_back: bool,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            folder,
            saves_secrets: true,
            agrees: true,
            hesitation: Duration::ZERO,
            puts_back: false,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Returns the text of every file below one of its folders.
    pub fn read(&self, name: &str, depth: usize) -> String {
        let files = walkdir::WalkDir::new(self.path(name)).max_depth(depth).sort_by_file_name();
        let texts =
            files.into_iter().flatten().filter_map(|it| std::fs::read_to_string(it.path()).ok());
        Vec::from_iter(texts).join("---\n")
    }

    fn as_read(&self, page: Page) -> String {
        let text = anstream::adapter::strip_str(&page.finish()).to_string();
        text.replace(&*self.folder.path().to_string_lossy(), "")
    }

    fn receipt(&self, fresh: Receipt) -> Result<ReceiptFile> {
        ReceiptFile::open(
            Some(&self.path(&format!("state/{}.json", fresh.target.name))),
            None,
            fresh,
        )
    }

    /// Returns the verdict, and what the user reads. The manifests go into the folder `to`.
    pub async fn rescue(&self, harness: &Harness) -> Result<(Verdict, String)> {
        let (live, Query::Objects(requests)) = (harness.connect().await, &harness.query) else {
            panic!("nothing is named")
        };
        let secrets = self.saves_secrets.then(|| self.path("secrets")).ok_or("of --no-secrets");
        let options = Options { to: Some(self.path("to")), secrets, is_dry: false };
        let snapshot = harness.snapshot(Source::Live(&live));
        let mut rescue =
            Rescue::save(&live, &snapshot, &requests[0], &harness.rules, &options).await?;
        let (commands, mut page, now) = (&commands(&live.types), Page::new(None), snapshot.now);
        RescueReport { rescue: &rescue, commands, is_dry: false, now }.opening(&mut page);
        tokio::time::sleep(self.hesitation).await;
        if self.agrees {
            let mut file = self.receipt(Receipt::new("memory", None, &rescue.anchor, &[]))?;
            rescue.protect(&live, &mut Writer::new(&mut file, &Interrupt::default())?).await?;
        }
        rescue.check(&harness.snapshot(Source::Live(&live))).await?;
        RescueReport { rescue: &rescue, commands, is_dry: false, now }.closing(&mut page, None);
        Ok((rescue.verdict(), self.as_read(page)))
    }

    /// Returns whether all is back, and what the user reads.
    pub async fn restore(&self, harness: &Harness) -> Result<(bool, String)> {
        let mut live = harness.connect().await;
        let folder =
            Folder::read(&self.path("to"), Some(&self.path("secrets")), Some(&self.path("state")))?;
        let is_the_same =
            folder.check_cluster(&live, &Snapshot::new(Source::Live(&live), Vec::new())).await?;
        let mut file = self.receipt(Receipt::about("memory", None, folder.target()))?;
        let (mut restore, mut page) =
            (Restore::new(folder, &live, &harness.rules).await, Page::new(None));
        RestoreReport { restore: &restore, commands: &commands(&live.types) }
            .plan(&mut page, is_the_same);
        let interrupt = Interrupt::default();
        let mut writer = Writer::new(&mut file, &interrupt)?;
        let ending = restore.run(&mut live, &mut writer, Duration::from_secs(90), |_| ()).await?;
        restore.check(&live).await;
        let (removed, is_whole) = (restore.remove_secrets(), restore.is_whole());
        let report = RestoreReport { restore: &restore, commands: &commands(&live.types) };
        report.outcome(&mut page, ending, removed, None);
        if ending != Ending::Finished {
            return Ok((is_whole, self.as_read(page)));
        }
        if self.puts_back {
            restore.write(&live, &mut writer, &restore.plan.put_back.clone()).await?;
        } else if !restore.plan.put_back.is_empty() {
            report.offer_as_commands(&mut page);
        }
        Ok((is_whole, self.as_read(page)))
    }
}

pub fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{text}")).1
    });
}
