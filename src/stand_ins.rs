//! Lets the test of the manual put clusters and clouds in memory behind the real command line.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::cloud::Cloud;

pub struct StandIns {
    /// Each cluster is listed under its server's address.
    pub clusters: BTreeMap<String, kube::Client>,
    pub clouds: Vec<&'static (dyn Cloud + Sync)>,
}

/// Only a process that plays a page of the manual sets this. It then reaches nothing else.
pub static CURRENT: Mutex<Option<StandIns>> = Mutex::new(None);

pub fn cluster(server: &str) -> Option<kube::Client> {
    Some(CURRENT.lock().unwrap().as_ref()?.clusters[server].clone())
}

pub fn cloud(real: &dyn Cloud) -> &dyn Cloud {
    let Some(StandIns { clouds, .. }) = &*CURRENT.lock().unwrap() else { return real };
    *clouds.iter().find(|it| it.provider() == real.provider()).expect("no cloud stands in for it")
}
