//! A diagnosis for someone on call: the answer first, and the commands to paste last.

use std::collections::{BTreeSet, HashSet};

use super::cause::{self, Block, Room};
use super::next::Next;
use super::page::{BOLD, DOUBT};
use super::{Commands, Page, counted, gaps, headline, losses, tree};
use crate::diagnosis::{CauseGroup, Diagnosis, Node, Progress, Verdict};
use crate::model::{Gap, ObjectId};
use crate::text;

/// One cause has to fit a screen of this size.
const COLUMNS: usize = 80;
const LINES: usize = 24;

#[derive(Clone, Copy)]
pub struct Why<'a> {
    pub diagnosis: &'a Diagnosis,
    pub commands: &'a Commands<'a>,
    /// Unfold groups and show all evidence.
    pub wide: bool,
}

/// The targets that are stuck, as `kubectl get -o name` writes them. Such a name has no namespace and
/// no cluster, so the error says what to do if kubectl would find another object by it.
pub fn names(diagnosis: &Diagnosis, namespace: Option<&str>) -> Result<String, String> {
    let stuck: Vec<_> =
        diagnosis.targets_that_are(Verdict::Stuck).map(|target| &target.id).collect();
    let is_elsewhere = |id: &&&ObjectId| {
        !id.cluster.is_empty() || !id.namespace.is_empty() && Some(&*id.namespace) != namespace
    };
    let Some(other) = stuck.iter().find(is_elsewhere) else {
        let line = |id: &&ObjectId| text::printable(&format!("{}/{}", id.kind.argument(), id.name));
        return Ok(stuck.iter().map(|id| line(id) + "\n").collect());
    };
    let flags = [("--context", &other.cluster), ("-n", &other.namespace)];
    let flags = flags.into_iter().filter(|(_, value)| !value.is_empty());
    let flags = text::command_line(flags.flat_map(|(flag, value)| [flag, value]));
    Err(text::printable(&format!(
        "-o name cannot say where {other} is, so kubectl could take the name for another object's; \
         use -o json, which has each namespace and cluster, or ask about that place alone with {flags} and give kubectl the same"
    )))
}

