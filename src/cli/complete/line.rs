//! Reads a half-typed command line, which clap's own parser would refuse, by clap's definition.

use anyhow::Result;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use crate::client::ConnectionFlags;

pub struct Line<'a> {
    /// The innermost command named so far.
    pub command: &'a Command,
    /// The finished words that are neither commands nor flags.
    pub operands: Vec<&'a str>,
    pub cursor: Cursor<'a>,
    flags: Vec<(&'a Arg, Option<&'a str>)>,
}

/// What the last word is the start of.
#[derive(Clone, Copy)]
pub enum Cursor<'a> {
    Command(&'a str),
    Flag(&'a str),
    /// Without any `--flag=`, which the shell's script puts back.
    Value(&'a Arg, &'a str),
    Nothing,
}

impl<'a> Line<'a> {
    pub fn read(root: &'a Command, words: &'a [String]) -> Self {
        let (typed, finished) = words.split_last().map_or(("", words), |(it, rest)| (it, rest));
        let mut line =
            Self { command: root, operands: vec![], cursor: Cursor::Nothing, flags: vec![] };
        let mut awaits_value = None;
        let mut flags_ended = false;
        for word in finished {
            if let Some(flag) = awaits_value.take() {
                line.flags.push((flag, Some(word)));
            } else if flags_ended || word == "-" || !word.starts_with('-') {
                match line.command.find_subcommand(word).filter(|_| line.operands.is_empty()) {
                    Some(command) => line.command = command,
                    None => line.operands.push(word),
                }
            } else if word == "--" {
                flags_ended = true;
            } else {
                match line.flag_in(word) {
                    Some((flag, None)) if takes_next_word(flag) => awaits_value = Some(flag),
                    given => line.flags.extend(given),
                }
            }
        }
        line.cursor = match awaits_value {
            Some(flag) => Cursor::Value(flag, typed),
            None if typed.starts_with('-') && !flags_ended => line.cursor_in_flag(typed),
            None => line.cursor_in_operand(typed),
        };
        line
    }

    /// The values given to the flag with this long name.
    pub fn values_of(&self, long: &str) -> impl Iterator<Item = &'a str> {
        let given = self.flags.iter().filter(move |(flag, _)| flag.get_long() == Some(long));
        given.filter_map(|(_, value)| *value)
    }

    /// The connection flags so far, with no credential plugin allowed to prompt.
    pub fn connection(&self) -> Result<ConnectionFlags> {
        let parser = ConnectionFlags::augment_args(Command::new(crate::PROGRAM));
        let is_known = |flag: &Arg| parser.get_arguments().any(|it| it.get_id() == flag.get_id());
        let words: Vec<_> = (self.flags.iter().filter(|(flag, _)| is_known(flag)))
            .filter_map(|(flag, value)| {
                let long = flag.get_long()?;
                Some(value.map_or(format!("--{long}"), |value| format!("--{long}={value}")))
            })
            .collect();
        let parser = parser.no_binary_name(true).args_override_self(true);
        let flags = ConnectionFlags::from_arg_matches(&parser.try_get_matches_from(words)?)?;
        Ok(ConnectionFlags { unattended: true, is_for_completion: true, ..flags })
    }

    /// The flag in `--name`, `--name=value`, `-n`, `-nvalue` or `-yn=value`, and its value.
    fn flag_in(&self, word: &'a str) -> Option<(&'a Arg, Option<&'a str>)> {
        let flags = || self.command.get_arguments();
        if let Some(long) = word.strip_prefix("--") {
            let (name, value) =
                long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            let is_alias = |flag: &Arg| flag.get_all_aliases().unwrap_or_default().contains(&name);
            let flag = flags().find(|flag| flag.get_long() == Some(name) || is_alias(flag))?;
            return Some((flag, value));
        }
        let mut letters = word.strip_prefix('-')?.chars();
        loop {
            let letter = letters.next()?;
            let flag = flags().find(|flag| flag.get_short() == Some(letter))?;
            match letters.as_str() {
                "" => return Some((flag, None)),
                rest if flag.get_action().takes_values() => {
                    return Some((flag, Some(rest.strip_prefix('=').unwrap_or(rest))));
                }
                _ => {}
            }
        }
    }

    fn cursor_in_flag(&self, typed: &'a str) -> Cursor<'a> {
        if !typed.contains('=') {
            return Cursor::Flag(typed);
        }
        match self.flag_in(typed) {
            Some((flag, Some(value))) => Cursor::Value(flag, value),
            _ => Cursor::Nothing,
        }
    }

    fn cursor_in_operand(&self, typed: &'a str) -> Cursor<'a> {
        if self.command.has_subcommands() && self.operands.is_empty() {
            return Cursor::Command(typed);
        }
        let positionals = || self.command.get_positionals();
        let repeated = positionals().find(|it| matches!(it.get_action(), ArgAction::Append));
        let next = positionals().nth(self.operands.len()).or(repeated);
        next.map_or(Cursor::Nothing, |argument| Cursor::Value(argument, typed))
    }
}

fn takes_next_word(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}
