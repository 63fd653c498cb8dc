//! Every scenario, on a control plane of local processes.

use deprovision_e2e::{Suite, Target, scenarios};

#[test]
#[ignore = "needs a control plane; run `make test-all`"]
fn every_scenario_passes_and_every_remedy_has_one() -> anyhow::Result<()> {
    Suite::new(Target::Local)?.run_covering_every_remedy(&scenarios())
}
