//! Times whole commands. Each blocks the harness, so no stand-in competes for a core meanwhile.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::world::World;

const ROUNDS: usize = 15;
/// This makes GNU time end its output with the figures of a `Usage`.
pub const FORMAT: &str = "--format=%e %U %S %M";
const METADATA: &str = "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// As the administrator, whose requests are not audited.
pub fn command(world: &World, program: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .env_clear()
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .env("HOME", world.plugin.home())
        .env("KUBECONFIG", world.cluster.folder().join("admin.kubeconfig"));
    command
}

pub fn on_dump(plugin: &Path, question: &str, dump: &Path) -> Command {
    let mut why = Command::new(plugin);
    why.args(["why", question, "-f"]).arg(dump).env_clear().stdout(Stdio::null());
    why
}

/// The metadata of each collection, unpaged, all at once, and not parsed.
pub fn bare_lists(world: &World, paths: &[String]) -> Result<Command> {
    let folder = world.cluster.folder();
    let tokens = std::fs::read_to_string(folder.join("tokens.csv"))?;
    let access = &world.cluster.access;
    let mut curl = command(world, Path::new("curl"), "-Z --no-progress-meter --fail --cacert");
    curl.arg(&access.authority).args(["-H", METADATA, "-H"]);
    curl.arg(format!("Authorization: Bearer {}", tokens.split(',').next().unwrap_or_default()));
    curl.args(paths.iter().map(|path| format!("{}{path}", access.server)));
    Ok(curl)
}

/// The median of each, run in turns after one round to warm up.
pub fn side_by_side(mut plugin: Command, mut baseline: Command) -> Result<[Duration; 2]> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..=ROUNDS {
        ours.push(time(&mut plugin, 3)?);
        theirs.push(time(&mut baseline, 0)?);
    }
    Ok([ours, theirs].map(|mut times| {
        times[1..].sort();
        times[1 + ROUNDS / 2]
    }))
}

pub fn time(command: &mut Command, code: i32) -> Result<Duration> {
    let started = Instant::now();
    let status =
        command.status().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(status.code() == Some(code), "{:?} ended with {status}", command.get_program());
    Ok(started.elapsed())
}

/// In seconds, and MiB at the peak.
pub struct Usage {
    pub time: f64,
    pub cpu: f64,
    pub memory: f64,
}

/// Of a `why` that finds something stuck.
pub fn once(why: &Command) -> Result<Usage> {
    usage(why, &[3])
}

/// Of a command that ends with one of these exit codes.
pub fn usage(why: &Command, codes: &[i32]) -> Result<Usage> {
    let mut timed = Command::new("time");
    timed.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    timed.envs(why.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let before = cpu_of_children()?;
    let output = timed.arg(FORMAT).arg(why.get_program()).args(why.get_args()).output();
    let output = output.context("GNU time is not on PATH")?;
    let said = String::from_utf8(output.stderr)?;
    ensure!(output.status.code().is_some_and(|code| codes.contains(&code)), "{said}");
    // GNU time rounds down to hundredths of a second, which would make a small run look far cheaper than it is.
    Ok(Usage { cpu: cpu_of_children()? - before, ..Usage::parse(&said)? })
}

/// Returns the seconds of CPU of every command that has ended.
fn cpu_of_children() -> Result<f64> {
    let used = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6)
}

impl Usage {
    pub fn parse(said: &str) -> Result<Self> {
        let figures = said.lines().last().unwrap_or_default().split(' ').map(str::parse);
        let [time, user, system, kibibytes] = figures.collect::<Result<Vec<f64>, _>>()?[..] else {
            bail!("time said {said}");
        };
        Ok(Self { time, cpu: user + system, memory: kibibytes / 1024.0 })
    }
}
