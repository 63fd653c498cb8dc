//! The one owner of the terminal: data to stdout; progress, prompts and errors to stderr.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use serde::Serialize;

use super::args::DataFormat;
use crate::diagnosis::Diagnosis;
use crate::read::Progress;
use crate::report::Page;
use crate::text::{self, printable};

/// Quick work shows no spinner.
const SPINNER_DELAY: Duration = Duration::from_millis(400);

pub struct Terminal {
    width: Option<usize>,
    /// Log lines would tear a spinner.
    is_logging: bool,
    can_ask: bool,
    is_attended: bool,
    last_status: RefCell<String>,
}

impl Terminal {
    pub fn new(is_logging: bool) -> Self {
        let named = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured =
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        let can_ask = io::stdin().is_terminal() && io::stderr().is_terminal();
        let is_attended = can_ask && io::stdout().is_terminal();
        let last_status = RefCell::default();
        Self { width: named.or(measured), is_logging, can_ask, is_attended, last_status }
    }

    /// Behaves as it does with or without a person, whatever the standard streams are.
    #[cfg(test)]
    pub fn pretending(is_attended: bool) -> Self {
        Self { can_ask: is_attended, is_attended, ..Self::new(false) }
    }

    pub fn page(&self) -> Page {
        Page::new(self.width)
    }

    /// A reader that has left, as `head` does, is no error.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut out = anstream::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write the output"),
        }
    }

    pub fn print_data(&self, format: DataFormat, document: &impl Serialize) -> Result<()> {
        let document = &serde_json::to_value(document)?;
        self.print(&match format {
            DataFormat::Json => json(document)?,
            DataFormat::Yaml => text::yaml(document)?,
        })
    }

    pub fn print_to_stderr(&self, text: &str) {
        let _ = anstream::stderr().write_all(text.as_bytes());
    }

    pub fn progress(&self, line: &str) {
        self.print_to_stderr(&format!("{}\n", printable(line)));
    }

    /// Says where the chains stand, unless that reads the same as the last time.
    pub fn waiting_on(&self, diagnosis: &Diagnosis, wait: Option<Duration>) {
        let status = crate::report::headline::status(diagnosis);
        if self.last_status.replace(status.clone()) != status {
            let ready = wait.map(|it| {
                format!("; if that lasts, a step is ready in {}", text::duration::brief(it))
            });
            self.progress(&format!("Waiting: {status}{}", ready.unwrap_or_default()));
        }
    }

    /// Prints a line of progress, unless it is the same as the last.
    pub fn status(&self, line: String) {
        if self.last_status.replace(line.clone()) != line {
            self.progress(&line);
        }
    }

    pub fn countdown(&self, remaining: Duration) -> ProgressBar {
        self.spinner(&format!(
            "{} left",
            text::duration::brief(Duration::from_secs(remaining.as_secs()))
        ))
    }

    pub fn error(&self, error: &anyhow::Error) {
        let red = AnsiColor::Red.on_default().bold();
        let message = format!("{error:#}");
        let lines: Vec<_> = message.lines().map(printable).collect();
        self.print_to_stderr(&format!("{red}error:{red:#} {}\n", lines.join("\n")));
    }

    /// Spins until it is dropped. Shows nothing where stderr is not a terminal.
    pub fn spinner(&self, message: &str) -> ProgressBar {
        self.spinner_for(message, &Arc::default())
    }

    /// The same, with a count of the reads.
    pub fn spinner_for(&self, message: &str, progress: &Arc<Progress>) -> ProgressBar {
        if self.is_logging {
            return ProgressBar::hidden();
        }
        let (started, message, progress) = (Instant::now(), printable(message), progress.clone());
        let draw = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
            let elapsed = started.elapsed();
            if elapsed >= SPINNER_DELAY {
                let frame =
                    ['⠋', '⠙', '⠸', '⠴', '⠦', '⠇'][(elapsed.as_millis() / 100 % 6) as usize];
                let _ = write!(out, "{frame} {message}");
                if let asked @ 1.. = progress.asked.load(Relaxed) {
                    let _ = write!(out, ": {} of {asked} reads", progress.answered.load(Relaxed));
                }
            }
        };
        let style = ProgressStyle::with_template("{line}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner().with_style(style.with_key("line", draw));
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        spinner.with_finish(ProgressFinish::AndClear)
    }

    pub fn can_ask(&self) -> bool {
        self.can_ask
    }

    /// A person reads the output, and could answer the next command's question.
    pub fn is_attended(&self) -> bool {
        self.is_attended
    }

    /// Asks for a yes, after a sentence that says to what. With no terminal, the answer is no.
    pub async fn confirm(&self, sentence: &str) -> bool {
        if !self.can_ask() {
            self.progress("There is no terminal to ask on, and no --yes.");
            return false;
        }
        self.progress("");
        self.progress(sentence);
        loop {
            match self.ask("Type yes to go ahead, or no to stop: ").await.as_deref() {
                Some("y" | "yes") => return true,
                None | Some("n" | "no") => return false,
                Some(_) => {}
            }
        }
    }

    /// The answer, or `None` at the end of input.
    pub async fn ask(&self, question: &str) -> Option<String> {
        self.print_to_stderr(&printable(question));
        let read = tokio::task::spawn_blocking(|| io::stdin().lines().next());
        read.await.ok()??.ok().map(|answer| answer.trim().to_owned())
    }
}

/// JSON allows some characters raw that a terminal would act on.
pub fn json(document: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string_pretty(document)? + "\n";
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character != '\n' && crate::text::is_unprintable(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    Ok(escaped)
}
