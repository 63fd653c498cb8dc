//! Users who may not do everything.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::api::Object;
use crate::fixtures::agent::AgentHosted;
use crate::fixtures::held;
use crate::kinds::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, CRD, ROLE_BINDING, WIDGET};
use crate::world::World;

scenarios! {
    /// The shipped roles: one is enough to diagnose, and both to abandon.
    "rights-shipped-roles": Dedicated => shipped_roles,
    /// An admin of one namespace gets all that can be seen, and the permissions that would close each gap.
    "rights-one-namespace": Shared => one_namespace,
    /// The stock `admin` role leaves out a few types, and none of them holds up a deletion.
    "rights-healthy-namespace": Dedicated => healthy_namespace,
}

async fn shipped_roles(world: &World<'_>) -> Result<()> {
    let otter = AgentHosted::new(world).await?;
    let (hosted, plugin) = (&otter.hosted, &world.plugin);
    otter.provider.uninstall().await?;
    otter.delete_to_the_hook(world).await?;
    let reader: Value = serde_saphyr::from_str(include_str!("../../../deploy/reader.yaml"))?;
    let remedy: Value = serde_saphyr::from_str(include_str!("../../../deploy/remedy.yaml"))?;
    let name = |role: &Value| role["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    for role in [&reader, &remedy] {
        world.api.create(&CLUSTER_ROLE.named(&name(role)), role.clone()).await?;
    }

    let user = world.user_bound_by(&CLUSTER_ROLE_BINDING, &name(&reader)).await?;
    let report = plugin.why_with(&hosted.at, &user).await?;
    report.only("capi/orphaned-hook", &hosted.machines[0].at)?.costs("orphan")?;
    ensure!(
        report
            .has_gap("ask for patch on machines")?
            .gaps
            .iter()
            .all(|gap| gap.message.contains("ask for patch")),
        "the reader role lacks a read: {report:#?}"
    );
    plugin
        .abandon(&hosted.at, &format!("--allow=orphan {user}"))
        .await?
        .exits(3)?
        .says("forbidden")?
        .wrote_nothing()?;

    let rules: Vec<_> = [reader, remedy]
        .iter()
        .flat_map(|role| role["rules"].as_array().cloned().unwrap_or_default())
        .collect();
    plugin
        .frees(&hosted.at, &format!("--allow=orphan {}", world.user_with(rules.into()).await?))
        .await?;
    otter.returned_its_hosts(world).await
}

async fn healthy_namespace(world: &World<'_>) -> Result<()> {
    let kept = held::create(world, &CONFIG_MAP.at(world.name, "kept"), json!({})).await?.at;
    // Every operator lets admins see its types, through a role that is gathered into theirs.
    let groups: Vec<_> = world
        .api
        .list(&CRD, "")
        .await?
        .iter()
        .map(|crd| crd.json["spec"]["group"].clone())
        .collect();
    let labels = json!({"rbac.authorization.k8s.io/aggregate-to-admin": "true"});
    let rules = json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}]);
    world
        .api
        .create(
            &CLUSTER_ROLE.named(world.name),
            json!({"metadata": {"labels": labels}, "rules": rules}),
        )
        .await?;
    let is_gathered = |it: &Object| it.json["rules"].to_string().contains(WIDGET.group);
    world
        .api
        .until(&CLUSTER_ROLE.named("admin"), "has the new rule", |it| it.is_some_and(is_gathered))
        .await?;
    let user = world.user_bound_by(&ROLE_BINDING, "admin").await?;
    let scan = world.plugin.run(&format!("why -n {} {user}", world.name)).await?;
    scan.exits(0)?.says("csistoragecapacities")?;
    world.plugin.why_with(&kept, &user).await?.is("not-deleting")?.has_rules(&[]).map(drop)
}

async fn one_namespace(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let owner = api.create(&CONFIG_MAP.at(world.name, "owner"), json!({})).await?;
    let (seen, unseen) = (CONFIG_MAP.at(world.name, "seen"), WIDGET.at(world.name, "unseen"));
    for dependent in [&seen, &unseen] {
        held::create(world, dependent, json!({"metadata": {"ownerReferences": owner.as_owner()}}))
            .await?;
    }
    let user = world.user_bound_by(&ROLE_BINDING, "admin").await?;
    for dependent in [&seen, &unseen] {
        world.until_collector_knows(dependent.kind).await?;
    }
    api.delete_with(&owner.at, json!({"propagationPolicy": "Foreground"})).await?;
    world.stays_stuck(&seen).await?;

    let report = plugin.why_with(&owner.at, &format!("--stuck-after=0s {user}")).await?;
    report.only("controller/not-found", &seen)?;
    report
        .has_gap(&format!("ask for list on widgets.shop.example.com in {}", world.name))?
        .has_gap("deployments.apps cluster-wide")?;
    plugin.why_with(&unseen, &user).await?.is("unknown")?;
    plugin.abandon(&seen, &format!("{} {user}", held::named())).await?.exits(0).map(drop)
}
