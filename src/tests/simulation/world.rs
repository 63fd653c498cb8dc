//! One world: an operator, what becomes of it, its neighbours, and one object that it holds.
//!
//! Times are seconds from the moment at which the plugin is first asked.

use super::choices::Choices;
use super::projects::{self, Project};
use super::wording;

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 3600;
pub const LONG_AGO: i64 = -24 * HOUR;
pub const SHARD_LABEL: &str = "sharding.fluxcd.io/key";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Running,
    Crashing,
    ScaledToZero,
    /// An upgrade has stopped the old Pod, and the new one is not ready.
    Upgrading,
    Removed(Removal),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Removal {
    /// Only the Lease stays.
    Release,
    /// The account and its rights stay too.
    Workload,
    /// The workload and the account go, and the bindings stay.
    Account,
    /// Only what is outside the namespace stays.
    Namespace,
}

/// This is what runs a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Deployment,
    StatefulSet,
    DaemonSet,
    Pod,
    Rollout,
    CronJob,
    OutsideAsUser,
    OutsideAsGroup,
    OutsideWithToken,
    /// It has a certificate of `system:masters`, which needs no binding.
    OutsideAsAdmin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rights {
    Controller,
    /// It has a controller's rights in this one namespace.
    Within(&'static str),
    /// It has a controller's rights, by a role that leaves the API group open.
    InAnyGroup,
    Everything,
    Update,
    Read,
    None,
}

/// One copy of a program, with its whole life.
#[derive(Clone)]
pub struct Install {
    pub namespace: String,
    pub name: String,
    pub image: String,
    pub host: Host,
    pub rights: Rights,
    pub arguments: Vec<String>,
    pub lease: Option<String>,
    /// Its clock is this far ahead.
    pub skew: i64,
    pub phases: Vec<(i64, Phase)>,
}

impl Install {
    fn running(namespace: &str, name: &str, rights: Rights) -> Self {
        Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            image: format!("vendor/{name}"),
            host: Host::Deployment,
            rights,
            arguments: Vec::new(),
            lease: None,
            skew: 0,
            phases: vec![(LONG_AGO, Phase::Running)],
        }
    }

    /// Returns its phase at that time, with the time at which the phase began.
    pub fn at(&self, time: i64) -> (i64, Phase) {
        *self.phases.iter().rfind(|(since, _)| *since <= time).unwrap()
    }

    /// Returns the last moment, up to that time, at which it was in one of these phases.
    pub fn last_in(&self, phases: &[Phase], time: i64) -> Option<i64> {
        let ends = self.phases.iter().skip(1).map(|(since, _)| time.min(*since)).chain([time]);
        let past = self.phases.iter().zip(ends).filter(|((since, _), _)| *since <= time);
        past.filter(|((_, phase), _)| phases.contains(phase)).map(|(_, end)| end).max()
    }

    pub fn is_outside(&self) -> bool {
        use Host::*;
        matches!(self.host, OutsideAsUser | OutsideAsGroup | OutsideWithToken | OutsideAsAdmin)
    }
}

/// This is what the cloud answers while the controller tries to clean up.
#[derive(Clone)]
pub enum Answer {
    Accepted,
    Error(String),
    Done,
}

