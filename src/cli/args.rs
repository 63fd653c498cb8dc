//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::client::ConnectionFlags;
use crate::cloud::Azure;
use crate::cloud::aws::{self, Aws};
use crate::model::{Selector, WorkloadName};
use crate::text::duration;

/// Explains why a deletion is stuck, and abandons it safely.
#[derive(Parser)]
#[command(
    version,
    args_override_self = true,
    bin_name = "kubectl deprovision",
    max_term_width = 100
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Log to stderr: 1 each request and its time, 2 or more also each round of reads
    #[arg(
        short = 'v',
        long = "v",
        global = true,
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true
    )]
    pub verbosity: u8,
    #[command(flatten)]
    pub connection: ConnectionFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Follow the chain of waits to the root cause. Changes nothing
    #[command(after_help = WHY_HELP)]
    Why(WhyFlags),
    /// Apply the narrowest remedy, let the controllers finish, and keep a receipt
    #[command(after_help = ABANDON_HELP)]
    Abandon(AbandonFlags),
    /// For a deletion that was a mistake: save manifests, keep the data, and show the way back
    #[command(after_help = RESCUE_HELP)]
    Rescue(RescueFlags),
    /// List the documented causes and remedies, or explain one
    Rules(RulesFlags),
    /// List what an abandon left behind, and ask Azure or AWS what of it still exists
    #[command(after_help = LEFTOVERS_HELP)]
    Leftovers(LeftoversFlags),
    /// Print a ClusterRole that lets `why` read this cluster's types, but no Secrets
    #[command(after_help = ROLE_HELP)]
    Role,
}

const WHY_HELP: &str = "\
Examples:
  kubectl deprovision why hostedcluster/otter -n clusters
  kubectl deprovision why -A                       # all that is stuck, by cause
  kubectl deprovision why namespace shop --wait --timeout=20m
  kubectl deprovision why managedcluster/edge --remote edge=edge-admin
  kubectl deprovision why -A --all-contexts -o prometheus
  kubectl deprovision why namespace shop -f must-gather.tar.gz

On an object that is not deleting, it says what would block a deletion.

Exit codes: 0 gone, not deleting or progressing; 3 stuck; 4 unknown;
1 error; 2 bad usage. With --wait: 0 gone; 3 still there.";

const ABANDON_HELP: &str = "\
Examples:
  kubectl deprovision abandon hc/otter --allow=orphan --dry-run=server
  kubectl deprovision abandon hc/otter --allow=orphan
  kubectl deprovision abandon hc/otter --allow=orphan --when-stuck --yes
  kubectl deprovision abandon ns/shop                # on a terminal: asks about each cause
  kubectl deprovision abandon ns/shop --assume-gone=keda/keda-operator --allow=orphan
  kubectl deprovision abandon namespaces --all --rule=controller/gone --allow=orphan
  kubectl deprovision abandon ns/shop --allow=orphan --save-plan=plan.json -o markdown
  kubectl deprovision abandon --plan=plan.json --yes

Exit codes: 0 gone, or a dry run whose plan answers every cause; 3 still there;
4 unknown; 1 error, or not deleting; 2 bad usage.";

const RESCUE_HELP: &str = "\
Examples:
  kubectl deprovision rescue pvc/data-db-0 -n shop --to rescued
  kubectl deprovision rescue namespace shop --to rescued --yes

A deletion cannot be cancelled. This never removes a finalizer, deletes anything or overwrites a file.

Exit codes: 0 saved and protected, or a dry run that would be; 3 something is not protected;
4 something could not be read; 1 error, or not deleting; 2 bad usage.";

const LEFTOVERS_HELP: &str = "\
Exit codes: 3 the cloud says that some still exist; 4 it gave no definite answer;
0 otherwise, also when nothing could be asked; 1 error; 2 bad usage.";

const ROLE_HELP: &str = "\
Examples:
  kubectl deprovision role > reader.yaml
  kubectl deprovision role | kubectl apply -f -

It changes nothing, and needs no rights. Run it again after an operator has been installed.

Exit codes: 0 printed; 4 printed without an API group that does not answer; 1 error; 2 bad usage.";

/// Flags that shape a diagnosis, in any command.
#[derive(Args)]
pub struct Settings {
    /// How long a deletion may take before it counts as stuck [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub stuck_after: Option<Duration>,
    #[command(flatten)]
    pub catalog: RuleFiles,
    #[command(flatten)]
    pub azure: AzureFlags,
    #[command(flatten)]
    pub aws: AwsFlags,
}

