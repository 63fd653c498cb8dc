//! Saved plans and backups.

use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::PLANTED;
use crate::fixtures::{held, shop};
use crate::kinds::{CONFIG_MAP, SECRET, WIDGET};
use crate::world::World;

scenarios! {
    /// A saved plan runs only its own steps, on the same cluster and the same objects.
    "reviewed-plan": Shared => plan,
    /// A plan runs by the rule file that it was made with, where that file is not at hand.
    "reviewed-rule-file": Dedicated => rule_file,
    /// A backup comes before any write, holds no Secret, and both real kubectl and `restore` take it.
    "reviewed-backup": Shared => backup,
}

async fn plan(world: &World<'_>) -> Result<()> {
    let (api, plugin) = (&world.api, &world.plugin);
    let (kept, replaced) =
        (held::stuck(world, "kept").await?, held::stuck(world, "replaced").await?);
    let all = format!("configmaps --all -n {} --stuck-after=0s", world.name);
    let saving = plugin
        .run(&format!("abandon {all} {} --yes --save-plan=plan.json -o markdown", held::named()))
        .await?;
    saving
        .exits(0)?
        .says("**Plan:**")?
        .says("abandon --stuck-after=0s --plan=plan.json")?
        .wrote_nothing()?;

    let saved = std::fs::read_to_string(plugin.home().join("plan.json"))?;
    let mut elsewhere: Value = serde_json::from_str(&saved)?;
    elsewhere["cluster"]["uid"] = "another".into();
    for (content, complaint) in [
        (elsewhere.to_string(), "another cluster"),
        (saved[..saved.len() / 2].to_owned(), "is damaged"),
        ("{}".to_owned(), "is not a plan"),
    ] {
        let file = plugin.file("other.json", &content)?;
        plugin
            .run(&format!("abandon --plan={file} --yes"))
            .await?
            .exits(1)?
            .says(complaint)?
            .wrote_nothing()?;
    }
    plugin
        .run(&format!("abandon {all} --save-plan=other.json"))
        .await?
        .exits(1)?
        .says("left as it is")?;

    // A step that is not due yet is saved, so it is shown in full.
    let young = format!("abandon configmaps --all -n {} {}", world.name, held::named());
    let young = plugin.run(&format!("{young} --save-plan=young.json")).await?.exits(3)?;
    young
        .says("Plan:")?
        .says("skips a cleanup; may not run for another")?
        .says("It will leave behind:")?;
    let nothing = format!("abandon configmaps -l no=such -n {} --save-plan=young.json", world.name);
    plugin.run(&nothing).await?.exits(0)?.says("Saved 0 steps")?;
    plugin.run("abandon --plan=young.json --yes").await?.exits(0)?.wrote_nothing()?;

    held::finish(world, &replaced).await?;
    api.until_gone(&replaced).await?;
    held::stuck(world, "replaced").await?;
    held::stuck(world, "new").await?;
    plugin.run("abandon --plan=plan.json").await?.exits(3)?.says("no --yes")?.wrote_nothing()?;
    let run = plugin.run("abandon --plan=plan.json --yes").await?.exits(0)?;
    run.says("nothing justifies it now")?.wrote(&[&[held::release(&kept)]])?;

    // An address alone cannot show that the targets are gone, and not in another cluster.
    plugin.run("abandon --plan=plan.json --yes").await?.exits(0)?;
    elsewhere["cluster"]["uid"].take();
    let file = plugin.file("other.json", &elsewhere.to_string())?;
    let run = plugin.run(&format!("abandon --plan={file} --yes")).await?;
    run.exits(4)?.says("may be another cluster").map(drop)
}

async fn rule_file(world: &World<'_>) -> Result<()> {
    let (plugin, team) = (&world.plugin, shop::stuck_namespaces(world, 1).await?.remove(0));
    held::outlast_last_write(world, &WIDGET, &team.name).await?;
    let rules = shop::rules(world, shop::FINALIZER, world.name)?;
    let flags = format!("{rules} --allow=orphan --stuck-after=0s --save-plan=plan.json");
    plugin.run(&format!("abandon ns/{} {flags}", team.name)).await?.says("Saved 2 steps")?;
    std::fs::remove_file(plugin.home().join("rules.json"))?;
    let run = plugin.run("abandon --plan=plan.json --yes").await?.exits(0)?;
    run.wrote(&[&[format!("widgets/blue -finalizer {}", shop::FINALIZER)]]).map(drop)
}

async fn backup(world: &World<'_>) -> Result<()> {
    let (api, plugin, namespace) = (&world.api, &world.plugin, world.namespace());
    // Each of these is something other than a string in some dialect of YAML.
    let tricky = [
        "on",
        "y",
        "No",
        "~",
        "0e262421",
        "1_000",
        "0o17",
        "017",
        "0x1f",
        "1:30",
        "2026-01-01",
        "=",
        "<<",
        " a\n\tb \n",
        "",
    ];
    let data: Value = tricky
        .iter()
        .zip(0..)
        .map(|(value, place)| (format!("key{place}"), *value))
        .chain([("on".to_owned(), "key")])
        .collect();
    let settings =
        held::create(world, &CONFIG_MAP.at(world.name, "settings"), json!({"data": data}))
            .await?
            .at;
    held::create(world, &SECRET.at(world.name, "login"), json!({"stringData": {"key": PLANTED}}))
        .await?;
    api.delete(&namespace).await?;
    held::until_namespace_waits_for(world, &namespace, held::FINALIZER).await?;

    let blocked = plugin.file("notes.txt", "mine")?;
    let refused =
        plugin.abandon(&namespace, &format!("{} --backup={blocked}", held::named())).await?;
    refused.exits(1)?.says("cannot write the backup")?.wrote_nothing()?;
    let run = plugin.abandon(&namespace, &format!("{} --backup=saved", held::named())).await?;
    run.exits(0)?.says("Backup: 2 manifests")?.says("lacks Secret")?;
    for file in std::fs::read_dir(plugin.home().join("saved"))? {
        let path = file?.path();
        ensure!(path.metadata()?.permissions().mode() & 0o777 == 0o600, "others can read {path:?}");
        ensure!(!std::fs::read_to_string(&path)?.contains(PLANTED), "{path:?} holds a secret");
    }

    plugin.kubectl("apply -f saved").await?;
    let restored = api.must_get(&settings).await?;
    let is_held = !restored.items("/metadata/finalizers").is_empty();
    ensure!(restored.json["data"] == data && !is_held, "{}", restored.json);

    api.delete(&settings).await?;
    plugin.run("restore saved --yes").await?.exits(3)?.says("login has no copy")?;
    ensure!(api.must_get(&settings).await?.json["data"] == data, "restore read other values");
    Ok(())
}
