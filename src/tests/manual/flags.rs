//! The manual and the command line have the same commands and flags.

use std::collections::BTreeSet;

use clap::{CommandFactory, Parser};
use pulldown_cmark::Event;
use regex::Regex;

use super::Page;
use crate::cli::Arguments;

/// The manual names these flags of other programs by themselves.
const FOREIGN: [&str; 6] = [
    "--cascade",
    "--cluster-name",
    "--server-side",
    "--watch-filter",
    "--watch-label-selector",
    "--watch-namespace",
];

/// These pages are about building and testing, so their flags are mostly those of other programs.
const FOR_DEVELOPERS: [&str; 3] = ["docs/install.md", "docs/performance.md", "docs/testing.md"];

fn flags_of_the_program() -> BTreeSet<String> {
    let mut program = Arguments::command();
    program.build();
    let flags = program.get_subcommands().chain([&program]).flat_map(|it| it.get_arguments());
    flags.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect()
}

/// Returns the flags in inline code that begins with a flag or with one of the plugin's commands.
fn flags_in_prose(page: &Page) -> BTreeSet<String> {
    let (flag, program) = (Regex::new(r"--[a-z][a-z-]*").unwrap(), Arguments::command());
    let mut found = BTreeSet::new();
    for (event, _) in page.events() {
        let Event::Code(code) = event else { continue };
        let first = code.trim_start_matches("kubectl deprovision ").split(' ').next().unwrap();
        if first.starts_with('-') || program.find_subcommand(first).is_some() {
            found.extend(flag.find_iter(&code).map(|it| it.as_str().to_owned()));
        }
    }
    found
}

#[test]
fn every_flag_in_the_prose_exists() {
    let known = flags_of_the_program();
    for page in Page::all().iter().filter(|it| !FOR_DEVELOPERS.contains(&it.name.to_str().unwrap()))
    {
        let mut unknown = flags_in_prose(page);
        unknown.retain(|flag| !known.contains(flag) && !FOREIGN.contains(&flag.as_str()));
        assert!(unknown.is_empty(), "{} names {unknown:?}", page.name.display());
    }
}

#[test]
fn the_reference_has_every_flag() {
    let (known, shown) = (flags_of_the_program(), flags_in_prose(&Page::read("docs/reference.md")));
    let missing = Vec::from_iter(known.difference(&shown));
    assert!(missing.is_empty(), "docs/reference.md lacks {missing:?}");
}

#[test]
fn every_command_in_a_code_block_parses() {
    let command = Regex::new(r"(?m)(?:^|\|) *kubectl deprovision ([^|&>#\n]+)").unwrap();
    for page in Page::all() {
        let outside_tables = page.text.lines().filter(|line| !line.starts_with('|'));
        let text = Vec::from_iter(outside_tables).join("\n").replace("\\\n", "").replace('"', "");
        for (_, [words]) in command.captures_iter(&text).map(|it| it.extract()) {
            let line = [crate::PROGRAM].into_iter().chain(words.split_whitespace());
            if let Err(error) = Arguments::try_parse_from(line) {
                panic!("{} shows `{words}`: {error}", page.name.display());
            }
        }
    }
}
