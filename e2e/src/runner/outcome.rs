//! How each scenario ended, as a line for people and as JUnit.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

pub struct Outcome {
    pub name: &'static str,
    pub ending: Ending,
    pub took: Duration,
    pub covered: BTreeSet<String>,
}

pub enum Ending {
    Passed,
    Failed(String),
    /// Why this backend cannot run it.
    NotRun(&'static str),
}

impl Outcome {
    pub fn unplayed(name: &'static str, ending: Ending) -> Self {
        Self { name, ending, took: Duration::ZERO, covered: BTreeSet::new() }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, seconds) = (self.name, self.took.as_secs());
        match &self.ending {
            Ending::Passed => write!(out, "ok      {name} ({seconds}s)"),
            Ending::Failed(error) => write!(out, "FAILED  {name} ({seconds}s)\n{error}"),
            Ending::NotRun(reason) => write!(out, "not run {name}: {reason}"),
        }
    }
}

pub fn junit(backend: &str, outcomes: &[Outcome]) -> Result<String> {
    let mut suite = TestSuite::new(backend);
    for outcome in outcomes {
        let mut status = match outcome.ending {
            Ending::Passed => TestCaseStatus::success(),
            Ending::Failed(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Ending::NotRun(_) => TestCaseStatus::skipped(),
        };
        match &outcome.ending {
            Ending::Passed => &mut status,
            Ending::Failed(error) => {
                status.set_message(error.lines().next().unwrap_or_default()).set_description(error)
            }
            Ending::NotRun(reason) => status.set_message(*reason),
        };
        let mut case = TestCase::new(outcome.name, status);
        case.set_classname(backend).set_time(outcome.took);
        suite.add_test_case(case);
    }
    let mut report = Report::new("deprovision-e2e");
    report.add_test_suite(suite);
    Ok(report.to_string()?)
}

#[test]
fn junit_counts_each_ending_and_escapes_what_a_failure_quotes() {
    let outcomes = [
        Outcome::unplayed("fine", Ending::Passed),
        Outcome::unplayed("broken", Ending::Failed("expected <none>\n\x1b[2Jdetail".to_owned())),
        Outcome::unplayed("elsewhere", Ending::NotRun("it needs a kubelet")),
    ];
    let xml = junit("local", &outcomes).unwrap();
    for part in [r#"tests="3""#, r#"failures="1""#, "expected &lt;none&gt;", "it needs a kubelet"] {
        assert!(xml.contains(part), "no {part} in {xml}");
    }
    assert!(!xml.contains('\x1b'), "{xml}");
}
