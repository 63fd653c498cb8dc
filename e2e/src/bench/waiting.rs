//! What waiting costs while nothing changes, and how soon a change is seen.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::FutureExt;
use jiff::Timestamp;
use serde_json::json;

use crate::backend::{Backend, Needs};
use crate::crds::Crds;
use crate::fixtures::{held, shop};
use crate::kinds::WIDGET;
use crate::world::World;

const QUIET: Duration = Duration::from_secs(90);

pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
    let world = &World::new("bench", &cluster, binary.to_owned()).await?;
    let _running = shop::operator(world, world.name).await?;
    let refused = world
        .user_with(
            json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "patch"]}]),
        )
        .await?;
    println!("| Command | Requests a second | Its end is seen after |\n|---|---|---|");
    for (name, verb, flags) in [
        ("`why --wait`", "why", "--wait"),
        ("`abandon --when-stuck`", "abandon", "--when-stuck --yes"),
        ("`why --wait`, with no right to watch", "why", &format!("--wait {refused}")),
    ] {
        let widget = shop::widget(world, WIDGET.at(world.name, "blue"), json!({})).await?;
        world.api.delete(&widget).await?;
        let changed = Cell::new(None);
        let change = async {
            tokio::time::sleep(QUIET).await;
            changed.set(Some(Timestamp::now()));
            held::finish(world, &widget).await
        };
        let arguments = format!("{verb} {} {flags} --timeout=10m", widget.arguments().join(" "));
        let run = world
            .plugin
            .run_through(&arguments, vec![("Waiting", change.boxed_local())])
            .await?
            .exits(0)?;
        let took = changed.get().context("nothing changed")?.duration_until(Timestamp::now());
        let before = run.requests.iter().filter(|it| it.request_received_timestamp < changed.get());
        let rate = before.count() as f64 / QUIET.as_secs_f64();
        println!("| {name} | {rate:.1} | {:.1} s |", took.as_secs_f64());
    }
    Ok(())
}