#[derive(Clone)]
pub struct World {
    pub project: &'static Project,
    /// Only this install ever releases the object.
    pub controller: Install,
    pub others: Vec<Install>,
    pub deleted: i64,
    pub shard: Option<&'static str>,
    /// Each answer holds from its time on.
    pub answers: Vec<(i64, Answer)>,
    pub writes_status: bool,
    pub posts_events: bool,
    /// A condition keeps its time when only its message changes, as apimachinery's helper has it.
    pub keeps_transition: bool,
    /// The run is made with `--when-stuck`.
    pub is_patient: bool,
    /// The manual promises that an unattended run frees it.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Runs,
    Uninstalled,
    Crashes,
    ScaledToZero,
    Upgraded,
    Reinstalled,
    CrashesUntilReinstalled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cleanup {
    Slow,
    Denied,
    LastingError,
    PassingError,
    Repaired,
    RepairedThenPassingError,
    BrieflyDenied,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Packaging {
    Manifests,
    HelmRelease,
    HelmAlias,
    SharedNamespace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Copies {
    One,
    ForEachNamespace,
    Shards,
}

impl World {
    pub fn new(choices: &mut Choices) -> Self {
        let project = choices.pick("project", 14, &projects::ALL);
        let deleted = -choices.pick("minutes deleting", 55, &[60, 2, 15, 180]) * MINUTE;
        let (fate, mut controller) = controller(choices, project);
        let (cleanup, answers) = answers(choices, deleted);
        let copies =
            choices.pick("copies", 75, &[Copies::One, Copies::ForEachNamespace, Copies::Shards]);
        let copies = match copies {
            _ if project.is_packaged() => Copies::One,
            Copies::Shards if !project.has_shards() => Copies::One,
            copies => copies,
        };
        let mut others = Vec::from_iter(other_copy(copies, &mut controller));
        others.extend(neighbours(choices, project, &controller));
        let has_rival = choices.sometimes("another operator updates the kind", 8);
        others.extend(has_rival.then(|| Install::running("portal", "portal", Rights::Update)));
        let earlier = earlier_install(choices, project);

        let (since, phase) = controller.at(0);
        let is_long_gone = fate == Fate::Uninstalled
            && since <= -15 * MINUTE
            && controller.lease.is_some()
            && phase != Phase::Removed(Removal::Namespace);
        let is_long_denied = fate == Fate::Runs && cleanup == Cleanup::Denied;
        let is_plain = (is_long_gone && project.is_freed_when_gone
            || is_long_denied && project.is_freed_when_denied)
            && deleted <= -15 * MINUTE
            && matches!(controller.host, Host::Deployment | Host::StatefulSet)
            && controller.rights == Rights::Controller
            && controller.skew <= 0
            && copies == Copies::One
            && !has_rival
            && earlier.is_none();
        others.extend(earlier);
        let writes_status = !choices.sometimes("it writes no status", 25);
        Self {
            project,
            controller,
            others,
            deleted,
            shard: (copies == Copies::Shards).then_some("one"),
            answers,
            writes_status,
            posts_events: !choices.sometimes("it posts no Events", 25),
            keeps_transition: choices.sometimes("a condition keeps its time", 50),
            // A Lease in kube-system does not tell where the workload was, so its absence has to be watched.
            is_patient: choices.sometimes("--when-stuck", 10)
                || is_plain && project.lease_namespace.is_some(),
            is_plain: is_plain && writes_status,
        }
    }
}

fn controller(choices: &mut Choices, project: &Project) -> (Fate, Install) {
    use Host::*;
    let (usual, home) = (project.workload, project.namespace);
    let packagings = [
        Packaging::Manifests,
        Packaging::HelmRelease,
        Packaging::HelmAlias,
        Packaging::SharedNamespace,
    ];
    let packaging = choices.pick("packaging", 50, &packagings);
    let (namespace, name) = match packaging {
        _ if project.is_packaged() => (home, usual.to_owned()),
        Packaging::Manifests => (home, usual.to_owned()),
        Packaging::HelmRelease => ("platform", format!("prod-{usual}")),
        Packaging::HelmAlias => ("platform", "blue-sync".to_owned()),
        Packaging::SharedNamespace => ("operators", usual.to_owned()),
    };
    let hosts = [
        Deployment,
        StatefulSet,
        DaemonSet,
        Pod,
        Rollout,
        CronJob,
        OutsideAsUser,
        OutsideAsGroup,
        OutsideWithToken,
        OutsideAsAdmin,
    ];
    let rights =
        [Rights::Controller, Rights::Everything, Rights::Within("shop"), Rights::InAnyGroup];
    let mut install = Install {
        image: project.image.to_owned(),
        host: choices.pick("host", 55, &hosts),
        lease: (!choices.sometimes("it has no Lease", 40)).then(|| project.lease.to_owned()),
        skew: choices.pick("seconds of skew", 80, &[0, -300, 300]),
        ..Install::running(namespace, &name, choices.pick("rights", 80, &rights))
    };
    if project.is_packaged() {
        (install.host, install.rights) = (Deployment, Rights::Controller);
    }
    install.lease.take_if(|_| install.host == CronJob);

    let fates = [
        Fate::Runs,
        Fate::Uninstalled,
        Fate::Uninstalled,
        Fate::Uninstalled,
        Fate::Crashes,
        Fate::ScaledToZero,
        Fate::Upgraded,
        Fate::Reinstalled,
        Fate::CrashesUntilReinstalled,
    ];
    let fate = match (choices.pick("fate", 45, &fates), install.host) {
        (fate, Deployment | StatefulSet | Rollout) => fate,
        (Fate::Runs, _) => Fate::Runs,
        (Fate::Crashes, DaemonSet | Pod) => Fate::Crashes,
        _ => Fate::Uninstalled,
    };
    let removals = [Removal::Release, Removal::Workload, Removal::Account, Removal::Namespace];
    let removed = Phase::Removed(match choices.pick("removal", 30, &removals) {
        Removal::Namespace if namespace == "operators" || project.is_packaged() => Removal::Release,
        removal => removal,
    });
    let stopped = -choices.pick("minutes since it stopped", 40, &[240, 120, 30, 3]) * MINUTE;
    // An outage that ends by itself is shorter than the default of `--stuck-after`.
    let (went, back) = choices.pick("gap", 40, &[(-20, 200), (-240, 240), (-20, 30), (-60, 480)]);
    install.phases.extend(match fate {
        Fate::Runs => vec![],
        Fate::Uninstalled => vec![(stopped, removed)],
        Fate::Crashes => vec![(stopped, Phase::Crashing)],
        Fate::ScaledToZero => vec![(stopped, Phase::ScaledToZero)],
        Fate::Upgraded => vec![(went, Phase::Upgrading), (back, Phase::Running)],
        Fate::Reinstalled => vec![(went, removed), (back, Phase::Running)],
        Fate::CrashesUntilReinstalled => {
            vec![(stopped + went, Phase::Crashing), (went, removed), (back, Phase::Running)]
        }
    });
    (fate, install)
}

fn answers(choices: &mut Choices, deleted: i64) -> (Cleanup, Vec<(i64, Answer)>) {
    use Cleanup::*;
    let cleanups = [
        Slow,
        Denied,
        LastingError,
        PassingError,
        Repaired,
        RepairedThenPassingError,
        BrieflyDenied,
    ];
    let cleanup = choices.pick("cleanup", 25, &cleanups);
    let is_invented = choices.sometimes("new wording", 50);
    let random = &mut choices.random("wording");
    let denied = (deleted, Answer::Error(wording::COMMON_DENIAL.to_owned()));
    let passing = Answer::Error(wording::passing(random, is_invented));
    let repaired =
        choices.pick("seconds since the repair", 50, &[-30, -100, -700]).max(deleted + 1);
    let done = (choices.pick("minutes to go", 50, &[20, 1, 90]) * MINUTE, Answer::Done);
    let answers = match cleanup {
        Slow => vec![(deleted, Answer::Accepted), done],
        Denied => vec![denied],
        LastingError => vec![(deleted, Answer::Error(wording::lasting(random, is_invented)))],
        PassingError => vec![(deleted, passing), done],
        Repaired => vec![denied, (repaired, Answer::Accepted), done],
        RepairedThenPassingError => vec![denied, (repaired, passing), done],
        // A denial that ends by itself is shorter than the default of `--stuck-after`.
        BrieflyDenied => vec![(deleted, passing), (-30, denied.1), (2 * MINUTE, Answer::Done)],
    };
    (cleanup, answers)
}

/// Returns the copy that serves other objects, and narrows the controller to its own.
fn other_copy(copies: Copies, controller: &mut Install) -> Option<Install> {
    let mut other = Install {
        host: Host::Deployment,
        phases: vec![(LONG_AGO, Phase::Running)],
        ..controller.clone()
    };
    match copies {
        Copies::One => return None,
        Copies::ForEachNamespace => {
            (other.namespace, other.rights) = ("lab-system".to_owned(), Rights::Within("lab"));
            controller.rights = Rights::Within("shop");
            other.lease = other.lease.map(|lease| format!("{lease}-lab"));
        }
        Copies::Shards => {
            other.arguments.push(format!("--watch-label-selector=!{SHARD_LABEL}"));
            controller.arguments.push(format!("--watch-label-selector={SHARD_LABEL}=one"));
            controller.name += "-one";
            controller.lease = controller.lease.take().map(|lease| format!("{lease}-4f1c"));
            for (_, phase) in &mut controller.phases {
                if matches!(phase, Phase::Removed(_)) {
                    *phase = Phase::Removed(Removal::Release);
                }
            }
        }
    }
    Some(other)
}

fn neighbours(choices: &mut Choices, project: &Project, controller: &Install) -> Vec<Install> {
    let beside = |name: &str, rights| {
        let mut install = Install::running(&controller.namespace, name, rights);
        let goes = |(_, phase): &(i64, Phase)| *phase == Phase::Removed(Removal::Namespace);
        if controller.phases.iter().any(goes) {
            install.phases.clone_from(&controller.phases);
        }
        install
    };
    let mut all = Vec::from_iter(project.siblings.iter().map(|name| beside(name, Rights::Update)));
    if project.kind == "Ingress" {
        all.push(Install::running("traefik", "traefik", Rights::Update));
    }
    if choices.sometimes("a neighbour has a like name", 20) {
        let name = choices.pick("its name", 40, &["NAME-exporter", "acme-NAME", "NAME-docs"]);
        let rights = choices.pick("its rights", 50, &[Rights::None, Rights::Read]);
        all.push(Install::running("tools", &name.replace("NAME", project.workload), rights));
    }
    if choices.sometimes("a neighbour may do everything", 30) {
        all.push(Install::running("argocd", "argocd-application-controller", Rights::Everything));
    }
    if choices.sometimes("a neighbour shares its namespace", 20) {
        all.push(beside("grafana", Rights::Read));
    }
    all
}

fn earlier_install(choices: &mut Choices, project: &Project) -> Option<Install> {
    let traces = [None, Some(Removal::Release), Some(Removal::Account), Some(Removal::Namespace)];
    let removal = choices.pick("an earlier install left traces", 60, &traces)?;
    let mut install = Install::running("legacy", project.workload, Rights::Controller);
    install.lease = Some(project.lease.to_owned());
    install.phases.push((-8 * HOUR, Phase::Removed(removal)));
    Some(install).filter(|_| !project.is_packaged())
}
