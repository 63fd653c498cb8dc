//! Every scenario, on a control plane of local processes.

use deprovision_e2e::{Programs, Suite, Target, say, scenarios};

#[test]
fn every_scenario_passes_and_every_remedy_has_one() -> anyhow::Result<()> {
    match Programs::find() {
        Ok(_) => Suite::new(Target::Local)?.run_covering_every_remedy(&scenarios()),
        Err(error) if std::env::var_os("CI").is_some() => Err(error),
        Err(error) => {
            let rule = "!".repeat(78);
            say(&format!(
                "\n{rule}\nTHE E2E SUITE DID NOT RUN: no remedy was tested against an API server.\n{error:#}\n{rule}\n"
            ));
            Ok(())
        }
    }
}
