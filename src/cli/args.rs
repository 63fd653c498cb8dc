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
    before_help = EXAMPLES,
    bin_name = "kubectl deprovision",
    max_term_width = 100
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Log each request to stderr. With 2, also log each round of reads
    #[arg(
        short = 'v',
        long = "v",
        global = true,
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true,
        hide_short_help = true
    )]
    pub verbosity: u8,
    #[command(flatten)]
    pub connection: ConnectionFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Explain why a deletion is stuck, or what would block one. Changes nothing
    #[command(before_help = WHY_EXAMPLES, after_help = WHY_HELP)]
    Why(WhyFlags),
    /// Let a stuck deletion finish by the narrowest remedy, and record what it leaves behind
    #[command(before_help = ABANDON_EXAMPLES, after_help = ABANDON_HELP)]
    Abandon(AbandonFlags),
    /// Save and protect all that a mistaken deletion has yet to take
    #[command(before_help = RESCUE_EXAMPLES, after_help = RESCUE_HELP)]
    Rescue(RescueFlags),
    /// Bring back what rescue or abandon --backup saved, and check it
    #[command(before_help = RESTORE_EXAMPLES, after_help = RESTORE_HELP)]
    Restore(RestoreFlags),
    /// List the known causes and their remedies, or explain one
    #[command(before_help = RULES_EXAMPLES)]
    Rules(RulesFlags),
    /// List what an abandon left behind, and ask Azure or AWS what of it still exists
    #[command(before_help = LEFTOVERS_EXAMPLES, after_help = LEFTOVERS_HELP)]
    Leftovers(LeftoversFlags),
    /// Print a ClusterRole that lets `why` read this cluster's types, but no Secrets
    #[command(before_help = ROLE_EXAMPLES, after_help = ROLE_HELP)]
    Role,
}

const EXAMPLES: &str = "\
Examples:
  kubectl deprovision why namespace shop
  kubectl deprovision abandon namespace shop";

const WHY_EXAMPLES: &str = "\
Examples:
  Explain why a namespace will not go, or what would block its deletion:
    kubectl deprovision why namespace shop
  Find all that is stuck, and what uninstalls have left:
    kubectl deprovision why -A
  Wait in a script until it has gone:
    kubectl deprovision why namespace shop --wait --timeout=20m
  Read a support bundle in place of a cluster:
    kubectl deprovision why namespace shop -f must-gather.tar.gz";

const WHY_HELP: &str = "\
Exit codes: 0 gone, not deleting or progressing; 3 stuck; 4 unknown; 1 error; 2 bad usage.
With --wait: 0 gone; 3 still there.
--help also lists the flags for connections, clouds and other clusters.";

const ABANDON_EXAMPLES: &str = "\
Examples:
  See one plan for all that holds a namespace, and confirm it:
    kubectl deprovision abandon namespace shop
  Clear what an uninstall has left:
    kubectl deprovision abandon --left-by keda -A
  In a script, wait until a remedy is proved, and apply it:
    kubectl deprovision abandon namespace shop --allow=orphan --when-stuck --yes";

const ABANDON_HELP: &str = "\
Exit codes: 0 gone, or a dry run whose plan answers every cause; 3 still there; 4 unknown;
1 error, or not deleting; 2 bad usage.
--help also lists the flags for connections, clouds and other clusters.";

const RESCUE_EXAMPLES: &str = "\
Examples:
  kubectl deprovision rescue namespace shop --yes
  kubectl deprovision rescue pvc/data-db-0 -n shop --to rescued";

const RESCUE_HELP: &str = "\
Run it at once: a namespace is emptied five seconds after its deletion. It also finds the volumes of
an object that has gone. It deletes nothing, and prints the restore command that brings all back.

Exit codes: 0 all is saved and protected, or would be; 3 something is not; 4 that is not known;
1 error, or nothing to rescue; 2 bad usage.";

const RESTORE_EXAMPLES: &str = "\
Examples:
  kubectl deprovision restore rescued
  kubectl deprovision restore rescued --yes --timeout=20m";

const RESTORE_HELP: &str = "\
It never overwrites a live object, and can be run again at any point.

Exit codes: 0 all is back and checked, or would be; 3 something is not; 4 something could not be read;
1 error, or another cluster; 2 bad usage.";

const RULES_EXAMPLES: &str = "\
Examples:
  kubectl deprovision rules
  kubectl deprovision rules controller/gone";

const LEFTOVERS_EXAMPLES: &str = "\
Examples:
  kubectl deprovision leftovers receipt.json
  kubectl deprovision leftovers receipt.json --azure-cli
  kubectl deprovision leftovers receipt.json --aws";

const LEFTOVERS_HELP: &str = "\
Exit codes: 3 the cloud says that some still exist; 4 it gave no definite answer;
0 otherwise, also when nothing could be asked; 1 error; 2 bad usage.
--help also lists the flags for clouds.";

const ROLE_EXAMPLES: &str = "\
Examples:
  kubectl deprovision role > reader.yaml
  kubectl deprovision role | kubectl apply -f -";

