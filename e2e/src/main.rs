//! Lists and runs scenarios, or leaves one standing.

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand, ValueEnum};
use deprovision_e2e::{BenchPart, Program, Suite, Target, scenarios};

/// Stuck deletions, reproduced on a real API server.
#[derive(Parser)]
struct Arguments {
    /// The kind of cluster to use
    #[arg(long, global = true, value_enum, default_value_t = Target::Local)]
    on: Target,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the scenarios
    List,
    /// Run the scenarios with these names, or with names that start so; all by default
    Run { names: Vec<String> },
    /// Play a scenario until it is stuck, print its kubeconfig, and keep it until Ctrl-C
    Stand { name: String },
    /// Show `why` and `abandon` on a stuck HostedCluster
    Demo,
    /// Time the plugin that E2E_PLUGIN names beside its baselines
    Bench {
        /// All by default
        parts: Vec<BenchPart>,
        /// The same as naming `dumps`
        #[arg(long)]
        dumps: bool,
    },
    /// Fetch the programs that clusters need, so that a later run needs no network
    Install,
    /// What the suite's own containers run
    #[command(hide = true)]
    StandIn { program: String },
}

fn main() -> Result<()> {
    let Arguments { on, command } = Arguments::parse();
    let mut all = scenarios();
    let unknown = |name: &str| format!("no scenario is called {name}; try `list`");
    match command {
        Command::List => {
            for scenario in all {
                println!("{:34}{}", scenario.name, scenario.about.trim());
                if let Some(reason) = scenario.cannot_run_on(on) {
                    println!("{:34}Not on {on}: {reason}.", "");
                }
            }
            Ok(())
        }
        Command::Run { names } => {
            for name in &names {
                ensure!(all.iter().any(|it| it.name.starts_with(name)), unknown(name));
            }
            let whole: Vec<_> = all.iter().map(|it| it.name).collect();
            let picks = |word: &str, name: &str| {
                if whole.contains(&word) { name == word } else { name.starts_with(word) }
            };
            all.retain(|it| names.is_empty() || names.iter().any(|word| picks(word, it.name)));
            Suite::new(on)?.run(&all)
        }
        Command::Stand { name } => {
            let scenario = all.iter().find(|it| it.name == name).with_context(|| unknown(&name))?;
            Suite::new(on)?.stand(scenario)
        }
        Command::Demo => Suite::new(on)?.demo(&all),
        Command::Bench { mut parts, dumps } => {
            parts.extend(dumps.then_some(BenchPart::Dumps));
            Suite::new(Target::Local)?.bench(if parts.is_empty() {
                BenchPart::value_variants()
            } else {
                &parts
            })
        }
        Command::Install => on.install(),
        Command::StandIn { program } => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async { serde_json::from_str::<Program>(&program)?.run().await })
        }
    }
}
