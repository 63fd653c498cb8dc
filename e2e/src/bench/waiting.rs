//! What waiting costs while nothing changes, and how soon a change is seen.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::{FutureExt, future};
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::Barrier;

use crate::backend::{Backend, Needs};
use crate::crds::Crds;
use crate::fixtures::{held, shop};
use crate::kinds::{Ref, WIDGET};
use crate::world::World;

const QUIET: Duration = Duration::from_secs(90);
const APART: Duration = Duration::from_millis(2500);

/// The commands wait side by side, each as a user of its own and for an object of its own.
pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
    let world = &World::new("bench", &cluster, binary.to_owned()).await?;
    let _running = shop::operator(world, world.name).await?;
    let commands = ["why --wait", "abandon --when-stuck --yes"];
    let (mut rows, ready) = (Vec::new(), &Barrier::new(2 * commands.len()));
    for (index, (command, may_watch)) in
        [true, false].into_iter().flat_map(|may| commands.map(|it| (it, may))).enumerate()
    {
        let name = index.to_string();
        let widget = shop::widget(world, WIDGET.at(world.name, &name), json!({})).await?;
        world.api.delete(&widget).await?;
        // The objects end one by one, so that each end is timed on an idle machine.
        let quiet = QUIET + APART * index as u32;
        rows.push(async move {
            world
                .beside(&name, async |part| {
                    row(part, &widget, command, may_watch, quiet, ready).await
                })
                .await
        });
    }
    let rows = future::try_join_all(rows).await?;
    println!(
        "| Command | May watch | Requests a second | Its end is seen after |\n|---|---|---|---|"
    );
    println!("{}", rows.join("\n"));
    Ok(())
}

async fn row(
    world: &World<'_>,
    widget: &Ref,
    command: &str,
    may_watch: bool,
    quiet: Duration,
    ready: &Barrier,
) -> Result<String> {
    let rights =
        json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "patch"]}]);
    let user = if may_watch { String::new() } else { world.user_with(rights).await? };
    // A new role, or the end of another object, would wake the others, so neither falls in the count.
    ready.wait().await;
    let counted_until = Timestamp::now() + QUIET;
    let changed = Cell::new(None);
    let change = async {
        tokio::time::sleep(quiet).await;
        changed.set(Some(Timestamp::now()));
        held::finish(world, widget).await
    };
    let arguments = format!("{command} {} {user} --timeout=10m", widget.arguments().join(" "));
    let cues = vec![("Waiting", change.boxed_local())];
    let run = world.plugin.run_through(&arguments, cues).await?.exits(0)?;
    let took = changed.get().context("nothing changed")?.duration_until(Timestamp::now());
    let before =
        run.requests.iter().filter(|it| it.request_received_timestamp < Some(counted_until));
    let (rate, took) = (before.count() as f64 / QUIET.as_secs_f64(), took.as_secs_f64());
    Ok(format!(
        "| `{command}` | {} | {rate:.1} | {took:.1} s |",
        if may_watch { "Yes" } else { "No" }
    ))
}
