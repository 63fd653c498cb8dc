//! What `why` prints.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{EXAMPLE, Sandbox, why};

fn example() -> Sandbox {
    Sandbox::new().file("examples/hosted-cluster.yaml", EXAMPLE)
}

const COMMAND: &str = "why hostedcluster/otter -f examples/hosted-cluster.yaml";

#[test]
fn text_fits_the_terminal_but_commands_stay_whole() {
    let run = example().env("COLUMNS", "80").run(&format!("{COMMAND} --context prod"));
    let (commands, prose): (Vec<_>, Vec<_>) =
        run.stdout.lines().partition(|line| line.trim().starts_with("kubectl "));
    assert!(prose.iter().all(|line| line.chars().count() <= 80), "{}", run.stdout);
    assert!(
        !commands.is_empty()
            && commands
                .iter()
                .all(|line| line.contains(" -n clusters") && line.contains("--context prod"))
    );
}

#[test]
fn wide_unfolds_siblings() {
    example().run(COMMAND).prints("2 Machines").never_says("Machine/otter-workers-rv5dw");
    example()
        .run(&format!("{COMMAND} -o wide"))
        .prints("├─ Machine/otter-workers-gjwb5")
        .prints("└─ Machine/otter-workers-rv5dw");
}

#[test]
fn colour_is_for_terminals_and_those_who_ask() {
    example().run(COMMAND).never_says("\x1b");
    example().env("CLICOLOR_FORCE", "1").run(COMMAND).prints("\x1b[");
    example().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1").run(COMMAND).never_says("\x1b");
}

#[test]
fn json_and_yaml_are_the_same_unfolded_document() {
    let json = why("hc/otter -o json", EXAMPLE).exits(3).json();
    assert_eq!(
        serde_saphyr::from_str::<Value>(&why("hc/otter -o yaml", EXAMPLE).stdout).unwrap(),
        json
    );
    assert_eq!(
        (json["apiVersion"].as_str(), json["verdict"].as_str()),
        (Some("kubectl-deprovision/v1"), Some("stuck"))
    );
    assert_eq!(json["causes"][0]["objects"].as_array().unwrap().len(), 2);
    assert_eq!(json["observedAt"], "2026-03-02T09:12:00Z");
}

#[test]
fn text_from_the_cluster_stays_text() {
    let hostile = EXAMPLE
        .replace("reason: OOMKilled", r#"reason: "\e[2J\x9b token=hunter2""#)
        .replace("name: otter-workers\n", "name: \"otter-\\e]0;x\\a\\x9b\"\n");
    for format in ["", "-o wide", "-o json", "-o yaml", "-o markdown", "-o dot"] {
        why(&format!("hc/otter {format}"), &hostile)
            .exits(3)
            .never_says("\x1b")
            .never_says("\u{9b}")
            .never_says("hunter2");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = example();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command(COMMAND).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(3), Vec::new()));
}

const HOSTILE: &str = r#"a"];x[y=<b>``` *c* _d_ [e](f) ![g](h) &amp; ~~i~~ $(j) 'k' | \N \"#;

fn with_hostile_names() -> String {
    let metadata = json!({
        "name": HOSTILE, "namespace": "n", "finalizers": [HOSTILE], "deletionTimestamp": "2026-01-01T00:00:00Z",
    });
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}).to_string()
}

#[test]
fn markdown_holds_no_markup_from_the_cluster() {
    let run = why("-A -o markdown --stuck-after=0s", with_hostile_names()).exits(3);
    let (mut text, mut headings) = (String::new(), 0);
    for event in Parser::new_ext(&run.stdout, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(part) => text += &part,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Code(rule) => assert_eq!(&*rule, "controller/not-found"),
            Event::Start(
                Tag::Paragraph | Tag::Strong | Tag::List(None) | Tag::Item | Tag::CodeBlock(_),
            )
            | Event::End(_) => {}
            markup => panic!("{markup:?} in:\n{}", run.stdout),
        }
    }
    assert!(headings == 1 && text.contains(&format!("finalizer {HOSTILE}")), "{}", run.stdout);
}

#[test]
fn dot_draws_the_chain_and_keeps_labels_inside_their_quotes() {
    why("hc/otter -o dot", EXAMPLE)
        .exits(3)
        .prints("o2 -> o3;")
        .prints("o3 -> c1")
        .prints("2 Machines");
    let run = why("-A -o dot", with_hostile_names());
    let unescaped = run.stdout.replace(r"\\", "").replace("\\\"", "");
    let outside: String = unescaped.split('"').step_by(2).collect();
    assert!(
        outside.ends_with("}\n") && !outside.contains("x[y") && !unescaped.contains(r"\N"),
        "{}",
        run.stdout
    );
}

#[cfg(unix)]
#[test]
fn a_printed_command_reaches_the_shell_as_the_same_words() {
    let report = why("-A -o json", with_hostile_names()).json();
    let force = report["causes"][0]["remedies"].as_array().unwrap().last().unwrap();
    let script = format!(
        r#"kubectl() {{ printf '%s\n' "$@"; }}; {}"#,
        force["commands"][0].as_str().unwrap()
    );
    let words = std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
    let expected =
        format!("deprovision\nabandon\nconfigmap/{HOSTILE}\n-n\nn\n--finalizer={HOSTILE}\n");
    assert_eq!(String::from_utf8(words).unwrap(), expected);
}
