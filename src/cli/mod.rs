//! Flags, commands, prompts and exit codes.

mod abandon;
mod args;
mod complete;
mod fleet;
mod leftovers;
mod logging;
mod objects;
mod recording;
mod remotes;
mod rescue;
mod restore;
mod role;
mod rules;
mod session;
mod signals;
mod terminal;

mod why;

use std::process::ExitCode;

use clap::Parser;

use crate::diagnosis::Verdict;
pub use args::Arguments;
use args::Command;
pub use terminal::Terminal;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    Error = 1,
    Usage = 2,
    StillThere = 3,
    Unknown = 4,
}

impl Exit {
    /// The first that is not fine.
    fn or(self, other: Self) -> Self {
        if self == Self::Fine { other } else { self }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Stuck => Self::StillThere,
            Verdict::Unknown => Self::Unknown,
            Verdict::Gone | Verdict::NotDeleting | Verdict::Progressing => Self::Fine,
        }
    }
}

/// A mistake in the command line that clap cannot see.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn run() -> ExitCode {
    if complete::is_requested() {
        complete::run();
        return ExitCode::SUCCESS;
    }
    let arguments = Arguments::parse();
    logging::start(arguments.verbosity);
    let terminal = Terminal::new(arguments.verbosity > 0);
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return ExitCode::from(fail(&error.into(), &terminal) as u8),
    };
    let exit = runtime.block_on(execute(&arguments, &terminal));
    // A credential plugin or a prompt may still be blocking its thread.
    runtime.shutdown_background();
    ExitCode::from(exit)
}

/// Runs one command, and returns its exit code.
pub async fn execute(arguments: &Arguments, terminal: &Terminal) -> u8 {
    let connection = &arguments.connection;
    let exit = match &arguments.command {
        Command::Why(flags) => why::run(flags, connection, terminal).await,
        Command::Abandon(flags) => abandon::run(flags, connection, terminal).await,
        Command::Leftovers(flags) => leftovers::run(flags, connection, terminal).await,
        Command::Rescue(flags) => rescue::run(flags, connection, terminal).await,
        Command::Restore(flags) => restore::run(flags, connection, terminal).await,
        Command::Role => role::run(connection, terminal).await,
        Command::Rules(flags) => rules::run(flags, terminal),
    };
    exit.unwrap_or_else(|error| fail(&error, terminal)) as u8
}

fn fail(error: &anyhow::Error, terminal: &Terminal) -> Exit {
    terminal.error(error);
    if error.is::<Usage>() { Exit::Usage } else { Exit::Error }
}