#[derive(Args)]
pub struct RemoteFlags {
    /// Follow the chain into this spoke or guest cluster, read-only, through that context; repeatable
    #[arg(long, value_name = "CLUSTER=CONTEXT", value_parser = cluster_and_place)]
    pub remote: Vec<(String, String)>,
    /// The same, through a dump of that cluster; repeatable
    #[arg(long, value_name = "CLUSTER=PATH", value_parser = cluster_and_place)]
    pub remote_dump: Vec<(String, String)>,
}

fn cluster_and_place(written: &str) -> Result<(String, String), &'static str> {
    let is_name = |it: &str| it.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it));
    match written.split_once('=') {
        Some((cluster, place)) if !cluster.is_empty() && !place.is_empty() && is_name(cluster) => {
            Ok((cluster.to_owned(), place.to_owned()))
        }
        _ => Err(
            "write the name of its ManagedCluster, Cluster or HostedCluster, then =, then where it is",
        ),
    }
}

#[derive(Args)]
pub struct AzureFlags {
    /// Ask Azure, read-only, with HyperShift's credentials file [default: the AZURE_* variables, if set]
    #[arg(long, value_name = "FILE")]
    pub azure_creds: Option<PathBuf>,
    /// Ask Azure, read-only, with the Azure CLI's login
    #[arg(long, conflicts_with = "azure_creds")]
    pub azure_cli: bool,
}

impl AzureFlags {
    pub fn configured(&self, connection: &ConnectionFlags) -> anyhow::Result<Option<Azure>> {
        Azure::configured(self.azure_creds.as_deref(), self.azure_cli, connection.deadline())
    }

    pub fn to_repeat(&self) -> impl Iterator<Item = String> {
        let file = self.azure_creds.iter().map(|path| format!("--azure-creds={}", path.display()));
        file.chain(self.azure_cli.then(|| "--azure-cli".to_owned()))
    }
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("asks_aws").multiple(true))]
pub struct AwsFlags {
    /// Ask AWS, read-only, with the credentials in the environment or the default profile
    #[arg(long, group = "asks_aws")]
    aws: bool,
    /// Ask AWS, read-only, with this profile
    #[arg(long, value_name = "NAME", group = "asks_aws", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub aws_profile: Option<String>,
    /// Vouch that the resources are in this account, where no object shows which
    #[arg(long, value_name = "ID", requires = "asks_aws", value_parser = account)]
    aws_account: Option<String>,
}

fn account(written: &str) -> Result<String, &'static str> {
    let digits = written.replace('-', "");
    aws::is_account(&digits).then_some(digits).ok_or("an account's ID has 12 digits")
}

impl AwsFlags {
    /// `None` without a flag: AWS's variables are in many shells for other reasons.
    pub fn configured(&self, connection: &ConnectionFlags) -> Option<Aws> {
        let Self { aws, aws_profile, aws_account } = self;
        (*aws || aws_profile.is_some())
            .then(|| Aws::new(aws_profile.clone(), aws_account.clone(), connection.deadline()))
    }

    pub fn to_repeat(&self) -> impl Iterator<Item = String> {
        let profile = self.aws_profile.iter().map(|name| format!("--aws-profile={name}"));
        let account = self.aws_account.iter().map(|id| format!("--aws-account={id}"));
        self.aws.then(|| "--aws".to_owned()).into_iter().chain(profile).chain(account)
    }
}

#[derive(Args)]
pub struct LeftoversFlags {
    /// Receipts that abandon wrote, or folders of them
    #[arg(value_name = "RECEIPT", required = true)]
    pub receipts: Vec<PathBuf>,
    /// Output format
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<DataFormat>,
    #[command(flatten)]
    pub azure: AzureFlags,
    #[command(flatten)]
    pub aws: AwsFlags,
}

#[derive(Args)]
pub struct RuleFiles {
    /// Add the finalizers in this rule file to the catalog; repeatable
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
}

const ONE_CLUSTER: [&str; 6] = ["files", "manifest", "save", "wait", "remote", "remote_dump"];

#[derive(Args)]
pub struct WhyFlags {
    /// TYPE/NAME... or TYPE NAME...; a TYPE alone, or nothing, covers all that is deleting
    #[arg(value_name = "OBJECT")]
    pub objects: Vec<String>,
    /// Cover the whole cluster
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Cover only objects with these labels
    #[arg(short = 'l', long, value_parser = Selector::parse)]
    pub selector: Option<Selector>,
    /// Read a dump in place of a cluster: a file, a folder, an archive, or - for standard input
    #[arg(short, long = "filename", value_name = "PATH")]
    pub files: Vec<PathBuf>,
    /// Say what deleting all in this manifest would do, and in which order to: a file, a folder or -; repeatable
    #[arg(long, value_name = "FILE", conflicts_with_all = ["objects", "all_namespaces", "selector", "wait"])]
    pub manifest: Vec<PathBuf>,

