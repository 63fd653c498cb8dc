//! What every remedy is put through: that it works, and that it is withheld.

use anyhow::{Context, Result, ensure};

use super::{Plugin, Run, interrupt_at, promises};
use crate::kinds::Ref;

impl Plugin<'_> {
    /// With consent to act at once.
    pub async fn abandon(&self, target: &Ref, flags: &str) -> Result<Run> {
        self.on("abandon", target, &format!("--stuck-after=0s --yes {flags}")).await
    }

    /// The same for a run that would go on waiting. It gets Ctrl-C once it has said these words.
    pub async fn abandon_until(&self, target: &Ref, flags: &str, words: &str) -> Result<Run> {
        let target = target.arguments().join(" ");
        let arguments = format!("abandon {target} --stuck-after=0s --yes --timeout=150s {flags}");
        self.observe(&arguments, async { interrupt_at(self.spawn(&arguments)?, words).await }).await
    }

    /// Shows that nothing is written without age, consent and a real run; then abandons.
    pub async fn frees(&self, target: &Ref, consent: &str) -> Result<Run> {
        self.on("abandon", target, &format!("--yes {consent}")).await?.exits(3)?.wrote_nothing()?;
        self.on("abandon", target, &format!("--stuck-after=0s {consent}"))
            .await?
            .exits(3)?
            .wrote_nothing()?;
        for (cost, other) in [("orphan", "disrupt"), ("disrupt", "orphan")] {
            if consent.split(' ').any(|flag| flag == format!("--allow={cost}")) {
                let wrong = consent.replace(
                    &format!("--allow={cost}"),
                    &format!("--allow={other} --dry-run=client"),
                );
                self.abandon(target, &wrong).await?.exits(3)?;
            }
        }
        for mode in ["client", "server"] {
            self.abandon(target, &format!("{consent} --dry-run={mode}")).await?.exits(0)?;
        }
        let before = self.cluster.api.must_get(target).await?;
        let run = self.abandon(target, &format!("{consent} --timeout=150s")).await?.exits(0)?;
        ensure!(
            self.cluster.api.get(target).await?.is_none_or(|it| it.uid() != before.uid()),
            "abandon exited 0, but {target} is still there"
        );
        Ok(run)
    }

    /// The whole job in two commands: `why`, then the first `abandon` that it prints below these words.
    pub async fn why_then_abandon(&self, arguments: &str, words: &str) -> Result<Run> {
        let before = self.runs();
        let why = self.run(&format!("why {arguments} --stuck-after=0s")).await?.exits(3)?;
        let mut printed =
            why.stdout.lines().zip(why.stdout.lines().skip(1)).filter_map(|(said, line)| {
                let command = line.trim().strip_prefix("kubectl deprovision ")?;
                (command.starts_with("abandon") && said.contains(words)).then_some(command)
            });
        let command =
            printed.next().with_context(|| format!("no abandon follows {words:?} in:\n{why}"))?;
        let run = self.run(&format!("{command} --yes --timeout=150s")).await?.exits(0)?;
        ensure!(self.runs() - before == 2, "it took more than two commands");
        Ok(run)
    }

    /// Shows that no consent short of naming a hold, or allowing a webhook's removal, leads to a write.
    pub async fn withholds(&self, target: &Ref, flags: &str) -> Result<()> {
        let flags = format!("--allow=orphan,disrupt --timeout=1s {flags}");
        self.abandon(target, &flags).await?.exits(3)?.wrote_nothing().map(drop)
    }

    /// The receipt that the runs so far have written by default.
    pub fn receipt(&self) -> Result<serde_json::Value> {
        let path = promises::receipts(self.home()).pop().context("there is no receipt")?;
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }

    /// Shows that the receipt lists a leftover whose ID holds this text.
    pub fn left_behind(&self, id: &str) -> Result<()> {
        let leftovers = self.receipt()?["leftovers"].take();
        let listed = leftovers
            .as_array()
            .into_iter()
            .flatten()
            .any(|it| it["id"].as_str().is_some_and(|it| it.contains(id)));
        ensure!(listed, "the receipt does not list {id}: {leftovers}");
        Ok(())
    }
}
