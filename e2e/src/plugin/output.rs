//! What one run printed and wrote, with assertions that show the whole run when they fail.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::audit::Request;
use crate::kinds::Ref;

pub struct Run {
    pub arguments: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub requests: Vec<Request>,
}

#[derive(Debug, Deserialize)]
pub struct Report {
    pub verdict: String,
    pub causes: Vec<Cause>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Deserialize)]
pub struct Cause {
    pub rule: String,
    pub summary: String,
    pub objects: Vec<Named>,
    pub evidence: Vec<String>,
    pub remedies: Vec<Remedy>,
}

#[derive(Debug, Deserialize)]
pub struct Named {
    pub kind: String,
    pub name: String,
}

#[derive(Debug, Deserialize)]
pub struct Remedy {
    pub cost: String,
    pub summary: String,
    pub commands: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Gap {
    pub what: String,
    pub message: String,
}

impl Run {
    pub(super) fn new(
        arguments: &str,
        output: &std::process::Output,
        requests: Vec<Request>,
    ) -> Self {
        Self {
            arguments: arguments.to_owned(),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            requests,
        }
    }

    pub fn exits(self, code: i32) -> Result<Self> {
        ensure!(self.code == Some(code), "expected exit {code} of:\n{self}");
        Ok(self)
    }

    pub fn says(self, text: &str) -> Result<Self> {
        // Lines wrap anywhere.
        let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        ensure!(
            [&self.stdout, &self.stderr].iter().any(|it| unwrapped(it).contains(&unwrapped(text))),
            "expected {text:?} from:\n{self}"
        );
        Ok(self)
    }

    pub fn report(&self) -> Result<Report> {
        let report: Report = serde_json::from_str(&self.stdout)
            .with_context(|| format!("no report from:\n{self}"))?;
        let code = match report.verdict.as_str() {
            "stuck" => 3,
            "unknown" => 4,
            _ => 0,
        };
        ensure!(
            self.code == Some(code),
            "the verdict {} should exit {code}:\n{self}",
            report.verdict
        );
        Ok(report)
    }

    /// The writes that landed, in order.
    pub fn writes(&self) -> Vec<String> {
        self.requests
            .iter()
            .filter(|it| it.is_real_write() && it.succeeded())
            .map(Request::describe)
            .collect()
    }

    pub fn wrote_nothing(self) -> Result<Self> {
        ensure!(
            !self.requests.iter().any(Request::is_real_write),
            "expected no write from:\n{self}"
        );
        Ok(self)
    }

    /// Exactly these writes, apart from nudges. Those within one wave may come in any order.
    pub fn wrote<S: AsRef<str>>(self, waves: &[&[S]]) -> Result<Self> {
        let mut writes = self.writes().into_iter().filter(|write| !is_nudge(write));
        for wave in waves {
            let expected: BTreeSet<_> =
                wave.iter().map(|write| write.as_ref().to_owned()).collect();
            let actual: BTreeSet<_> = writes.by_ref().take(wave.len()).collect();
            ensure!(actual == expected, "expected the wave {expected:#?} from:\n{self}");
        }
        ensure!(writes.next().is_none(), "expected fewer writes from:\n{self}");
        Ok(self)
    }

    pub fn nudged(self) -> Result<Self> {
        ensure!(
            self.writes().iter().any(|write| is_nudge(write)),
            "expected a nudge from:\n{self}"
        );
        Ok(self)
    }
}

fn is_nudge(write: &str) -> bool {
    write.starts_with("namespaces/")
        && write.ends_with(" +annotation kubectl-deprovision/nudged-at")
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "$ kubectl deprovision {}", self.arguments)?;
        let stdout = if self.stdout.starts_with('{') { "(JSON)\n" } else { &self.stdout };
        write!(out, "{stdout}{}", self.stderr)?;
        self.writes().iter().try_for_each(|write| writeln!(out, "[wrote {write}]"))?;
        writeln!(out, "[exit {:?}, {} requests]\n", self.code.unwrap_or(-1), self.requests.len())
    }
}

impl Report {
    pub fn is(&self, verdict: &str) -> Result<&Self> {
        ensure!(self.verdict == verdict, "expected the verdict {verdict}: {self:#?}");
        Ok(self)
    }

    /// Exactly these rules are reported.
    pub fn has_rules(&self, rules: &[&str]) -> Result<&Self> {
        let reported: BTreeSet<_> = self.causes.iter().map(|cause| cause.rule.as_str()).collect();
        ensure!(
            reported == rules.iter().copied().collect(),
            "expected the rules {rules:?}: {self:#?}"
        );
        Ok(self)
    }

    /// The cause under this rule that names this object.
    pub fn blames(&self, rule: &str, object: &Ref) -> Result<&Cause> {
        let names_it = |named: &Named| named.kind == object.kind.name && named.name == object.name;
        let found = self
            .causes
            .iter()
            .find(|cause| cause.rule == rule && cause.objects.iter().any(names_it));
        found.with_context(|| format!("expected {rule} to name {object}: {self:#?}"))
    }

    /// It is stuck for this reason and no other.
    pub fn only(&self, rule: &str, object: &Ref) -> Result<&Cause> {
        self.is("stuck")?.has_rules(&[rule])?.blames(rule, object)
    }

    pub fn has_gap(&self, text: &str) -> Result<&Self> {
        let noted =
            self.gaps.iter().any(|gap| format!("{}: {}", gap.what, gap.message).contains(text));
        ensure!(noted, "expected a gap about {text:?}: {self:#?}");
        Ok(self)
    }
}

impl Cause {
    /// Anywhere in its summary, evidence or remedies.
    pub fn says(&self, text: &str) -> Result<&Self> {
        let remedies =
            self.remedies.iter().flat_map(|remedy| remedy.commands.iter().chain([&remedy.summary]));
        let mut said = self.evidence.iter().chain([&self.summary]).chain(remedies);
        ensure!(said.any(|line| line.contains(text)), "expected {text:?} in {self:#?}");
        Ok(self)
    }

    /// The one cost at which `abandon` would act, or `manual` if it would not.
    pub fn costs(&self, cost: &str) -> Result<&Self> {
        let automatic: BTreeSet<_> =
            self.remedies.iter().map(|it| it.cost.as_str()).filter(|it| *it != "manual").collect();
        let expected = BTreeSet::from_iter((cost != "manual").then_some(cost));
        ensure!(automatic == expected, "expected the cost {cost} of {self:#?}");
        Ok(self)
    }
}
