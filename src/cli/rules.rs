//! `rules`.

use anyhow::{Result, bail};

use super::Exit;
use super::args::{DataFormat, RulesFlags, RulesFormat};
use super::terminal::Terminal;
use crate::report::rules::{self as report, Document};
use crate::{rules, text};

pub fn run(flags: &RulesFlags, terminal: &Terminal) -> Result<Exit> {
    let mut rules = rules::documented();
    if let Some(id) = &flags.id {
        if !rules.iter().any(|rule| rule.id == id) {
            let ids = || rules.iter().map(|rule| rule.id);
            match text::nearest(id, ids())
                .or_else(|| ids().find(|known| known.ends_with(id.as_str())))
            {
                Some(near) => bail!("there is no rule {id:?}; did you mean {near:?}?"),
                None => bail!("there is no rule {id:?}; `kubectl deprovision rules` lists them"),
            }
        }
        rules.retain(|rule| rule.id == id);
    }
    match flags.output {
        Some(RulesFormat::Json) => terminal.print_data(DataFormat::Json, &Document::new(&rules))?,
        Some(RulesFormat::Yaml) => terminal.print_data(DataFormat::Yaml, &Document::new(&rules))?,
        Some(RulesFormat::Markdown) => terminal.print(&report::markdown(&rules))?,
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
