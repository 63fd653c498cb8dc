//! Runs the binary in an empty home folder, with no inherited environment.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const EXAMPLE: &str = include_str!("../../examples/hosted-cluster.yaml");

pub struct Sandbox {
    pub home: TempDir,
    environment: Vec<(String, String)>,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kubectl-deprovision"));
        command.args(arguments.split_whitespace()).current_dir(self.home.path());
        command.env_clear().env("HOME", self.home.path()).envs(self.environment.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, b"")
    }

    pub fn run_with_input(&self, arguments: &str, input: &[u8]) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        // It may exit without reading.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }
}

/// `why` on a dump from standard input.
pub fn why(arguments: &str, dump: impl AsRef<[u8]>) -> Run {
    Sandbox::new().run_with_input(&format!("why {arguments} -f -"), dump.as_ref())
}

pub fn example_objects() -> Vec<Value> {
    serde_saphyr::from_multiple(EXAMPLE).unwrap()
}

pub fn as_list(items: Vec<Value>) -> String {
    serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

/// A YAML file in the ways that people really save one.
pub fn as_saved(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let warning =
        "Warning: v1beta1 is deprecated: use v1beta2\nW0302 09:12:00.1 7 a.go:7] so: is this";
    vec![
        ("CRLF", clean.replace('\n', "\r\n").into()),
        ("a BOM", format!("\u{feff}{clean}").into()),
        ("UTF-16", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16, big-endian", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("empty documents", format!("---\n---\n{clean}\n---\n").into()),
        ("a code fence", format!("```yaml\n{clean}\n```\n").into()),
        ("no-break spaces", clean.replace(' ', "\u{a0}").into()),
        ("a prompt", format!("me@box:~$ cat saved.yaml\n{clean}\nme@box:~$ ").into()),
        ("a ticket", format!("Here it is:\n\n```\n{clean}\n```\nThank you.\n").into()),
        ("warnings", format!("{warning}\n{clean}\n{warning}\n").into()),
    ]
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// One line on stderr, and nothing on stdout.
    #[track_caller]
    pub fn fails(self, code: i32, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        assert_eq!((self.stdout.as_str(), self.stderr.lines().count()), ("", 1), "{}", self.stderr);
        self.exits(code)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}
