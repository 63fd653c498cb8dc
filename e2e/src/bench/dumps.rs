//! Reading a must-gather of the usual size and of ten times that, and one large List.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use super::measure::{self, Usage};

const NAMESPACES: [usize; 2] = [100, 1_000];
const OBJECTS_IN_EACH: usize = 200;
const LOGS_IN_EACH: usize = 20;
const LOG_BYTES: usize = 1 << 20;
const LIST: &str = "apiVersion: v1\nkind: PodList\nitems:\n";
const LIST_BYTES: usize = 300_000_000;
const STUCK: usize = 5;
const TAR_BLOCK: usize = 512;

pub fn run(plugin: &Path) -> Result<()> {
    println!(
        "| Dump | Objects | Size | Time | `grep -r` | Ratio | Peak memory |\n|---|---|---|---|---|---|---|"
    );
    let compare = |name: &str, objects: usize, bytes: usize, dump: &Path| {
        let mut grep = Command::new("grep");
        grep.args(["-r", "--include=*.yaml", "--include=*.json", "deletionTimestamp"]).arg(dump);
        // grep stops at the first match if its output is /dev/null.
        grep.stdout(tempfile::tempfile()?);
        let why = measure::on_dump(plugin, "-A", dump);
        let memory = measure::once(&why)?.memory;
        let [ours, theirs] = measure::side_by_side(why, grep)?.map(|it| it.as_secs_f64());
        let (size, ratio) = (bytes >> 20, ours / theirs);
        println!(
            "| {name} | {objects} | {size} MiB | {ours:.2} s | {theirs:.2} s | {ratio:.1} | {memory:.0} MiB |"
        );
        anyhow::Ok(())
    };
    for namespaces in NAMESPACES {
        let home = tempfile::tempdir()?;
        let (yaml, objects) = (write(home.path(), namespaces)?, namespaces * OBJECTS_IN_EACH);
        compare("A must-gather", objects, yaml, &home.path().join("gather"))?;
        let Usage { time, memory, .. } =
            measure::once(&measure::on_dump(plugin, "-A", &home.path().join("gather.tar.gz")))?;
        let size = (yaml + namespaces * LOGS_IN_EACH * LOG_BYTES) >> 20;
        println!(
            "| The same as .tar.gz, with its logs | {objects} | {size} MiB | {time:.2} s | | | {memory:.0} MiB |"
        );
    }
    let (home, mut yaml, mut items) = (tempfile::tempdir()?, LIST.to_owned(), Vec::new());
    // Parsing all of it would take minutes, so one namespace is parsed and renamed.
    let parse = |team| {
        anyhow::Ok(Vec::from_iter(
            serde_saphyr::from_str::<Vec<Value>>(&pods(team))?.iter().map(|it| format!("{it:#}")),
        ))
    };
    let (stuck, healthy) = (parse(0)?, parse(STUCK)?);
    while yaml.len() < LIST_BYTES {
        let team = items.len() / OBJECTS_IN_EACH;
        let (model, number) = if team < STUCK { (&stuck, 0) } else { (&healthy, STUCK) };
        yaml += &pods(team);
        items.extend(
            model.iter().map(|it| it.replace(&format!("team-{number}"), &format!("team-{team}"))),
        );
    }
    let (objects, mut bytes) = (items.len(), 0);
    fs::write(home.path().join("list.yaml"), &yaml)?;
    compare("One List, as YAML", objects, yaml.len(), &home.path().join("list.yaml"))?;
    items.retain(|it| {
        bytes += it.len();
        bytes < LIST_BYTES
    });
    let json =
        format!(r#"{{"apiVersion": "v1", "kind": "PodList", "items": [{}]}}"#, items.join(",\n"));
    fs::write(home.path().join("list.json"), &json)?;
    compare("One List, as JSON", items.len(), json.len(), &home.path().join("list.json"))
}

/// Every log is the same one: a hard link in the folder, and a repeated gzip member in the archive.
fn write(home: &Path, namespaces: usize) -> Result<usize> {
    let (log, mut archive, mut yaml_bytes) = (log(), File::create(home.join("gather.tar.gz"))?, 0);
    fs::write(home.join("log"), &log)?;
    let packed_log = gzip(&log)?;
    fs::create_dir_all(home.join("gather"))?;
    fs::write(home.join("gather/timestamp"), "2026-03-02 09:12:00.5 +0000 UTC m=+0.1\n")?;
    for number in 0..namespaces {
        let namespace = format!("team-{number}");
        let (name, mut yaml) = (
            format!("gather/namespaces/{namespace}/core/pods.yaml"),
            (LIST.to_owned() + &pods(number)).into_bytes(),
        );
        fs::create_dir_all(home.join(&name).with_file_name(""))?;
        fs::write(home.join(&name), &yaml)?;
        yaml_bytes += yaml.len();
        archive.write_all(&header(&name, yaml.len())?)?;
        yaml.resize(yaml.len().next_multiple_of(TAR_BLOCK), 0);
        archive.write_all(&gzip(&yaml)?)?;
        for pod in 0..LOGS_IN_EACH {
            let name =
                format!("gather/namespaces/{namespace}/pods/pod-{pod}/main/main/logs/current.log");
            fs::create_dir_all(home.join(&name).with_file_name(""))?;
            fs::hard_link(home.join("log"), home.join(&name))?;
            archive.write_all(&header(&name, LOG_BYTES)?)?;
            archive.write_all(&packed_log)?;
        }
    }
    Ok(yaml_bytes)
}

fn log() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let lines = std::iter::repeat_with(|| {
        let (second, object) = (random.u8(10..60), random.u16(..));
        format!(
            "2026-03-02T09:12:{second}Z level=info msg=\"reconciled successfully\" controller=widget object=shop/widget-{object}\n"
        )
    });
    lines.flat_map(String::into_bytes).take(LOG_BYTES).collect()
}

/// The items of one namespace. In a few namespaces, the first is stuck.
fn pods(team: usize) -> String {
    let variables: String = (0..75)
        .map(|it| format!("      - name: SETTING_{it}\n        value: the-value-of-setting-{it}\n"))
        .collect();
    let mut list = String::new();
    for number in 0..OBJECTS_IN_EACH {
        let held = if number == 0 && team < STUCK {
            "    deletionTimestamp: 2026-03-01T00:00:00Z\n    finalizers: [a.invalid/b]\n"
        } else {
            ""
        };
        list += &format!(
            "- metadata:\n    name: pod-{number}\n    namespace: team-{team}\n    creationTimestamp: 2026-03-02T00:00:00Z\n    \
             labels: {{app: shop}}\n{held}  spec:\n    containers:\n    - name: main\n      env:\n{variables}"
        );
    }
    list
}

fn header(name: &str, size: usize) -> Result<Vec<u8>> {
    let mut header = tar::Header::new_gnu();
    header.set_path(name)?;
    header.set_size(size as u64);
    header.set_cksum();
    gzip(header.as_bytes())
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
