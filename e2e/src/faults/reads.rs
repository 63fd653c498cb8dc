//! A failed read never adds a step, makes one cheaper or readier, or makes the target `gone`.

use anyhow::{Context, Result, ensure};

use super::{Fault, Planned, REFUSALS, Table, parse};

const SAMPLE: usize = 10;

impl Table<'_> {
    /// Returns the number of steps that are planned without a fault.
    pub async fn fail_each_read(&mut self) -> Result<usize> {
        let plugin = &self.world.plugin;
        self.proxy.set(|_| None);
        self.proxy.take_keys();
        let clean = plugin.run(&format!("{} --dry-run=server", self.arguments)).await?;
        let clean =
            parse(&clean)?.with_context(|| format!("it fails without a fault:\n{clean}"))?;
        let keys = self.proxy.take_keys();
        let faults = || REFUSALS.into_iter().chain([Fault::CutBody]);
        let cells = keys.iter().flat_map(|key| faults().map(move |fault| (key.clone(), fault)));
        for (key, fault) in self.sample(cells.collect(), SAMPLE) {
            let cell = format!("with {fault:?} on {key}");
            plugin.transcript.borrow_mut().push_str(&format!("# {cell}\n"));
            self.proxy.set(move |seen| (seen.key == key).then_some(fault));
            let run =
                plugin.run(&format!("{} --dry-run=server", self.arguments_for(fault))).await?;
            let Some(faulted) = parse(&run)? else { continue };
            ensure!(faulted.verdict != "gone", "it is gone {cell}");
            for step in &faulted.plan {
                let is_known = clean.plan.iter().any(|known| is_no_bolder(step, known));
                ensure!(is_known, "{cell} it plans {step:#?}, and without that {:#?}", clean.plan);
            }
        }
        Ok(clean.plan.len())
    }
}

fn is_no_bolder(step: &Planned, than: &Planned) -> bool {
    step.summary == than.summary
        && (step.cost == than.cost || than.cost == "none")
        && (step.status != "ready" || than.status == "ready")
}
