//! The completer's output: one candidate a line, then `:N`, a set of directives to the shell.

use std::fmt;

use clap::builder::StyledStr;

const NO_SPACE: u8 = 2;
const NO_FILES: u8 = 4;
const ONLY_FOLDERS: u8 = 16;

pub enum Reply {
    Words(Vec<Candidate>),
    Files,
    Folders,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    word: String,
    description: Option<String>,
}

impl Candidate {
    pub fn plain(word: String) -> Self {
        Self { word, description: None }
    }

    pub fn described(word: impl Into<String>, help: Option<&StyledStr>) -> Self {
        let first_line = help.and_then(|help| help.to_string().lines().next().map(str::to_owned));
        Self { word: word.into(), description: first_line }
    }

    /// Some kinds allow any name, and shells expand or evaluate what a completer gives them.
    fn is_inert(&self) -> bool {
        self.word.chars().all(|it| it.is_alphanumeric() || "-_.:/@+,".contains(it))
    }
}

impl Reply {
    /// Those of the candidates that continue what was typed.
    pub fn offering(candidates: impl IntoIterator<Item = Candidate>, typed: &str) -> Self {
        let fits = |it: &Candidate| it.word.starts_with(typed) && it.is_inert();
        let mut candidates: Vec<_> = candidates.into_iter().filter(fits).collect();
        candidates.sort();
        candidates.dedup();
        Self::Words(candidates)
    }
}

impl Default for Reply {
    fn default() -> Self {
        Self::Words(Vec::new())
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let candidates = match self {
            Self::Files => return writeln!(out, ":0"),
            Self::Folders => return writeln!(out, ":{ONLY_FOLDERS}"),
            Self::Words(candidates) => candidates,
        };
        for Candidate { word, description } in candidates {
            match description {
                Some(description) => writeln!(out, "{word}\t{description}")?,
                None => writeln!(out, "{word}")?,
            }
        }
        let name_follows = candidates.iter().any(|it| it.word.ends_with('/'));
        writeln!(out, ":{}", if name_follows { NO_FILES | NO_SPACE } else { NO_FILES })
    }
}
