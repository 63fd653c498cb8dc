//! Lists and runs scenarios by name.

use anyhow::{Result, ensure};
use clap::Parser;
use deprovision_e2e::{Programs, Suite, scenarios};

/// Stuck deletions, reproduced on a real API server.
#[derive(Parser)]
enum Command {
    /// List the scenarios
    List,
    /// Run the scenarios whose names start with any of these, or all
    Run { names: Vec<String> },
}

fn main() -> Result<()> {
    let mut all = scenarios();
    match Command::parse() {
        Command::List => all.iter().for_each(|it| println!("{:34}{}", it.name, it.about.trim())),
        Command::Run { names } => {
            for name in &names {
                ensure!(
                    all.iter().any(|it| it.name.starts_with(name)),
                    "no scenario is called {name}; try `list`"
                );
            }
            all.retain(|it| names.is_empty() || names.iter().any(|name| it.name.starts_with(name)));
            Suite::new(Programs::find()?)?.run(&all)?;
        }
    }
    Ok(())
}
