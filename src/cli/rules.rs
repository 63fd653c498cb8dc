//! `rules`.

use anyhow::{Result, bail};

use super::args::{DataFormat, Format, RulesFlags};
use super::terminal::Terminal;
use super::{Exit, Usage};
use crate::report::catalog;
use crate::report::rules::{self as report, Document};
use crate::rules::{self, Catalog};
use crate::text;

pub fn check_id(id: &str) -> Result<()> {
    let rules = rules::documented();
    let ids = || rules.iter().map(|rule| rule.id);
    if ids().any(|known| known == id) {
        return Ok(());
    }
    match text::nearest(id, ids())
        .or_else(|| ids().find(|known| !id.is_empty() && known.ends_with(id)))
    {
        Some(near) => bail!("there is no rule {id:?}; did you mean {near:?}?"),
        None => bail!("there is no rule {id:?}; `kubectl deprovision rules` lists them"),
    }
}

pub fn run(flags: &RulesFlags, terminal: &Terminal) -> Result<Exit> {
    let mut rules = rules::documented();
    let catalog = Catalog::load(&flags.catalog.rules)?;
    catalog.warnings().for_each(|warning| terminal.progress(&format!("warning: {warning}")));
    if let Some(id) = &flags.id {
        let entries: Vec<_> = catalog.entries().filter(|entry| entry.is_named(id)).collect();
        if !entries.is_empty() {
            if flags.output.is_some() {
                bail!(Usage("-o is for rule IDs, not for finalizers; drop it".to_owned()));
            }
            let mut page = terminal.page();
            entries.into_iter().for_each(|entry| catalog::explain(&mut page, entry));
            return terminal.print(&page.finish()).map(|()| Exit::Fine);
        }
        check_id(id)?;
        rules.retain(|rule| rule.id == id);
    }
    match flags.output {
        Some(Format::Json) => terminal.print_data(DataFormat::Json, &Document::new(&rules))?,
        Some(Format::Yaml) => terminal.print_data(DataFormat::Yaml, &Document::new(&rules))?,
        Some(Format::Markdown) if flags.id.is_some() => {
            terminal.print(&report::markdown(&rules))?
        }
        Some(Format::Markdown) => {
            terminal.print(&(report::markdown(&rules) + &catalog::markdown(catalog.entries())))?
        }
        None => {
            let mut page = terminal.page();
            match flags.id {
                Some(_) => report::explain(&mut page, rules[0]),
                None => report::list(&mut page, &rules),
            }
            terminal.print(&page.finish())?;
        }
    }
    Ok(Exit::Fine)
}
