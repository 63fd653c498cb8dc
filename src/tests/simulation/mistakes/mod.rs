//! Deletions that were a mistake, rescued and restored at random moments.

pub mod kubernetes;
pub mod shop;

use std::time::Duration;

use serde_json::json;

use super::checks::{Broken, Findings};
use super::choices::Choices;
use crate::rescue::Verdict;
use crate::tests::harness::block_on;
use crate::tests::runs::change;
use crate::tests::undo::Home;
use kubernetes::Kubernetes;
use shop::{PASSWORD, Shop};

const SCALE_DOWN: &str = "a scale-down";
const MISTAKES: [&str; 9] = [
    "Namespace shop",
    "Namespace shop",
    "StatefulSet shop/db",
    "PersistentVolumeClaim shop/data-db-0",
    "PersistentVolumeClaim shop/uploads",
    "PersistentVolume pv-1",
    "Application argocd/shop",
    "Kustomization flux-system/shop",
    SCALE_DOWN,
];

pub fn run(choices: &mut Choices) -> Findings {
    block_on(play(choices))
}

async fn open(choices: &mut Choices) -> Shop {
    let mut kubernetes = Kubernetes::new(choices.random("order"));
    kubernetes.deletes_pods_first = !choices.sometimes("older Kubernetes", 40);
    kubernetes.seconds_to_stop_a_pod = choices.pick("seconds to stop a Pod", 40, &[10, 0, 2, 30]);
    kubernetes.ticks_to_delete_a_disk =
        choices.pick("provisioner", 50, &[Some(5), Some(1), Some(30), None]);
    kubernetes.operators_run = !choices.sometimes("operators are down", 30);
    let policy = |choices: &mut Choices, name| choices.pick(name, 40, &["Retain", "Delete"]);
    let retention = json!({"whenDeleted": policy(choices, "whenDeleted"), "whenScaled": policy(choices, "whenScaled")});
    let shop = Shop::open(kubernetes, retention, choices.sometimes("a topic", 30)).await;
    shop.harness.server().latency =
        Duration::from_millis(choices.pick("latency", 50, &[10, 100, 400]));
    shop
}

async fn play(choices: &mut Choices) -> Findings {
    let (mut shop, mut home, mut findings) = (open(choices).await, Home::new(), Findings::new());
    match choices.pick("mistake", 0, &MISTAKES) {
        SCALE_DOWN => {
            change(&mut shop.harness.server(), "StatefulSet shop/db: {spec: {replicas: 1}}");
            shop.ask("StatefulSet shop/db");
        }
        key => shop.delete(key),
    }
    if choices.sometimes("a claim is named", 20) {
        shop.ask("PersistentVolumeClaim shop/data-db-1");
    }
    let moment = choices.pick(
        "moment",
        25,
        &[200, 0, 1000, 3500, 4800, 5300, 6000, 8000, 12_000, 16_000, 19_000, 60_000],
    );
    shop.pass(Duration::from_millis(moment)).await;

    home.agrees = !choices.sometimes("the user declines", 10);
    home.hesitation = Duration::from_secs(choices.pick("hesitation", 70, &[0, 3, 20]));
    let existing = shop.kubernetes().data.clone();
    let Ok((verdict, said)) = home.rescue(&shop.harness).await else { return findings };
    // What went while it was being read was never seen, and the verdict must tell of that.
    let seen = Vec::from_iter(
        existing
            .keys()
            .filter(|key| verdict == Verdict::Whole || shop.kubernetes().data.contains_key(*key)),
    );
    // No old object with an operator's finalizer can go until that operator is back.
    shop.kubernetes().operators_run = true;
    shop.pass(Duration::from_secs(choices.pick("pause", 50, &[0, 3, 60]))).await;

    if let Some(millis) = choices.pick(
        "killed after",
        50,
        &[None, Some(300), Some(1500), Some(6000), Some(12_000), Some(17_000)],
    ) {
        let _ =
            tokio::time::timeout(Duration::from_millis(millis), home.restore(&shop.harness)).await;
    }
    home.puts_back = choices.sometimes("policies are put back", 50);
    let (is_whole, told) = home.restore(&shop.harness).await.unwrap();
    shop.pass(Duration::from_secs(40)).await;

    let (changed, kubernetes) = (shop.changed(), shop.kubernetes());
    let mut require = |holds: bool, broken, why: String| {
        findings.extend((!holds).then(|| (broken, format!("{why}\n{said}\n{told}"))))
    };
    let is_back = is_whole
        && changed.is_empty()
        && existing.keys().all(|key| kubernetes.data.contains_key(key));
    require(
        verdict != Verdict::Whole || is_back,
        Broken::NotBroughtBack,
        format!("rescue exited 0, and {changed:?} did not come back"),
    );
    let doubts = said.split_once("saved and protected").map_or("", |(_, doubts)| doubts);
    for (key, name) in kubernetes.destroyed.iter().filter(|(key, _)| seen.contains(key)) {
        require(
            doubts.contains(key) || doubts.contains(name),
            Broken::SilentLoss,
            format!("{name} was destroyed with no warning"),
        );
    }
    let is_lost = |id: &String| {
        id.starts_with("PersistentVolumeClaim")
            && home.read("to", 1).contains(&format!("name: {}\n", id.rsplit('/').next().unwrap()))
    };
    require(
        !is_whole || !changed.iter().any(is_lost),
        Broken::FalseStatement,
        format!("restore exited 0 without {changed:?}"),
    );
    let has_no_disk = |key: &String| {
        kubernetes.destroyed.contains_key(key)
            && !shop.get(&format!("PersistentVolume {key}")).is_null()
    };
    require(
        !existing.keys().any(has_no_disk),
        Broken::WrongWrite,
        "a volume was made with no disk".to_owned(),
    );
    require(kubernetes.job_runs == 1, Broken::WrongWrite, "the Job ran again".to_owned());
    let shared = [home.read("to", 9), home.read("state", 9), said.clone(), told.clone()].concat();
    require(
        !shared.contains(PASSWORD) && !shared.contains("hunter2"),
        Broken::Leak,
        "a Secret's value got out".to_owned(),
    );
    require(
        !is_whole || home.read("secrets", 9).is_empty(),
        Broken::Leak,
        "a private copy was left".to_owned(),
    );
    findings
}
