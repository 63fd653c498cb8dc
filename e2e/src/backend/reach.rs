//! Which scenarios a backend cannot run, and why.

use super::Target;
use crate::scenarios::{Needs, Scenario};

const NOT_ON_KIND: &[(&str, &str)] = &[
    (
        "operator-states",
        "it binds a Deployment's Pod to a pretend Node, and the real scheduler gets there first",
    ),
    ("wait-restart", "it kills the API server as a local process"),
];

impl Target {
    pub fn cannot_run(self, scenario: &Scenario) -> Option<&'static str> {
        match self {
            Self::Local => (scenario.needs == Needs::Kubelet).then_some("it needs a real kubelet"),
            Self::Kind => NOT_ON_KIND.iter().find(|it| it.0 == scenario.name).map(|it| it.1),
        }
    }
}

#[test]
fn each_scenario_that_kind_leaves_out_exists_and_is_documented() {
    for (name, _) in NOT_ON_KIND {
        assert!(crate::scenarios().iter().any(|it| it.name == *name), "no scenario is {name}");
        let page = include_str!("../../../docs/testing.md");
        assert!(page.contains(&format!("`{name}`")), "docs/testing.md does not name {name}");
    }
}
