//! Reading dumps of several shapes, each at a usual size and at ten times that.
//!
//! `BENCH_BUNDLE` may name the folder of a real bundle, which is then measured too.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use super::measure::{self, Usage};

/// With these, the usual must-gather has about as much YAML and as many logs as a real one of six nodes.
const NAMESPACES: usize = 50;
const OBJECTS_IN_EACH: usize = 200;
const LOGS_IN_EACH: usize = 4;
const LOG_BYTES: usize = 256 << 10;
const LIST: &str = "apiVersion: v1\nkind: PodList\nitems:\n";
const STUCK: usize = 5;
const TAR_BLOCK: usize = 512;
const TIMESTAMP: &str = "2026-03-02 09:12:00.5 +0000 UTC m=+0.1\n";
const VERDICTS: [i32; 3] = [0, 3, 4];

/// It writes a dump of so many times the usual size into a folder, and returns its path.
type Shape = fn(&Path, usize) -> Result<PathBuf>;

const SHAPES: [(&str, Shape); 6] = [
    ("A must-gather", must_gather),
    ("The same as .tar.gz", packed_must_gather),
    ("One List, as YAML", yaml_list),
    ("One List, as JSON", json_list),
    ("Events that hold `: *v1.Pod`", events),
    ("An archive of 120 MiB of YAML", dense_archive),
];

pub fn run(plugin: &Path) -> Result<()> {
    println!(
        "| Dump | Time | CPU | `grep -r` | Ratio | Peak memory | CPU at ten times the size | Memory at ten times the size |\n\
         |---|---|---|---|---|---|---|---|"
    );
    if let Some(bundle) = std::env::var_os("BENCH_BUNDLE").map(PathBuf::from) {
        let (_, cells) = beside_grep(plugin, &bundle, &[], &VERDICTS)?;
        println!("| The bundle, beside grep on all of it | {cells} | | |");
    }
    for (name, write) in SHAPES {
        let (home, larger_home) = (tempfile::tempdir()?, tempfile::tempdir()?);
        // The plugin reads only the first lines of each log, so grep is spared these generated ones.
        let (usual, cells) =
            beside_grep(plugin, &write(home.path(), 1)?, &["--exclude=*.log"], &[3])?;
        let why = measure::on_dump(plugin, "-A", &write(larger_home.path(), 10)?);
        let large = median((0..3).map(|_| measure::once(&why)).collect::<Result<_>>()?);
        let growth = (large.cpu / usual.cpu, large.memory / usual.memory);
        println!(
            "| {name} | {cells} | {:.2} s ({:.1} times) | {:.0} MiB ({:.1} times) |",
            large.cpu, growth.0, large.memory, growth.1
        );
    }
    Ok(())
}

/// Runs both in turns. Returns the plugin's usage, and the table's cells for it. grep cannot read an archive.
fn beside_grep(
    plugin: &Path,
    dump: &Path,
    flags: &[&str],
    codes: &[i32],
) -> Result<(Usage, String)> {
    let (why, mut grep) = (measure::on_dump(plugin, "-A", dump), Command::new("grep"));
    grep.arg("-r").args(flags).arg("deletionTimestamp").arg(dump);
    let round = |_| Ok((measure::usage(&why, codes)?, measure::usage(&grep, &[0, 1])?));
    let (ours, theirs) = (0..9).map(round).collect::<Result<(Vec<_>, Vec<_>)>>()?;
    let mean = |runs: &[Usage]| runs.iter().map(|it| it.cpu).sum::<f64>() / runs.len() as f64;
    let (ours, theirs) = (Usage { cpu: mean(&ours), ..median(ours) }, mean(&theirs));
    let is_too_quick_to_time = theirs < 0.05;
    let baseline = match is_too_quick_to_time || dump.to_string_lossy().contains(".tar") {
        true => " | ".to_owned(),
        false => format!("{theirs:.3} s | {:.1}", ours.cpu / theirs),
    };
    let cells =
        format!("{:.2} s | {:.3} s | {baseline} | {:.0} MiB", ours.time, ours.cpu, ours.memory);
    Ok((ours, cells))
}

fn median(mut runs: Vec<Usage>) -> Usage {
    runs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
    runs.swap_remove(runs.len() / 2)
}

/// Returns the path of a namespace's Pods, and those of its logs.
fn paths(team: usize) -> (String, impl Iterator<Item = String>) {
    let log =
        move |pod| format!("namespaces/team-{team}/pods/pod-{pod}/main/main/logs/current.log");
    (format!("namespaces/team-{team}/core/pods.yaml"), (0..LOGS_IN_EACH).map(log))
}

