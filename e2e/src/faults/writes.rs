//! Each write is refused in every way, and then lands badly. The receipt must tell the truth.

use anyhow::{Context, Result, bail, ensure};

use super::{Fault, REFUSALS, Table, parse};
use crate::plugin::Run;

const MAX_RUNS: usize = 120;

/// What happens as each write lands.
#[derive(Clone, Copy)]
pub enum WriteFault {
    BadReply,
    /// By its name for `kill`.
    Signal(&'static str),
}

impl Table<'_> {
    /// Lets one write land in each run, until the target is gone. Returns how many did.
    pub async fn fail_each_write(&mut self, write_fault: WriteFault) -> Result<usize> {
        let (mut landed, mut is_new_write) = (0, true);
        for _ in 0..MAX_RUNS {
            if self.world.api.get(&self.target).await?.is_none() {
                return Ok(landed);
            }
            if is_new_write && matches!(write_fault, WriteFault::BadReply) {
                self.refuse_in_every_way().await?;
            }
            let run = match write_fault {
                WriteFault::BadReply => {
                    let fault = [Fault::LostReply, Fault::CutBody, Fault::HungReply][landed % 3];
                    self.proxy.set_for_writes(fault, Some(Fault::Status(403)));
                    self.run_truthfully(fault).await?
                }
                WriteFault::Signal(name) => self.signal_as_a_write_lands(name).await?,
            };
            is_new_write = !run.writes().is_empty();
            landed += run.writes().len();
        }
        bail!("{} is still there after {MAX_RUNS} runs", self.target)
    }

    async fn refuse_in_every_way(&mut self) -> Result<()> {
        let cells = REFUSALS.into_iter().flat_map(|fault| [(fault, false), (fault, true)]);
        for (fault, on_dry_runs) in self.sample(cells.collect(), 1) {
            self.proxy.set(move |seen| {
                (seen.is_write && seen.is_dry_run == on_dry_runs).then_some(fault)
            });
            let run = self.run_truthfully(fault).await?;
            ensure!(run.writes().is_empty(), "a write got past {fault:?}:\n{run}");
        }
        Ok(())
    }

    async fn run_truthfully(&self, fault: Fault) -> Result<Run> {
        let plugin = &self.world.plugin;
        plugin.transcript.borrow_mut().push_str(&format!("# with {fault:?} on writes\n"));
        let run = plugin.run(&self.arguments_for(fault)).await?;
        let steps = parse(&run)?.map(|report| report.steps).unwrap_or_default();
        let number = |outcome: &str| steps.iter().filter(|step| step.outcome == outcome).count();
        let (done, landed) = (number("done"), run.writes().len());
        ensure!(
            done <= landed && landed <= done + number("unknown"),
            "it reports {steps:#?} for:\n{run}"
        );
        if !steps.is_empty() {
            let stored = plugin.receipt()?["steps"].take();
            let stored = stored.as_array().context("the receipt has no steps")?.iter().rev();
            let agrees = steps.iter().rev().zip(stored).all(|(step, stored)| {
                stored["summary"] == step.summary.as_str()
                    && stored["outcome"] == step.outcome.as_str()
            });
            ensure!(agrees, "the receipt differs from {steps:#?}");
        }
        Ok(run)
    }

    /// The shared promises then check that the receipt admits to the write.
    async fn signal_as_a_write_lands(&self, name: &str) -> Result<Run> {
        let (plugin, arguments) = (&self.world.plugin, self.arguments_for(Fault::HungReply));
        self.proxy.set_for_writes(Fault::HungReply, Some(Fault::Status(403)));
        let running = async {
            let child = plugin.spawn(&arguments)?;
            let id = child.id().context("it has ended already")?;
            let mut ending = std::pin::pin!(child.wait_with_output());
            tokio::select! {
                output = &mut ending => return Ok(output?),
                () = self.proxy.reached() => {}
            }
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{name} {id}")])
                .status()?;
            let output = ending.await?;
            ensure!(
                output.status.code() == (name != "KILL").then_some(3),
                "it ended with {}",
                output.status
            );
            Ok(output)
        };
        plugin.observe(&arguments, running).await
    }
}
