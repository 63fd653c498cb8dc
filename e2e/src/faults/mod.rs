//! Fails each request of a scenario in turn, and checks that the plugin stays safe and truthful.

mod proxy;
mod reads;
mod writes;

use std::process::Output;

use anyhow::{Context, Result};
use serde::Deserialize;
use tokio::process::Child;

pub use proxy::{Fault, Proxy};
pub use writes::WriteFault;

use crate::kinds::Ref;
use crate::plugin::{Run, interrupt_at};
use crate::world::World;

/// `all` for the whole table, or the seed of a sample.
const VARIABLE: &str = "E2E_FAULTS";

/// Those with which the request never reaches the server.
const REFUSALS: [Fault; 7] = [
    Fault::Status(403),
    Fault::Status(410),
    Fault::Status(429),
    Fault::Status(500),
    Fault::Status(503),
    Fault::Reset,
    Fault::Hang,
];

pub struct Table<'a> {
    world: &'a World<'a>,
    proxy: Proxy,
    /// `abandon`, through the proxy and with consent.
    arguments: String,
    target: Ref,
    /// `None` for the whole table.
    sampler: Option<fastrand::Rng>,
}

#[derive(Debug, Deserialize)]
struct Abandonment {
    verdict: String,
    plan: Vec<Planned>,
    steps: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
struct Planned {
    summary: String,
    cost: String,
    status: String,
}

#[derive(Debug, Deserialize)]
struct Entry {
    summary: String,
    outcome: String,
}

pub fn is_whole_table() -> bool {
    std::env::var(VARIABLE).is_ok_and(|value| value == "all")
}

impl<'a> Table<'a> {
    pub async fn new(world: &'a World<'a>, target: &Ref, flags: &str) -> Result<Self> {
        let proxy = Proxy::start(world).await?;
        let seed = std::env::var(VARIABLE)
            .ok()
            .filter(|_| !is_whole_table())
            .map_or(Ok(1), |it| it.parse());
        let seed: u64 = seed.with_context(|| format!("{VARIABLE} must be `all` or a number"))?;
        let seed = world
            .name
            .bytes()
            .fold(seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let arguments = format!(
            "abandon {} {} {flags} --yes --stuck-after=0s --timeout=1s -o json",
            target.arguments().join(" "),
            proxy.flag
        );
        let sampler = (!is_whole_table()).then(|| fastrand::Rng::with_seed(seed));
        Ok(Self { world, proxy, arguments, target: target.clone(), sampler })
    }

    fn sample<T>(&mut self, mut cells: Vec<T>, size: usize) -> Vec<T> {
        if let Some(sampler) = &mut self.sampler {
            sampler.shuffle(&mut cells);
            cells.truncate(size);
        }
        cells
    }

    /// A hang lasts for ever, so a run that ends has kept its deadline.
    fn arguments_for(&self, fault: Fault) -> String {
        let hangs = matches!(fault, Fault::Hang | Fault::HungReply);
        format!("{} {}", self.arguments, if hangs { "--request-timeout=3s" } else { "" })
    }
}

/// `meanwhile` happens after the first write has left the plugin, and before the server has it.
pub async fn overtaken(
    world: &World<'_>,
    arguments: &str,
    meanwhile: impl Future<Output = Result<()>>,
) -> Result<Run> {
    overtake(world, arguments, meanwhile, async |child| Ok(child.wait_with_output().await?)).await
}

/// The same for a run that would go on waiting. It gets Ctrl-C once it has said these words on stderr.
pub async fn overtaken_until(
    world: &World<'_>,
    arguments: &str,
    meanwhile: impl Future<Output = Result<()>>,
    words: &str,
) -> Result<Run> {
    overtake(world, arguments, meanwhile, async |child| interrupt_at(child, words).await).await
}

async fn overtake(
    world: &World<'_>,
    arguments: &str,
    meanwhile: impl Future<Output = Result<()>>,
    output: impl AsyncFnOnce(Child) -> Result<Output>,
) -> Result<Run> {
    let proxy = Proxy::start(world).await?;
    proxy.set_for_writes(Fault::Held, None);
    let arguments = format!("{arguments} {} --request-timeout=150s", proxy.flag);
    let running = async {
        let child = world.plugin.spawn(&arguments)?;
        let meddle = async {
            proxy.reached().await;
            meanwhile.await.map(|()| proxy.resume())
        };
        // Read at once, since a long plan would fill the pipe.
        Ok(tokio::try_join!(output(child), meddle)?.0)
    };
    world.plugin.observe(&arguments, running).await
}

/// `None` for a run that ended in an error, as when discovery fails.
fn parse(run: &Run) -> Result<Option<Abandonment>> {
    if run.code == Some(1) && run.stdout.is_empty() && run.stderr.contains("error: ") {
        return Ok(None);
    }
    serde_json::from_str(&run.stdout).with_context(|| format!("no report from:\n{run}"))
}