const ROLE_HELP: &str = "\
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
    #[arg(long, hide_short_help = true, value_name = "CLUSTER=CONTEXT", value_parser = cluster_and_place)]
    pub remote: Vec<(String, String)>,
    /// Follow the chain into a dump of this spoke or guest cluster; repeatable
    #[arg(long, hide_short_help = true, value_name = "CLUSTER=PATH", value_parser = cluster_and_place)]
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
    #[arg(long, hide_short_help = true, value_name = "FILE")]
    pub azure_creds: Option<PathBuf>,
    /// Ask Azure, read-only, with the Azure CLI's login
    #[arg(long, hide_short_help = true, conflicts_with = "azure_creds")]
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
    #[arg(long, hide_short_help = true, group = "asks_aws")]
    aws: bool,
    /// Ask AWS, read-only, with this profile
    #[arg(long, hide_short_help = true, value_name = "NAME", group = "asks_aws", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub aws_profile: Option<String>,
    /// Vouch that the resources are in this account, where no object shows which
    #[arg(long, hide_short_help = true, value_name = "ID", requires = "asks_aws", value_parser = account)]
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
    /// TYPE/NAME or TYPE NAME. Without a name, it covers all that is deleting
    #[arg(value_name = "OBJECT")]
    pub objects: Vec<String>,
    /// Cover the whole cluster
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Cover only objects with these labels
    #[arg(short = 'l', long, value_parser = Selector::parse)]
    pub selector: Option<Selector>,
    /// Read this dump in place of a cluster: a file, folder, archive or -
    #[arg(short, long = "filename", value_name = "PATH")]
    pub files: Vec<PathBuf>,
    /// Check the deletion of this manifest's objects, and give a safe order
    #[arg(long, value_name = "FILE", conflicts_with_all = ["objects", "all_namespaces", "selector", "wait"])]
    pub manifest: Vec<PathBuf>,

    /// Scan these contexts together, and group what is stuck by cause
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "fleet", conflicts_with_all = ONE_CLUSTER)]
    pub contexts: Vec<String>,
    /// Scan every context in the kubeconfig together
    #[arg(long, group = "fleet", conflicts_with_all = ONE_CLUSTER)]
    pub all_contexts: bool,
    #[command(flatten)]
    pub remotes: RemoteFlags,

    /// Exit 3 if a later deletion would hang, strand something or destroy data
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
    /// TYPE/NAME or TYPE NAME. With --all or -l, give a TYPE or nothing
    #[arg(value_name = "OBJECT", required_unless_present_any = ["all", "selector", "plan", "all_namespaces", "left_by"])]
    pub objects: Vec<String>,

    /// Clear what this uninstalled project has left; `why -A` prints its name
    #[arg(long, value_name = "PROJECT", conflicts_with_all = ["objects", "all", "selector", "plan"])]
    pub left_by: Option<String>,

    /// Cover all that is deleting in the namespace
    #[arg(long, conflicts_with = "selector")]
    pub all: bool,

    /// Cover all that is deleting and has these labels
    #[arg(short = 'l', long, value_parser = Selector::parse)]
    pub selector: Option<Selector>,

    /// With --all, -l or --left-by, cover the whole cluster
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,

    /// Act only on causes under this rule; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub rule: Vec<String>,

    /// Refuse a plan that changes more objects than this
    #[arg(long, value_name = "N")]
    pub max_objects: Option<usize>,
    /// Only print the plan. With =server, the API server checks each write
    #[arg(
        long,
        value_name = "MODE",
        default_value = "none",
        hide_default_value = true,
        hide_possible_values = true
    )]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Allow steps that skip a cleanup (orphan), affect something live or shared (disrupt), or remove a dead webhook (webhook)
    #[arg(long, value_name = "COST", value_delimiter = ',', hide_possible_values = true)]
    pub allow: Vec<Allow>,
    /// Vouch that this workload or Service will not come back
    #[arg(long, value_name = "NS/NAME", value_delimiter = ',', value_parser = WorkloadName::parse)]
    pub assume_gone: Vec<WorkloadName>,

    /// Remove this finalizer, on your word alone
    #[arg(long, value_name = "NAME")]
    pub finalizer: Vec<String>,
    /// Remove this Cluster API deletion hook, on your word alone
    #[arg(long, value_name = "NAME")]
    pub hook: Vec<String>,
    /// Wait until a remedy is justified, and then apply it
    #[arg(long)]
    pub when_stuck: bool,
    /// Write the plan to this file for review, and change nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["plan", "when_stuck"])]
    pub save_plan: Option<PathBuf>,

    /// Run only those steps of a saved plan that are still justified
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,

    /// Save each object in this folder before changing it
    #[arg(long, value_name = "DIR")]
    pub backup: Option<PathBuf>,

    /// How long to wait after the first write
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

    /// Save the manifests in this folder [default: under $XDG_STATE_HOME]
    #[arg(long, value_name = "DIR")]
    pub to: Option<PathBuf>,

    /// Save no Secret. They otherwise go under $XDG_DATA_HOME, and never into DIR
    #[arg(long)]
    pub no_secrets: bool,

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
pub struct RestoreFlags {
    /// The folder that rescue or abandon --backup wrote
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,

    /// Only print the plan. With =server, the API server checks each write that can be tried yet
    #[arg(long, value_name = "MODE", default_value = "none", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "client")]
    pub dry_run: DryRun,

    /// Do not ask. Volumes then keep the policy Retain
    #[arg(short, long)]
    pub yes: bool,

    /// How long to wait for the old objects to go and the new ones to work
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = duration::parse)]
    pub timeout: Duration,

    /// Where to keep the receipt [default: under $XDG_STATE_HOME]
    #[arg(long, value_name = "FILE")]
    pub receipt: Option<PathBuf>,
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