impl Why<'_> {
    pub fn write(&self, page: &mut Page) {
        let (current, ahead) = (self.diagnosis.root_causes(), self.diagnosis.preflight_causes());
        let fits = |room: &Room| {
            let mut trial = Page::new(Some(COLUMNS));
            self.write_in(&mut trial, &current, &ahead, *room);
            trial.finish().lines().count() <= LINES
        };
        let room = match current.len() + ahead.len() {
            _ if self.wide => Room::Wide,
            1 => [Room::Usual, Room::Tight].into_iter().find(fits).unwrap_or(Room::Least),
            _ => Room::Usual,
        };
        self.write_in(page, &current, &ahead, room);
    }

    pub fn write_verdict(&self, page: &mut Page) {
        let lines = headline::all(self.diagnosis, &self.diagnosis.root_causes());
        lines.iter().for_each(|(style, line)| page.styled(*style, line));
    }

    /// Names each cause, for when a plan follows.
    pub fn write_in_brief(&self, page: &mut Page) {
        // The verdict of `--left-by` has named its project already.
        let is_news =
            |cause: &&CauseGroup| !self.diagnosis.is_of_one_project || cause.project.is_none();
        for (cause, number) in self.diagnosis.root_causes().iter().filter(is_news).zip(1..) {
            page.heading(&format!("[{number}] "), &cause::title(cause), cause.first.rule.id);
        }
        gaps::write(page, &self.gaps(), Room::Usual.gaps());
    }

    /// Writes the commands for what a plan could not answer without a person's word.
    pub fn write_last_resorts(&self, page: &mut Page) {
        let (Self { diagnosis, commands, .. }, current) = (*self, self.diagnosis.root_causes());
        let (causes, slow) = (Vec::from_iter(&current), self.merely_slow(&current));
        Next { diagnosis, commands, causes: &causes, slow: &slow, idle: &[], room: Room::Usual }
            .write_last_resorts(page);
    }

    /// An API that a cause is about is not listed again as one that could not be read.
    fn gaps(&self) -> BTreeSet<Gap> {
        let projects = self.diagnosis.projects();
        let of_search = self.diagnosis.left.iter().flat_map(|left| &left.gaps);
        let gaps = self.diagnosis.gaps.iter().chain(of_search);
        gaps.filter(|gap| !projects.iter().any(|it| it.explains(gap))).cloned().collect()
    }

    /// Tells for each cause whether it is a part of a healthy teardown, as far as anything shows.
    fn merely_slow(&self, current: &[CauseGroup]) -> Vec<bool> {
        let moving = self.diagnosis.targets_that_are(Verdict::Progressing);
        let moving = HashSet::<_>::from_iter(moving.filter_map(|it| Some(&it.root()?.id)));
        let is_slow = |cause: &CauseGroup| {
            // Another cause may hold the same namespace, which says nothing about this one.
            let is_young = |node: &&Node| {
                self.diagnosis.saved_by.is_none()
                    && self.diagnosis.age(node) < self.diagnosis.stuck_after
            };
            !cause.is_at_a_standstill
                && !cause.first.is_suspect
                && cause.first.progress == Progress::Possible
                && cause.errors.values().all(|error| error.is_wait)
                && (cause.roots.iter().all(|root| moving.contains(root))
                    || cause.nodes.iter().all(is_young))
        };
        current.iter().map(is_slow).collect()
    }

    fn write_in(&self, page: &mut Page, current: &[CauseGroup], ahead: &[CauseGroup], room: Room) {
        let Self { diagnosis, commands, wide } = *self;
        headline::all(diagnosis, current)
            .iter()
            .for_each(|(style, line)| page.styled(*style, line));
        let has_tree = wide || !diagnosis.is_an_overview();
        let named =
            if has_tree { tree::draw(page, diagnosis, current, room) } else { String::new() };
        let slow = self.merely_slow(current);
        for ((cause, &is_merely_slow), number) in current.iter().zip(&slow).zip(1..) {
            Block { diagnosis, cause, room, is_merely_slow }.write(page, number, &named);
        }
        self.upcoming(page, current);
        let mut idle = if diagnosis.left.is_some() { diagnosis.projects() } else { Vec::new() };
        idle.retain(|project| {
            project.is_uninstalled() && !current.iter().any(|it| it.is_of(project))
        });
        if !idle.is_empty() {
            page.blank();
            page.styled(DOUBT, "These leftovers hold nothing yet, but will block later deletions:");
        }
        for (project, number) in idle.iter().zip(current.len() + ahead.len() + 1..) {
            cause::write_project(page, project, number, room);
        }
        let most = if wide { usize::MAX } else { 6 };
        losses::write(page, losses::FINISHING, &diagnosis.losses, most);
        let preflight = &diagnosis.preflight;
        if !preflight.graph.nodes.is_empty() {
            page.blank();
            match ahead.len() {
                0 if diagnosis.gaps.is_empty() => {
                    page.line("Nothing is seen that would block a deletion.")
                }
                0 => page.styled(
                    DOUBT,
                    "Nothing is seen that would block a deletion, but not all was checked.",
                ),
                _ => page.line("A deletion would have to wait for this:"),
            }
        }
        for (cause, number) in ahead.iter().zip(current.len() + 1..) {
            Block { diagnosis, cause, room, is_merely_slow: false }.write_ahead(page, number);
        }
        losses::write(page, "A deletion now would destroy data:", &preflight.losses, most);
        gaps::write(page, &self.gaps(), room.gaps());
        let causes = Vec::from_iter(current.iter().chain(ahead));
        Next { diagnosis, commands, causes: &causes, slow: &slow, idle: &idle, room }.write(page);
    }

    fn upcoming(&self, page: &mut Page, current: &[CauseGroup]) {
        let upcoming = self.diagnosis.causes_after(&Vec::from_iter(current));
        if !upcoming.is_empty() {
            page.blank();
            page.styled(BOLD, "After that, it will wait for this:");
        }
        for cause in upcoming {
            let held = counted(cause.held());
            page.item(&format!(
                "{held}: {} ({})",
                text::as_clause(&cause.first.summary),
                cause.first.rule.id
            ));
        }
    }
}
