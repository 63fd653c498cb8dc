//! A dump is read whole, or the answer says that it was not.

use std::io::Write;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::support::{Sandbox, as_list, why};

const HELD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  deletionTimestamp: \"2026-03-02T09:00:00Z\"\n  finalizers:\n  - a.example.com/b\n  name: held\n  namespace: shop\n";
const HEALTHY: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  namespace: shop\n  uid: web\n";
const SCAN: &str = "-A --stuck-after=0s";

fn object(yaml: &str) -> Value {
    serde_saphyr::from_str(yaml).unwrap()
}

fn item(yaml: &str) -> String {
    format!("- {}\n", yaml.trim_end().replace('\n', "\n  "))
}

/// This makes a dump so large that it is skimmed.
fn ballast() -> String {
    let data = format!("data:\n  a: {}\n", "x".repeat(1 << 20));
    HEALTHY.replace("Pod", "ConfigMap").replace("web", "ballast") + &data
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn xz(bytes: &[u8]) -> Vec<u8> {
    let options = lzma_rust2::XzOptions::with_preset(0);
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Uncompressed)
}

/// pzstd puts the length of each frame before it, in a frame that decoders skip.
fn pzstd(bytes: &[u8]) -> Vec<u8> {
    let frame = zstd(bytes);
    [&b"\x50\x2a\x4d\x18\x04\0\0\0"[..], &(frame.len() as u32).to_le_bytes(), &frame].concat()
}

type Compressor = fn(&[u8]) -> Vec<u8>;

const COMPRESSORS: [Compressor; 4] = [gzip, xz, zstd, pzstd];

fn tar(name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.as_ref().len() as u64);
    archive.append_data(&mut header, name, content.as_ref()).unwrap();
    archive.into_inner().unwrap()
}

