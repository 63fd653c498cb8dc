//! A spoke's Klusterlets, of which each joins it to one hub.

use super::KLUSTERLET;
use crate::model::Obj;
use crate::read::{Read, Reader};

pub struct Klusterlets {
    pub own: Option<Obj>,
    pub others: Vec<Obj>,
}

/// Read on the spoke.
pub fn klusterlets(read: &Reader, cluster: &str) -> Read<Klusterlets> {
    let all = read.list(&KLUSTERLET.everywhere(), |_| true)?;
    let (mut own, others): (Vec<_>, _) = all
        .into_iter()
        .partition(|it| it.field("/spec/clusterName").is_some_and(|name| name == cluster));
    Ok(Klusterlets { own: own.pop(), others })
}
