//! Shell completion, in the protocol that kubectl and oc speak to a plugin's completer.

mod line;
mod lookup;
mod objects;
mod reply;

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use clap::{Arg, CommandFactory, ValueHint};

use super::args::Arguments;
use line::{Cursor, Line};
use reply::{Candidate, Reply};

const COMPLETERS: [&str; 2] = ["kubectl_complete-deprovision", "oc_complete-deprovision"];

/// The shell is frozen meanwhile. This leaves time for a cloud's credential plugin.
const DEADLINE: Duration = Duration::from_secs(3);

/// Whether the program was started under a completer's name.
pub fn is_requested() -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_stem().is_some_and(|name| COMPLETERS.iter().any(|it| name == *it))
}

/// Any failure offers nothing: a message would land in the middle of the user's command line.
pub fn run() {
    let words: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let (sender, receiver) = mpsc::channel();
    // A thread, since reading a dump or running a credential plugin cannot be cancelled.
    std::thread::spawn(move || sender.send(answer(&words)));
    let reply = receiver.recv_timeout(DEADLINE).ok().and_then(Result::ok).unwrap_or_default();
    let _ = std::io::stdout().write_all(reply.to_string().as_bytes());
}

fn answer(words: &[String]) -> Result<Reply> {
    let mut root = Arguments::command();
    root.build();
    let line = Line::read(&root, words);
    match line.cursor {
        Cursor::Command(typed) => Ok(Reply::offering(commands(&line), typed)),
        Cursor::Flag(typed) => Ok(Reply::offering(flags(&line), typed)),
        Cursor::Value(argument, typed) => values(&line, argument, typed),
        Cursor::Nothing => Ok(Reply::default()),
    }
}

fn commands(line: &Line) -> Vec<Candidate> {
    let visible = line.command.get_subcommands().filter(|command| !command.is_hide_set());
    visible.map(|command| Candidate::described(command.get_name(), command.get_about())).collect()
}

fn flags(line: &Line) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for flag in line.command.get_arguments().filter(|flag| !flag.is_hide_set()) {
        let long = flag.get_long().map(|name| format!("--{name}"));
        let short = flag.get_short().map(|letter| format!("-{letter}"));
        let spellings = long.into_iter().chain(short);
        candidates.extend(spellings.map(|word| Candidate::described(word, flag.get_help())));
    }
    candidates
}

fn values(line: &Line, argument: &Arg, typed: &str) -> Result<Reply> {
    let placeholder = argument.get_value_names().and_then(<[_]>::first).map(|name| name.as_str());
    let names = match (argument.get_id().as_str(), placeholder, argument.get_value_hint()) {
        (_, Some("OBJECT"), _) => return objects::offer(line, typed),
        (_, Some("DIR"), _) | (.., ValueHint::DirPath) => return Ok(Reply::Folders),
        (_, Some("FILE"), _) | (.., ValueHint::AnyPath | ValueHint::FilePath) => {
            return Ok(Reply::Files);
        }
        ("namespace", ..) => lookup::namespaces(line)?,
        ("context" | "contexts", ..) => {
            lookup::kubeconfig(line)?.contexts.into_iter().map(|it| it.name).collect()
        }
        ("cluster", ..) => {
            lookup::kubeconfig(line)?.clusters.into_iter().map(|it| it.name).collect()
        }
        ("user", ..) => {
            lookup::kubeconfig(line)?.auth_infos.into_iter().map(|it| it.name).collect()
        }
        ("id" | "rule", ..) => {
            crate::rules::documented().iter().map(|rule| rule.id.to_owned()).collect()
        }
        _ => return Ok(Reply::offering(choices(argument, typed), typed)),
    };
    Ok(Reply::offering(names.into_iter().map(Candidate::plain), typed))
}

/// An enum's values. In a list such as `orphan,d`, each follows those already chosen.
fn choices(argument: &Arg, typed: &str) -> Vec<Candidate> {
    let delimiter = argument.get_value_delimiter();
    let is_delimiter = |character| Some(character) == delimiter;
    let chosen = typed.trim_end_matches(|character| !is_delimiter(character));
    (argument.get_possible_values().iter())
        .filter(|value| !value.is_hide_set())
        .filter(|value| !chosen.split(is_delimiter).any(|name| name == value.get_name()))
        .map(|value| Candidate::described(chosen.to_owned() + value.get_name(), value.get_help()))
        .collect()
}
