//! Reading a must-gather of the usual size and of ten times that, as a folder and as an archive.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::measure;

const NAMESPACES: [usize; 2] = [100, 1_000];
const OBJECTS_IN_EACH: usize = 200;
const LOGS_IN_EACH: usize = 20;
const LOG_BYTES: usize = 1 << 20;
const TAR_BLOCK: usize = 512;

pub fn run(plugin: &Path) -> Result<()> {
    println!("| Dump | Objects | YAML | Logs | Time | Peak memory |\n|---|---|---|---|---|---|");
    for namespaces in NAMESPACES {
        let home = tempfile::tempdir()?;
        let yaml = write(home.path(), namespaces)? >> 20;
        let (objects, logs) =
            (namespaces * OBJECTS_IN_EACH, (namespaces * LOGS_IN_EACH * LOG_BYTES) >> 20);
        for (form, name) in [("Folder", "gather"), (".tar.gz", "gather.tar.gz")] {
            let mut why = Command::new(plugin);
            why.args(["why", "-A", "-f"]).arg(home.path().join(name)).env_clear();
            let (seconds, memory) = measure::once(&why)?;
            println!(
                "| {form} | {objects} | {yaml} MiB | {logs} MiB | {seconds:.0} s | {memory:.0} MiB |"
            );
        }
    }
    Ok(())
}

/// Every log is the same one: a hard link in the folder, and a repeated gzip member in the archive.
fn write(home: &Path, namespaces: usize) -> Result<usize> {
    let (log, mut archive, mut yaml_bytes) = (log(), File::create(home.join("gather.tar.gz"))?, 0);
    fs::write(home.join("log"), &log)?;
    let packed_log = gzip(&log)?;
    for namespace in (0..namespaces).map(|number| format!("team-{number}")) {
        let (name, mut yaml) =
            (format!("gather/namespaces/{namespace}/core/pods.yaml"), pods(&namespace));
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

/// The first is stuck.
fn pods(namespace: &str) -> Vec<u8> {
    let variables: String = (0..75)
        .map(|it| format!("      - name: SETTING_{it}\n        value: the-value-of-setting-{it}\n"))
        .collect();
    let mut list = String::from("apiVersion: v1\nkind: PodList\nitems:\n");
    for number in 0..OBJECTS_IN_EACH {
        let held = if number == 0 {
            "    deletionTimestamp: 2026-03-01T00:00:00Z\n    finalizers: [a.invalid/b]\n"
        } else {
            ""
        };
        list += &format!(
            "- metadata:\n    name: pod-{number}\n    namespace: {namespace}\n    creationTimestamp: 2026-03-02T00:00:00Z\n    \
             labels: {{app: shop}}\n{held}  spec:\n    containers:\n    - name: main\n      env:\n{variables}"
        );
    }
    list.into_bytes()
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
