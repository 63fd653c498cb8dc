//! `why`.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::time::Instant;

use super::args::{DataFormat, WhyFlags, WhyFormat};
use super::fleet::Fleet;
use super::recording::{self, Destination};
use super::session::Session;
use super::terminal::Terminal;
use super::{Exit, Usage, objects, signals};
use crate::client::ConnectionFlags;
use crate::diagnosis::{Diagnosis, Presence, Query, Request, Scan, Verdict};
use crate::model::Gap;
use crate::report::why::{Why, names};
use crate::report::{Commands, Page, document, dot, prometheus};
use crate::source::{Live, Manifest, Saved, Source};
use crate::wait::Poller;

/// How long past `--timeout` the last look may take.
const GRACE: Duration = Duration::from_secs(5);

const NOT_A_DUMP: &str = "this looks like a manifest, which shows nothing of a cluster; to see what deleting it would do, pass it to --manifest in place of -f";

struct WhyCommand<'a> {
    flags: &'a WhyFlags,
    session: Session<'a>,
    question: Query,
    /// The parts of a manifest that name no object.
    flaws: Vec<Gap>,
    destination: Option<Destination>,
    /// The namespace in which kubectl would look for a bare name. A file has none unless `-n` gives it.
    namespace: Option<String>,
}

pub async fn run(
    flags: &WhyFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    if flags.manifest.iter().chain(&flags.files).filter(|it| it.as_os_str() == "-").count() > 1 {
        bail!(Usage("standard input can be read only once; name a file for the other".to_owned()));
    }
    let (question, flaws) = if flags.manifest.is_empty() {
        (
            objects::question(
                &flags.objects,
                flags.all_namespaces,
                flags.selector.as_ref(),
                connection,
            )?,
            Vec::new(),
        )
    } else {
        let manifest = Manifest::load(&flags.manifest)?;
        (objects::listed(&manifest.objects, connection)?, manifest.gaps)
    };
    let mut command = WhyCommand {
        flags,
        question,
        flaws,
        namespace: connection.namespace.clone(),
        session: Session::new(&flags.settings, connection, terminal)?,
        destination: flags
            .save
            .as_ref()
            .map(|path| Destination::new(path, &[&flags.files[..], &flags.manifest].concat()))
            .transpose()?,
    };
    if flags.all_contexts || !flags.contexts.is_empty() {
        let (question, searches) = (&command.question, command.searches_for_leftovers());
        let mut fleet =
            Fleet::scan(flags, question, searches, &command.session, connection).await?;
        if command.gated_scan().is_some() {
            let why = "a fleet is only scanned; run the gate with --context on each cluster";
            fleet.diagnosis.gaps.insert(Gap::unchecked("what a deletion would do", why));
        }
        command.print_with(&fleet.commands(&command.session), &fleet.diagnosis)?;
        return Ok(command.exit(&fleet.diagnosis));
    }
    if flags.files.is_empty() {
        let live = command.session.connect(&mut command.question, Duration::ZERO).await?;
        command.namespace = Some(live.default_namespace.clone());
        command.session.open_remotes(&flags.remotes, Source::Live(&live)).await?;
        if flags.save.is_none() {
            command.session.suggest_contexts();
        }
        return if flags.wait {
            command.wait(live).await
        } else {
            command.answer(Source::Live(&live)).await
        };
    }
    let spinner = terminal.spinner("Reading the dump");
    let saved = Saved::load(&flags.files)?;
    drop(spinner);
    match saved {
        Saved::Dump(dump) => {
            // The program ends after this answer, and to free each object first would only take time.
            let dump = std::mem::ManuallyDrop::new(dump);
            command.session.open_remotes(&flags.remotes, Source::Dump(&dump)).await?;
            let answer = command.answer(Source::Dump(&dump)).await;
            if !dump.is_a_manifest {
                return answer;
            }
            let exit = answer.map_err(|error| anyhow!("{error:#} ({NOT_A_DUMP})"))?;
            terminal.progress(&format!("warning: {NOT_A_DUMP}"));
            Ok(exit)
        }
        Saved::Recording(name, document) => {
            if !(flags.remotes.remote.is_empty() && flags.remotes.remote_dump.is_empty()) {
                bail!(Usage(format!(
                    "{name} is a recording, which holds every cluster that it read; drop --remote"
                )));
            }
            let (asked, recording, remotes) = recording::open(&name, document)?;
            command.session.remotes = remotes;
            command.session.adopt(&asked, &flags.settings)?;
            command.question.follow(asked.question);
            command.answer(Source::Recording(&recording)).await
        }
    }
}

