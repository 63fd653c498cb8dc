//! Large input, under a cap on memory and processor time. A program that passes either cap is killed.

use std::fs::File;
use std::io::Write;
use std::process::Command;

use crate::support::{Run, Sandbox};

const HELD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  deletionTimestamp: \"2026-03-02T09:00:00Z\"\n  finalizers:\n  - a.example.com/b\n  name: held\n  namespace: shop\n";
const MIB: usize = 1 << 20;

/// The cap on time is many times what any of these runs needs.
fn capped(sandbox: &Sandbox, mebibytes: usize, arguments: &str) -> Run {
    let script =
        format!("ulimit -d {} && ulimit -t 30 && exec \"$0\" {arguments}", mebibytes << 10);
    let plain = sandbox.command("");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &script]).arg(plain.get_program()).current_dir(sandbox.home.path());
    shell.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // The stack of each thread counts against the cap.
    let output = shell.envs([("RAYON_NUM_THREADS", "2"), ("TOKIO_WORKER_THREADS", "2")]).output();
    let output = output.unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let code = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
    Run { code, stdout, stderr }
}

fn header(name: &str, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(name).unwrap();
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn member(name: &str, content: &str) -> Vec<u8> {
    let mut bytes = [&header(name, content.len() as u64), content.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(512), 0);
    bytes
}

fn config_map(name: &str, bytes: usize) -> String {
    let metadata = format!(r#"{{"name": "{name}", "namespace": "shop", "uid": "{name}"}}"#);
    let data = "x".repeat(bytes);
    format!(
        r#"{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {metadata}, "data": {{"a": "{data}"}}}}"#
    )
}

/// The file begins as text, and the rest of it takes no room on the disk.
fn with_sparse_file(sandbox: Sandbox, name: &str, size: u64) -> Sandbox {
    let sandbox = sandbox.file(name, HELD.repeat(100));
    let file = File::options().write(true).open(sandbox.home.path().join(name));
    file.unwrap().set_len(size).unwrap();
    sandbox
}

#[test]
fn an_archive_may_hold_more_than_fits_in_memory() {
    let sandbox = Sandbox::new();
    let mut archive = File::create(sandbox.home.path().join("all.tar")).unwrap();
    let stamp = member("timestamp", "2026-03-02 12:00:00 +0000 UTC m=+0.1\n");
    archive.write_all(&[stamp, member("held.yaml", HELD)].concat()).unwrap();
    for number in 0..129 {
        let name = format!("map-{number}");
        archive.write_all(&member(&format!("{name}.json"), &config_map(&name, MIB))).unwrap();
    }
    archive.write_all(&[0; 1024]).unwrap();
    // For a ConfigMap, a rule asks for all the others whole.
    capped(&sandbox, 90, "why pod/held cm/map-99 -f all.tar")
        .exits(3)
        .prints("Pod shop/held is stuck")
        .prints("how ConfigMap map-99 stands")
        .prints("ConfigMaps: they take over 128 MiB");
}

#[test]
fn an_archive_is_no_all_clear_without_room_for_its_text() {
    let maps = (0..18).map(|it| member(&format!("{it}.json"), &config_map(&format!("m{it}"), MIB)));
    let archive = Vec::from_iter(maps.chain([vec![0; 1024]])).concat();
    let sandbox = Sandbox::new().env("TMPDIR", "missing").file("all.tar", archive);
    capped(&sandbox, 200, "why cm/m0 -f all.tar").exits(4).prints("set TMPDIR");
}

#[test]
fn input_past_a_limit_on_size_is_refused_unread() {
    let sandbox = with_sparse_file(Sandbox::new(), "huge.yaml", (1 << 30) + 1);
    let sandbox = with_sparse_file(sandbox, "large.yaml", 1 << 30);
    let sandbox =
        (0..17).fold(sandbox, |it, n| with_sparse_file(it, &format!("all/{n}.yaml"), 1 << 30));
    let sandbox = sandbox.file("bomb.tar", header("a.log", 201 << 30));
    for (file, refusal) in [
        ("huge.yaml", "it is over 1 GiB"),
        ("large.yaml", "does not fit in this machine's memory"),
        ("all", "over 16 GiB of YAML and JSON"),
        ("bomb.tar", "unpacks to over 200 GiB"),
    ] {
        capped(&sandbox, 90, &format!("why -A -f {file}")).fails(1, refusal);
    }
    capped(&sandbox, 1000, "why -A --rules huge.yaml").fails(1, "over 256 MiB");
    capped(&sandbox, 300, "why -f large.yaml --manifest huge.yaml").fails(1, "over 64 MiB");
}

/// Each object has 1 MiB, and 513 of them are just past the limit.
#[test]
fn too_much_that_is_deleting_is_refused_before_memory_runs_out() {
    let stamp = r#""deletionTimestamp": "2026-03-02T09:00:00Z", "uid""#;
    let deleting = |number| config_map(&format!("m{number}"), MIB).replacen(r#""uid""#, stamp, 1);
    let sandbox =
        (0..513).fold(Sandbox::new(), |it, n| it.file(&format!("all/{n}.json"), deleting(n)));
    capped(&sandbox, 640, "why -A -f all").fails(1, "over 512 MiB of the dump is deleting");

    // The cap leaves room for the text of one file, and not for its objects too.
    let mut whole = File::create(sandbox.home.path().join("all.json")).unwrap();
    (0..513).for_each(|number| whole.write_all(deleting(number).as_bytes()).unwrap());
    capped(&sandbox, 640, "why -A -f all.json").fails(1, "over 512 MiB of it is deleting");
}

#[test]
fn too_many_objects_are_refused_before_any_is_parsed() {
    let list = format!("apiVersion: v1\nkind: PodList\nitems:\n{}", "- a\n".repeat(1_000_001));
    let sandbox = Sandbox::new().file("all.yaml", list);
    capped(&sandbox, 90, "why -A -f all.yaml").fails(1, "over 1000000 objects");
}

#[test]
fn a_large_file_that_is_cut_short_is_not_given_to_the_parser() {
    let whole = config_map("a", 65 * MIB);
    let sandbox = Sandbox::new().file("cut.json", &whole[..whole.len() - 3]);
    capped(&sandbox, 120, "why -A -f cut.json").fails(1, "it may be cut short");
}

/// Go names its types in this way, and to YAML `*v1.Pod` outside quotes would be an alias.
#[test]
fn messages_that_look_like_aliases_take_no_longer_than_others() {
    let event = |number| {
        format!(
            "- metadata:\n    name: e{number}\n    namespace: shop\n    uid: e{number}\n  \
             message: 'failed to list: *v1.Pod: Unauthorized'\n  note: |\n    watch: *v1.Pod ended\n"
        )
    };
    let events = String::from_iter((0..10_000).map(event));
    let dump = format!("{HELD}---\napiVersion: v1\nkind: EventList\nitems:\n{events}");
    capped(&Sandbox::new().file("all.yaml", dump), 200, "why -A --stuck-after=0s -f all.yaml")
        .exits(3)
        .never_says("Could not be read");
}
