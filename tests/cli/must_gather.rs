//! Folders as `oc adm must-gather` lays them out, and archives of them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{EXAMPLE, Sandbox, example_objects, why};

const ROOT: &str = "must-gather.local.42/image";

fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for mut object in example_objects() {
        let [kind, name, namespace] =
            ["/kind", "/metadata/name", "/metadata/namespace"].map(|field| {
                object.pointer(field).and_then(|it| it.as_str()).unwrap_or("-").to_lowercase()
            });
        if name.starts_with("capi-provider-") {
            object["spec"] =
                serde_json::json!({"nodeName": "node", "containers": [{"name": "manager"}]});
            // The log explains only a crash that the kernel did not cause.
            object["status"]["containerStatuses"][0]["lastState"]["terminated"] =
                serde_json::json!({"exitCode": 1, "reason": "Error"});
            let log =
                "early\n".repeat(50_000) + "2026-03-02T09:00:00.1Z out of memory token=hunter2\n";
            files.push((
                format!("namespaces/{namespace}/pods/{name}/manager/manager/logs/previous.log"),
                log,
            ));
        }
        let extension = if kind == "machine" { "txt" } else { "yaml" };
        let path = format!("namespaces/{namespace}/group/{kind}s/{name}.{extension}");
        files.push((path, format!("---\n{}", serde_saphyr::to_string(&object).unwrap())));
    }
    let others = [
        (
            "timestamp",
            "2026-03-02 11:00:00.5 +0100 CET m=+0.1\n2026-03-02 11:12:00 +0100 CET m=+720\n",
        ),
        ("event-filter.html", "<html>apiVersion: v1"),
        (
            "aggregated-discovery-apis.yaml",
            "apiVersion: apidiscovery.k8s.io/v2\nkind: APIGroupDiscoveryList\nitems: [{}]",
        ),
        (
            "audit_logs/audit.log",
            r#"{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1"}"#,
        ),
        ("etcd_info/member_list.json", r#"{"members": []}"#),
        ("._version.yaml", "\0\x05\x16\x07"),
    ];
    files.extend(others.map(|(name, content)| (name.to_owned(), content.to_owned())));
    files.into_iter().map(|(name, content)| (format!("{ROOT}/{name}"), content)).collect()
}

fn tar() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files() {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_folder_and_its_archive_give_the_clock_and_the_logs() {
    let sandbox = files()
        .into_iter()
        .fold(Sandbox::new(), |sandbox, (name, content)| sandbox.file(&name, content));
    let folder = (sandbox.run("why hc/otter -o wide -f must-gather.local.42").exits(3))
        .prints("deleting for 4h12m")
        .prints(": out of memory token=[redacted]")
        .prints("Machine/otter-workers-gjwb5")
        .never_says("Could not be read");
    assert_eq!(why("hc/otter -o wide", tar()), folder);
    assert_eq!(
        Sandbox::new().file("a.bin", gzip(&tar())).run("why hc/otter -o wide -f a.bin"),
        folder
    );
    let mut xz =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    xz.write_all(&tar()).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&tar()[..], ruzstd::encoding::CompressionLevel::Fastest);
    let mut zip = zip::ZipWriter::new_stream(Vec::new());
    for (name, content) in files() {
        let is_packed = name.contains("namespaces/") && !name.ends_with(".txt");
        let (ending, content) =
            if is_packed { (".gz", gzip(content.as_bytes())) } else { ("", content.into()) };
        zip.start_file(name + ending, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&content).unwrap();
    }
    for archive in [xz.finish().unwrap(), zstd, zip.finish().unwrap().into_inner()] {
        assert_eq!(why("hc/otter -o wide", &archive), folder);
        assert_eq!(Sandbox::new().file("a", archive).run("why hc/otter -o wide -f a"), folder);
    }
    assert_eq!(why("hc/otter", gzip(EXAMPLE.as_bytes())), why("hc/otter", EXAMPLE));
}

#[test]
fn an_archive_that_is_cut_short_is_a_named_gap() {
    let whole = gzip(&tar());
    why("hc/otter", &whole[..whole.len() * 9 / 10]).prints("Could not be read").prints("cut short");
    for start in [&b"PK\x03\x04"[..], b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"] {
        why("hc/otter", start).fails(1, "damaged or cut short");
    }
    why("hc/otter", b"BZh9").fails(1, "unpack it");
}

#[test]
fn an_archive_past_the_limit_is_refused_by_its_header() {
    let mut header = tar::Header::new_gnu();
    header.set_size(1 << 40);
    header.set_cksum();
    why("hc/otter", header.as_bytes()).fails(1, "over 200 GiB");
}
