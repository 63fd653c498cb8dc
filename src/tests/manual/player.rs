//! Runs a page's commands through the real command line, against clusters in memory.

use std::ops::Range;

use clap::Parser;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::json;

use super::root;
use crate::cli::{self, Arguments, Terminal};
use crate::cloud::Cloud;
use crate::stand_ins::{CURRENT, StandIns};
use crate::tests::fixture;
use crate::tests::harness::Harness;
use crate::tests::simulation::mistakes::shop::Shop;

/// A comment of the form `<!-- session: {...} -->` starts a session, and the blocks after it share that.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Session {
    /// This gives each context the name of a cluster. The first is the current context.
    pub contexts: IndexMap<String, String>,
    /// The commands run with no terminal.
    pub script: bool,
}

pub struct Sample {
    pub starts: Option<Session>,
    pub commands: Vec<String>,
    /// This is where the block's content is in the page.
    pub place: Range<usize>,
}

/// The player prints this before and after the output of each command.
pub const MARK: char = '\0';
/// The player's home is this relative path, so that text wraps as it would for the home that is shown.
pub const HOME: &str = ".home/ann";
pub const SHOWN_HOME: &str = "/home/ann";
pub const KUBECONFIG: &str = "kubeconfig";

async fn cluster(name: &str) -> Harness {
    // No fixture can describe this one, because Kubernetes' own controllers must run in it.
    if name == "deleted-by-mistake" {
        let mut shop = Shop::plain().await;
        shop.delete("Namespace shop");
        return shop.harness;
    }
    let all = std::fs::read_to_string(root().join("tests/manual/clusters.yaml")).unwrap();
    let case =
        fixture::examples(&all).into_iter().find(|it| it.name == format!("{name}, as written"));
    Harness::new(&case.unwrap_or_else(|| panic!("tests/manual/clusters.yaml has no {name}")))
}

async fn start(session: &Session) {
    // The UIDs of new objects are random, and they are part of the paths that are printed.
    fastrand::seed(0);
    let mut stand_ins = StandIns { clusters: <_>::default(), clouds: Vec::new() };
    let (mut clusters, mut contexts) = (Vec::new(), Vec::new());
    for (context, name) in &session.contexts {
        let harness: &Harness = Box::leak(Box::new(cluster(name).await));
        harness.server().allows_watches = true;
        let server = format!("https://{context}.example.com");
        clusters.push(json!({"name": context, "cluster": {"server": server}}));
        contexts.push(json!({"name": context, "context": {"cluster": context}}));
        stand_ins.clusters.insert(server, harness.kube_client());
        stand_ins.clouds.extend(harness.cloud.iter().map(|it| it as &(dyn Cloud + Sync)));
        stand_ins.clouds.extend(harness.aws.iter().map(|it| it as &(dyn Cloud + Sync)));
    }
    let current = session.contexts.keys().next();
    let kubeconfig =
        json!({"clusters": clusters, "contexts": contexts, "current-context": current});
    std::fs::write(KUBECONFIG, kubeconfig.to_string()).unwrap();
    *CURRENT.lock().unwrap() = Some(stand_ins);
}

/// Returns the exit code.
async fn run(command: &str, session: &Session, last_exit: u8) -> u8 {
    let command = command.replace(SHOWN_HOME, HOME);
    match Vec::from_iter(command.split_whitespace())[..] {
        ["echo", "$?"] => println!("{last_exit}"),
        ["cat", file] => print!("{}", std::fs::read_to_string(file).unwrap()),
        ["kubectl", "deprovision", ref words @ ..]
        | ["cargo", "run", "-q", "--", ref words @ ..] => {
            let arguments = Arguments::try_parse_from([crate::PROGRAM].iter().chain(words));
            let terminal = Terminal::pretending(!session.script);
            return cli::execute(&arguments.unwrap_or_else(|it| panic!("{it}")), &terminal).await;
        }
        _ => panic!("`{command}` cannot be run here, so show it in an `sh` block"),
    }
    0
}

/// The clock skips ahead whenever everything waits.
#[tokio::main(flavor = "current_thread", start_paused = true)]
pub async fn play(samples: &[Sample]) {
    let (mut session, mut exit) = (&Session::default(), 0);
    start(session).await;
    for sample in samples {
        if let Some(next) = &sample.starts {
            session = next;
            start(session).await;
        }
        assert!(!sample.commands.is_empty(), "a console block has no line that starts with `$ `");
        for command in &sample.commands {
            eprint!("{MARK}");
            exit = run(command, session, exit).await;
            eprint!("{MARK}");
        }
    }
}