impl WhyCommand<'_> {
    async fn answer(&self, source: Source<'_>) -> Result<Exit> {
        let diagnosis = self.look(source, true).await?;
        self.print(source, &diagnosis)?;
        Ok(self.exit(&diagnosis))
    }

    /// A look ahead that could not check everything has not shown that all is well.
    fn gate(&self, diagnosis: &Diagnosis) -> Exit {
        match self.is_gated() {
            true if diagnosis.warns() => Exit::StillThere,
            true if !diagnosis.gaps.is_empty() => Exit::Unknown,
            false if self.flags.fail_on_warning && diagnosis.has_found_leftovers() => {
                Exit::StillThere
            }
            false
                if self.flags.fail_on_warning
                    && diagnosis.left.iter().any(|it| !it.gaps.is_empty()) =>
            {
                Exit::Unknown
            }
            _ => Exit::Fine,
        }
    }

    fn is_gated(&self) -> bool {
        match self.question {
            Query::Scan(_) => self.gated_scan().is_some(),
            _ => self.flags.fail_on_warning,
        }
    }

    /// The scan whose objects the gate is for. Nobody deletes a whole cluster, so `-A` alone is only a survey.
    fn gated_scan(&self) -> Option<&Scan> {
        let Query::Scan(scan) = &self.question else { return None };
        (self.flags.fail_on_warning && !scan.covers_everything()).then_some(scan)
    }

    /// The search is made for a whole cluster, where its result is printed or decides the exit code.
    fn searches_for_leftovers(&self) -> bool {
        let is_printed = !matches!(
            self.flags.output,
            Some(WhyFormat::Name | WhyFormat::Prometheus | WhyFormat::Dot)
        );
        matches!(&self.question, Query::Scan(scan) if scan.covers_everything())
            && (is_printed || self.flags.fail_on_warning || self.destination.is_some())
    }

    fn exit(&self, diagnosis: &Diagnosis) -> Exit {
        match self.gate(diagnosis) {
            Exit::StillThere => Exit::StillThere,
            gate => Exit::from(diagnosis.verdict()).or(gate),
        }
    }

    async fn look(&self, source: Source<'_>, looks_ahead: bool) -> Result<Diagnosis> {
        let snapshot = self.session.snapshot(source);
        let mut diagnosis = self.session.diagnose(&snapshot, &self.question).await?;
        if looks_ahead && self.searches_for_leftovers() {
            self.session.find_what_is_left(&snapshot, &mut diagnosis).await;
        }
        if looks_ahead {
            self.session.run_preflight(&snapshot, &mut diagnosis, self.gated_scan()).await;
            if self.is_gated() && !self.flags.wait {
                diagnosis.doubt_what_was_not_tried();
            }
        }
        diagnosis.gaps.extend(self.flaws.iter().cloned());
        diagnosis.gaps.extend(snapshot.unsaved_reads());
        if let Some(destination) = &self.destination {
            destination.save(
                self.session.asked(&self.question),
                &self.session.remotes,
                &snapshot,
                &diagnosis,
            )?;
        }
        Ok(diagnosis)
    }

    async fn wait(&mut self, mut live: Live) -> Result<Exit> {
        let (started, interrupt) = (Instant::now(), signals::listen());
        let remaining = || self.flags.timeout.saturating_sub(started.elapsed());
        let (terminal, mut poller) = (self.session.terminal, Poller::new(&live));
        let Some(first) = interrupt.or(self.look(Source::Live(&live), false)).await else {
            return Ok(Exit::StillThere);
        };
        let mut diagnosis = first?;
        while !diagnosis.is_all_gone() && !remaining().is_zero() {
            pin(&mut self.question, &diagnosis);
            if poller.has_changed(&diagnosis) {
                terminal.waiting_on(&diagnosis, None);
            }
            let next = tokio::time::timeout(remaining() + GRACE, async {
                let countdown = terminal.countdown(remaining());
                poller.watch(&live, &diagnosis, remaining()).await;
                drop(countdown);
                poller.prepare(&mut live).await;
                self.look(Source::Live(&live), false).await
            });
            match interrupt.or(next).await {
                Some(Ok(fresh)) => diagnosis = fresh?,
                _ => break,
            }
        }
        // A look ahead sends a dry run for every object, so it is made once and not at each poll.
        if remaining().is_zero()
            && diagnosis.targets_that_are(Verdict::NotDeleting).next().is_some()
        {
            let last = tokio::time::timeout(GRACE, self.look(Source::Live(&live), true));
            if let Some(Ok(fresh)) = interrupt.or(last).await {
                diagnosis = fresh?;
            }
        }
        self.print(Source::Live(&live), &diagnosis)?;
        Ok(match diagnosis.verdict() {
            _ if diagnosis.is_all_gone() => Exit::Fine,
            Verdict::Unknown => Exit::Unknown,
            _ => Exit::StillThere,
        })
    }

    fn print(&self, source: Source, diagnosis: &Diagnosis) -> Result<()> {
        let files =
            self.flags.files.iter().flat_map(|path| ["-f".to_owned(), path.display().to_string()]);
        let (files, is_dump) = (files.collect(), matches!(source, Source::Dump(_)));
        let can_be_asked = self.flags.output.is_none() && self.session.terminal.is_attended();
        let commands = Commands { files, is_dump, can_be_asked, ..self.session.commands(source) };
        self.print_with(&commands, diagnosis)
    }

    fn print_with(&self, commands: &Commands, diagnosis: &Diagnosis) -> Result<()> {
        let terminal = self.session.terminal;
        let as_data =
            |format| terminal.print_data(format, &document::Diagnosis::new(diagnosis, commands));
        let on = |mut page: Page, wide| {
            Why { diagnosis, commands, wide }.write(&mut page);
            page
        };
        match self.flags.output {
            None => terminal.print(&on(terminal.page(), false).finish()),
            Some(WhyFormat::Wide) => terminal.print(&on(terminal.page(), true).finish()),
            Some(WhyFormat::Markdown) => {
                terminal.print(&on(Page::new(None), false).finish_as_markdown())
            }
            Some(WhyFormat::Name) => {
                let names = names(diagnosis, self.namespace.as_deref()).map_err(Usage)?;
                if let Some(gap) = diagnosis.gaps.first() {
                    terminal.progress(&format!(
                        "warning: this may not be all, since {} cannot be read: {}",
                        gap.what, gap.message
                    ));
                }
                terminal.print(&names)
            }
            Some(WhyFormat::Prometheus) => terminal.print(&prometheus::metrics(diagnosis)),
            Some(WhyFormat::Dot) => terminal.print(&dot::draw(diagnosis)),
            Some(WhyFormat::Json) => as_data(DataFormat::Json),
            Some(WhyFormat::Yaml) => as_data(DataFormat::Yaml),
        }
    }
}

/// From now on, another object of the same name does not count.
fn pin(question: &mut Query, diagnosis: &Diagnosis) {
    let Query::Objects(requests) = question else { return };
    for (request, target) in requests.iter_mut().zip(&diagnosis.targets) {
        match &target.presence {
            Presence::Present { object, .. } => *request = Request::for_this_one(object),
            Presence::Absent(_) => _ = request.uid.get_or_insert_default(),
            Presence::Unreadable => {}
        }
    }
}
