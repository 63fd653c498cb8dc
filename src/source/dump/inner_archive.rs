//! Looks into an archive that lies inside a dump.
//!
//! Its objects may be of another cluster or another day, so they are never mixed with the dump's.

use anyhow::Result;

use super::compression::Format;
use super::files::{self, Member, Visitor};
use super::{layout, parse};
use crate::text;

pub fn is_one(member: &Member) -> bool {
    Format::of(&member.head).is_some()
}

/// Returns the cause of a gap, unless the archive is shown to hold no objects.
pub fn check(archive: Member) -> Result<(), String> {
    if layout::is_archive_of_a_host(&archive.name) {
        return Ok(());
    }
    let mut search = Search { may_hold_objects: false };
    match files::unpack(archive, &mut search) {
        Ok(()) if !search.may_hold_objects => Ok(()),
        _ => Err("it is an archive that may hold objects; name it with a -f of its own".into()),
    }
}

struct Search {
    may_hold_objects: bool,
}

impl Visitor for Search {
    fn file(&mut self, member: Member) -> Result<()> {
        self.may_hold_objects |= is_one(&member)
            || text::is_yaml_or_json(member.name.as_ref())
            || parse::looks_like_objects(&member.head);
        Ok(())
    }

    fn broken(&mut self, _: &str, _: &str) {
        self.may_hold_objects = true;
    }
}
