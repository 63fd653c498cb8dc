//! One held object, whose controller shares its namespace with many Pods and Events.

use std::path::Path;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::measure;
use crate::api::ago;
use crate::backend::{Backend, Needs};
use crate::crds::Crds;
use crate::fixtures::{held, shop};
use crate::kinds::{EVENT, POD, WIDGET};
use crate::world::World;

const PODS: usize = 2_000;
const EVENTS: usize = 20_000;

pub async fn run(backend: &Backend, crds: &Crds, binary: &Path) -> Result<()> {
    let cluster = backend.start(crds, Needs::DedicatedSmall).await?;
    let world = &World::new("bench", &cluster, binary.to_owned()).await?;
    let operator = shop::operator(world, world.name).await?;
    let widget = shop::widget(world, WIDGET.at(world.name, "blue"), json!({})).await?;
    world.api.delete(&widget).await?;
    let arguments = format!("why {} --stuck-after=0s", widget.arguments().join(" "));
    let memory = || measure::once(&measure::command(world, binary, &arguments)).map(|it| it.memory);
    let alone = memory()?;

    let create = async |number: usize| {
        let pod = format!("worker-{}", number % PODS);
        let (at, body) = if number < PODS {
            (POD.at(world.name, &pod), held::pod(None, 30))
        } else {
            let event = json!({
                "type": if number.is_multiple_of(2) { "Warning" } else { "Normal" }, "lastTimestamp": ago(0),
                "reason": "BackOff", "message": format!("Back-off restarting failed container main in pod {pod}"),
                "involvedObject": {"kind": "Pod", "namespace": world.name, "name": pod},
            });
            (EVENT.at(world.name, &format!("{pod}.{number:x}")), event)
        };
        world.api.create(&at, body).await.map(drop)
    };
    stream::iter(0..PODS + EVENTS).map(create).buffer_unordered(32).try_collect::<()>().await?;
    println!("| Its controller | Peak memory | With nothing beside it |\n|---|---|---|");
    println!("| Runs | {:.0} MiB | {alone:.0} MiB |", memory()?);
    operator.uninstall().await?;
    println!("| Is gone | {:.0} MiB | |", memory()?);
    Ok(())
}