/// Every log is a hard link to the same file.
fn must_gather(home: &Path, scale: usize) -> Result<PathBuf> {
    let root = home.join("gather");
    let place = |name: &str| {
        fs::create_dir_all(root.join(name).with_file_name("")).map(|()| root.join(name))
    };
    fs::write(home.join("log"), log())?;
    fs::write(place("timestamp")?, TIMESTAMP)?;
    for team in 0..NAMESPACES * scale {
        let (list, mut logs) = paths(team);
        fs::write(place(&list)?, LIST.to_owned() + &pods(team))?;
        logs.try_for_each(|name| fs::hard_link(home.join("log"), place(&name)?))?;
    }
    Ok(root)
}

/// Every log is the same gzip member, so that it is compressed only once.
fn packed_must_gather(home: &Path, scale: usize) -> Result<PathBuf> {
    let (path, packed_log) = (home.join("gather.tar.gz"), gzip(&log())?);
    let mut archive = File::create(&path)?;
    archive.write_all(&member("timestamp", TIMESTAMP.to_owned())?)?;
    for team in 0..NAMESPACES * scale {
        let (list, logs) = paths(team);
        archive.write_all(&member(&list, LIST.to_owned() + &pods(team))?)?;
        for name in logs {
            archive.write_all(&[header(&name, LOG_BYTES)?, packed_log.clone()].concat())?;
        }
    }
    archive.write_all(&gzip(&[0; 2 * TAR_BLOCK])?)?;
    Ok(path)
}

fn yaml_list(home: &Path, scale: usize) -> Result<PathBuf> {
    let items = String::from_iter((0..NAMESPACES * scale).map(pods));
    save(home.join("list.yaml"), &[LIST, &items])
}

/// Parsing all of the YAML would take minutes, so one namespace is parsed and renamed.
fn json_list(home: &Path, scale: usize) -> Result<PathBuf> {
    let as_json = |team| {
        let items = serde_saphyr::from_str::<Vec<Value>>(&pods(team))?;
        anyhow::Ok(Vec::from_iter(items.iter().map(|it| format!("{it:#}"))).join(",\n"))
    };
    let (stuck, healthy) = (as_json(0)?, as_json(STUCK)?);
    let items = (0..NAMESPACES * scale / 2).map(|team| {
        let (model, number) = if team < STUCK { (&stuck, 0) } else { (&healthy, STUCK) };
        model.replace(&format!("team-{number}"), &format!("team-{team}"))
    });
    let items = Vec::from_iter(items).join(",\n");
    save(
        home.join("list.json"),
        &[r#"{"apiVersion": "v1", "kind": "PodList", "items": ["#, &items, "]}"],
    )
}

/// Go names its types in this way, and to YAML `*v1.Pod` outside quotes would be an alias.
fn events(home: &Path, scale: usize) -> Result<PathBuf> {
    let event = |number| {
        format!(
            "- lastTimestamp: \"2026-03-02T09:00:00Z\"\n  message: 'failed to watch: *v1.Pod: Unauthorized'\n  \
             metadata:\n    name: event-{number}\n    namespace: other\n  note: |\n    list: *v1.Pod ended\n"
        )
    };
    let items = String::from_iter((0..30_000 * scale).map(event));
    save(
        home.join("events.yaml"),
        &[LIST, &pods(0), "---\n", &LIST.replace("Pod", "Event"), &items],
    )
}

/// Each ConfigMap ends with the same gzip member, so that the archive is small.
fn dense_archive(home: &Path, scale: usize) -> Result<PathBuf> {
    let (path, lines) =
        (home.join("dense.tar.gz"), format!("    {:59}\n", "setting").repeat(1 << 14));
    let (mut archive, packed_lines) = (File::create(&path)?, gzip(lines.as_bytes())?);
    archive.write_all(&member("timestamp", TIMESTAMP.to_owned())?)?;
    archive.write_all(&member("pods.yaml", LIST.to_owned() + &pods(0))?)?;
    for number in 0..120 * scale {
        let start = format!(
            "\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map-{number}\n  namespace: other\ndata:\n  a: |\n"
        );
        let header = header(&format!("map-{number}.yaml"), TAR_BLOCK + lines.len())?;
        let start = gzip(format!("{start:#>TAR_BLOCK$}").as_bytes())?;
        archive.write_all(&[header, start, packed_lines.clone()].concat())?;
    }
    archive.write_all(&gzip(&[0; 2 * TAR_BLOCK])?)?;
    Ok(path)
}

fn save(path: PathBuf, pieces: &[&str]) -> Result<PathBuf> {
    let mut file = File::create(&path)?;
    pieces.iter().try_for_each(|piece| file.write_all(piece.as_bytes()))?;
    Ok(path)
}

fn member(name: &str, content: String) -> Result<Vec<u8>> {
    let (header, mut bytes) = (header(name, content.len())?, content.into_bytes());
    bytes.resize(bytes.len().next_multiple_of(TAR_BLOCK), 0);
    Ok([header, gzip(&bytes)?].concat())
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
