//! Operators that no rule knows, found by the traces that they leave.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::PLANTED;
use crate::api::condition;
use crate::fixtures::shop::{self, FINALIZER};
use crate::kinds::{Ref, WIDGET};
use crate::standins::{Deployed, kubelet};
use crate::world::{World, warn};

scenarios! {
    /// Running, crashing, scaled down and gone are told apart, and none is forced unless named.
    "operator-states": DedicatedSmall => states,
    /// The operator lived in the namespace that is being deleted.
    "operator-same-namespace": DedicatedSmall => same_namespace,
}

async fn install(world: &World<'_>, namespace: &str) -> Result<(Deployed, Ref)> {
    let deployed = shop::operator(world, namespace).await?;
    let widget = json!({
        "spec": {"bucket": {"credentialsSecretRef": {"name": "cloud-login"}}, "serviceAccountName": "janitor", "clientSecret": PLANTED},
        "status": {"conditions": [condition("Ready", "False", "DeleteFailed", "access denied")]},
    });
    Ok((deployed, shop::widget(world, WIDGET.at(world.name, "blue"), widget).await?))
}

async fn states(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (operator, widget) =
        install(world, &world.another_namespace("system", json!({})).await?).await?;
    let log = format!(
        "reconciled widget=shop/blue-2\nfailed widget=shop/blue error=\"403\" token={PLANTED}\npanic: out of ideas\n"
    );
    kubelet::schedule(
        &world.api,
        &operator.pods().await?[0].at,
        &kubelet::start(world, log).await?,
    )
    .await?;
    api.delete(&widget).await?;
    warn(api, &api.must_get(&widget).await?, "CleanupFailed", "the bucket is locked").await?;
    world.stays_stuck(&widget).await?;

    let report = plugin.why(&widget).await?;
    let cause = report
        .only("controller/failing", &widget)?
        .says("Likely: its controller is Deployment")?
        .says("may update widgets")?;
    for words in [
        "access denied",
        "the bucket is locked",
        "cloud-login, which was not found",
        "janitor, which was not found",
        "error=\"403\"",
    ] {
        cause.says(words)?;
    }
    ensure!(cause.says("blue-2").is_err(), "{cause:#?}");
    plugin.withholds(&widget, "").await?;

    operator.crash("").await?;
    plugin
        .why(&widget)
        .await?
        .only("controller/down", &widget)?
        .says("is crashing")?
        .says("panic: out of ideas")?;
    operator.scale_to_zero().await?;
    plugin.why(&widget).await?.only("controller/down", &widget)?.says("is scaled to zero")?;
    operator.uninstall().await?;
    plugin
        .why_with(&widget, "")
        .await?
        .only("controller/gone", &widget)?
        .says("Its workload in namespace operator-states-system does not exist")?
        .costs("manual")?;
    plugin.withholds(&widget, "").await?;
    plugin.frees(&widget, &format!("--finalizer={FINALIZER}")).await.map(drop)
}

async fn same_namespace(world: &World<'_>) -> Result<()> {
    let (operator, widget) = install(world, world.name).await?;
    world.api.delete(&world.namespace()).await?;
    crate::fixtures::held::until_namespace_waits_for(world, &world.namespace(), FINALIZER).await?;
    world.api.until_gone(&operator.at).await?;

    let report = world.plugin.why(&world.namespace()).await?;
    report
        .only("controller/gone", &widget)?
        .says("was deleted with its namespace")?
        .says("from another namespace")?
        .costs("manual")?;
    world.plugin.withholds(&world.namespace(), "").await
}