    /// Scan these contexts together, and group what is stuck by cause
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "fleet", conflicts_with_all = ONE_CLUSTER)]
    pub contexts: Vec<String>,
    /// The same for every context in the kubeconfig
    #[arg(long, group = "fleet", conflicts_with_all = ONE_CLUSTER)]
    pub all_contexts: bool,
    #[command(flatten)]
    pub remotes: RemoteFlags,

    /// Exit 3 if a deletion that has not begun would hang, strand something or destroy data
    #[arg(long, conflicts_with = "wait")]
    pub fail_on_warning: bool,

    /// Save what was read, without secrets, so that `why -f FILE` gives the same answer
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Watch until it is gone, and print a line when the chain changes
    #[arg(long, conflicts_with = "files")]
    pub wait: bool,
    /// How long to wait
    #[arg(long, requires = "wait", value_name = "DURATION", default_value = "5m", value_parser = duration::parse)]
    pub timeout: Duration,
    /// Output format
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<WhyFormat>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct AbandonFlags {
    /// TYPE/NAME... or TYPE NAME...; with --all or -l, a TYPE alone or nothing
    #[arg(value_name = "OBJECT", required_unless_present_any = ["all", "selector", "plan", "all_namespaces"])]
    pub objects: Vec<String>,

    /// Cover all that is deleting in the namespace, or with -A in the cluster
    #[arg(long, conflicts_with = "selector")]
    pub all: bool,

    /// Cover all that is deleting and has these labels
    #[arg(short = 'l', long, value_parser = Selector::parse)]
    pub selector: Option<Selector>,

    /// With --all or -l, cover the whole cluster
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,

    /// Act only on causes under this rule; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub rule: Vec<String>,

    /// Refuse a plan that changes more objects than this
    #[arg(long, value_name = "N")]
    pub max_objects: Option<usize>,
    /// Print the plan and change nothing; `server` also has the API server check each write
    #[arg(long, value_name = "MODE", default_value = "none", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Permit steps that leave something behind (orphan), touch something alive or shared (disrupt), or remove a webhook whose backend is gone (webhook)
    #[arg(long, value_name = "COST", value_delimiter = ',', hide_possible_values = true)]
    pub allow: Vec<Allow>,
    /// Vouch that this controller, which is crashing, scaled to zero or not found, will not come back
    #[arg(long, value_name = "NAMESPACE/WORKLOAD", value_delimiter = ',', value_parser = WorkloadName::parse)]
    pub assume_gone: Vec<WorkloadName>,

    /// Remove this finalizer from the objects in the chain, though no rule vouches for it
    #[arg(long, value_name = "NAME")]
    pub finalizer: Vec<String>,
    /// The same for a Cluster API deletion hook, by its annotation or the part after the slash
    #[arg(long, value_name = "NAME")]
    pub hook: Vec<String>,
    /// Watch, and act only if and when a remedy becomes justified
    #[arg(long)]
    pub when_stuck: bool,
    /// Write the plan to this file for review, and change nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["plan", "when_stuck"])]
    pub save_plan: Option<PathBuf>,

    /// Run only those steps of a saved plan that are still justified
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,

    /// Save each object's manifest in this folder before its first write
    #[arg(long, value_name = "DIR")]
    pub backup: Option<PathBuf>,

    /// How long to wait for the objects to go, from the first write
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = duration::parse)]
    pub timeout: Duration,
    /// Where to keep the receipt [default: under $XDG_STATE_HOME]
    #[arg(long, value_name = "FILE")]
    pub receipt: Option<PathBuf>,

    /// Output format
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Format>,
    #[command(flatten)]
    pub remotes: RemoteFlags,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct RescueFlags {
    /// TYPE/NAME or TYPE NAME
    #[arg(value_name = "OBJECT", required = true, num_args = 1..=2)]
    pub objects: Vec<String>,

    /// Save the manifests in this folder
    #[arg(long, value_name = "DIR")]
    pub to: PathBuf,

    /// Print the plan, and neither save nor change anything; `server` also has the API server check each write
    #[arg(long, value_name = "MODE", default_value = "none", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,

    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,

    /// Where to keep the receipt [default: under $XDG_STATE_HOME]
    #[arg(long, value_name = "FILE")]
    pub receipt: Option<PathBuf>,

    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub struct RulesFlags {
    /// A rule's ID, such as capi/orphaned-hook, or a finalizer in the catalog
    pub id: Option<String>,
    /// Output format
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Format>,
    #[command(flatten)]
    pub catalog: RuleFiles,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum WhyFormat {
    Wide,
    Json,
    Yaml,
    Markdown,
    Dot,
    Name,
    Prometheus,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DataFormat {
    Json,
    Yaml,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Yaml,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DryRun {
    None,
    Client,
    Server,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Allow {
    Orphan,
    Disrupt,
    Webhook,
}