fn zip(name: &str, content: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn beside_a_healthy_pod(name: &str, content: impl AsRef<[u8]>) -> Sandbox {
    Sandbox::new().file("dump/web.yaml", HEALTHY).file(&format!("dump/{name}"), content)
}

/// Every kind of question must name the gap, and exit 4.
#[track_caller]
fn assert_is_a_gap(dump: impl AsRef<[u8]>, cause: &str) {
    why("pod/web", &dump).exits(4).prints("Could not be read");
    why("pod/web --fail-on-warning", &dump).exits(4);
    let report = why("-A -o json", &dump).exits(4).json();
    assert!(report["gaps"].to_string().contains(cause), "no {cause:?} in {}", report["gaps"]);
}

#[test]
fn a_quoted_value_may_go_on_at_the_margin() {
    for rest in ["reason: refused", "error: refused", "Warning: late", "- a: b", "kind: List\nmore"]
    {
        let quoting = format!("{}  status:\n    message: \"it failed\n{rest}\"\n", item(HEALTHY));
        let items = [item(&ballast()), quoting, item(HELD)].concat();
        why(SCAN, format!("apiVersion: v1\nkind: List\nitems:\n{items}"))
            .exits(3)
            .prints("Pod shop/held")
            .never_says("Could not be read");
    }
}

#[test]
fn every_frame_of_a_compressed_file_is_read() {
    for compress in COMPRESSORS {
        let frames = [HEALTHY, "", "---\n", HELD].map(|text| compress(text.as_bytes())).concat();
        why(SCAN, &frames).exits(3).prints("Pod shop/held").never_says("Could not be read");
        for name in ["more.yaml.z", "more"] {
            beside_a_healthy_pod(name, &frames).run(&format!("why {SCAN} -f dump")).exits(3);
        }
    }
}

#[test]
fn compressed_data_that_is_damaged_anywhere_is_no_all_clear() {
    for compress in COMPRESSORS {
        for whole in [compress(HEALTHY.as_bytes()), compress(&tar("web.yaml", HEALTHY))] {
            why("-A", [&whole[..], &[0; 512]].concat()).exits(0);
            let cut = whole[..whole.len() - 1].to_vec();
            let with_text = [&whole[..], HELD.as_bytes()].concat();
            let with_half_a_frame = [&whole[..], &whole[..9]].concat();
            for damaged in [cut, with_text, with_half_a_frame] {
                let run = why("-A", &damaged);
                assert!(matches!(run.code, 1 | 4), "{run:?}");
                beside_a_healthy_pod("more.yaml.z", damaged).run("why -A -f dump").exits(4);
            }
        }
    }
    let mut changed = zstd(HEALTHY.as_bytes());
    let name = changed.windows(3).position(|bytes| bytes == b"web").unwrap();
    changed[name] = b'x';
    why("-A", changed).fails(1, "damaged");
}

#[test]
fn an_archive_is_read_to_its_end() {
    let (first, second) = (tar("web.yaml", HEALTHY), tar("held.yaml", HELD));
    why(SCAN, [&first[..], &second].concat()).exits(3).never_says("Could not be read");
    why(SCAN, [gzip(&first), gzip(&second)].concat()).exits(3).never_says("Could not be read");
    assert_is_a_gap(&first[..1024], "cut short");
    assert_is_a_gap([&first[..], HELD.as_bytes()].concat(), "cut short");
    let (first, second) = (zip("web.yaml", HEALTHY), zip("held.yaml", HELD));
    assert_is_a_gap([&second[..], &first].concat(), "only one was read");
    assert_is_a_gap([&first[..], HELD.as_bytes()].concat(), "only one was read");
}

#[test]
fn a_file_among_others_is_a_gap_if_it_may_hold_objects() {
    let wrapped = json!({"pods": [object(HELD)]}).to_string();
    for (name, content) in [
        ("inner.tgz", gzip(&tar("held.yaml", HELD))),
        ("inner", zip("held.txt", HELD)),
        ("outer.tar", tar("inner.tar", tar("held.yaml", HELD))),
        ("held.yaml.bz2", b"BZh91AY&SY".to_vec()),
        ("held.log", HELD.into()),
        ("held.txt", format!("This is the Pod: {HELD}").into()),
        ("pods.txt", b"error: You must be logged in to the server (Unauthorized)\n".to_vec()),
        ("wrapped.json", wrapped.into()),
    ] {
        let sandbox = beside_a_healthy_pod(name, content);
        sandbox.run("why -A -f dump").exits(4).prints(&format!("dump/{name}: "));
        sandbox.run("why pod/web -f dump").exits(4);
    }
    let of_a_host = beside_a_healthy_pod("host.tgz", gzip(&tar("journal.txt", "it booted")));
    of_a_host.run("why -A -f dump").exits(0).prints("host.tgz");
    let empty = beside_a_healthy_pod("failed.yaml", "");
    empty.run("why -A -f dump/web.yaml -f dump/failed.yaml").exits(4).prints("it is empty");
    empty.run("why -A -f dump").exits(4).prints("it is empty");
}

#[test]
fn an_error_from_kubectl_is_a_gap_wherever_it_stands() {
    let yaml = format!("apiVersion: v1\nitems:\n{}kind: List\n", item(HEALTHY));
    let json = format!("{:#}\n", object(&yaml));
    for (line, cause) in [
        ("Error from server (Forbidden): widgets.example.com is forbidden", "widgets.example"),
        ("Error from server (NotFound): the server could not find it", "could not find"),
        ("error: the server doesn't have a resource type \"widgets\"", "resource type"),
        ("Unable to connect to the server: net/http: TLS handshake timeout", "handshake"),
        ("The connection to the server localhost:8080 was refused - did you", "refused"),
        ("E0101 09:12:00.1 7 memcache.go:287] couldn't get resource list", "resource list"),
    ] {
        for clean in [&yaml, &json] {
            for at in [0, clean.find('\n').unwrap() + 1, clean.len()] {
                assert_is_a_gap(format!("{}{line}\n{}", &clean[..at], &clean[at..]), cause);
            }
        }
    }
    why(SCAN, format!("{HELD}error: it timed out")).exits(3).prints("it timed out");
}

#[test]
fn what_is_not_an_object_is_a_gap_in_a_small_dump_and_in_a_large_one() {
    let list = |more: &str| format!("apiVersion: v1\nitems:\n{}kind: List\n{more}", item(HEALTHY));
    for (dump, cause) in [
        (list("metadata:\n  continue: abc\n"), "only one page"),
        (list("metadata:\n  remainingItemCount: 7\n"), "only one page"),
        (list("refused: by a proxy\n"), "no part of an object"),
        (format!("{HEALTHY}Access denied: sign in again\n"), "no part of an object"),
        (format!("{HEALTHY}---\nPlease sign in\n"), "not a Kubernetes object"),
        (format!("{HEALTHY}---\napiVersion: v1\ndata:\n  a: b\n"), "cut short"),
    ] {
        assert_is_a_gap(&dump, cause);
        assert_is_a_gap(format!("{}---\n{dump}", ballast()), cause);
    }
    let page = json!({"apiVersion": "v1", "kind": "PodList", "metadata": {"continue": "abc"}, "items": [object(HEALTHY)]});
    assert_is_a_gap(page.to_string(), "only one page");
    assert_is_a_gap(format!("{page}{}", object(&ballast())), "only one page");
}

#[test]
fn no_object_is_lost_to_a_key_that_repeats() {
    let twice = as_list(vec![object(HEALTHY)]).replacen(
        '{',
        &format!("{{\"items\":[{}],", object(HELD)),
        1,
    );
    let redacted = format!("{HELD}{HEALTHY}status:\n  podIP: ***HIDDEN***\n");
    for dump in [twice, redacted] {
        why(SCAN, dump).fails(1, "a key repeats");
    }
}

#[test]
fn a_recording_keeps_the_gaps_of_its_dump_and_of_its_own_file() {
    let sandbox = Sandbox::new().file("a", format!("{HEALTHY}error: cut\n")).file("b", HEALTHY);
    sandbox.run("why pod/web -f a --save saved").exits(4);
    sandbox.run("why -f saved").exits(4).prints("error: cut");
    sandbox.run("why pod/web -f b --save saved").exits(0);
    let saved = std::fs::read_to_string(sandbox.home.path().join("saved")).unwrap();
    why("", saved + "\nerror: late\n").exits(4).prints("error: late");
}
