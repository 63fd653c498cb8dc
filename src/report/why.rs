//! A diagnosis for someone on call: the answer first, and the commands to paste last.

use super::cause::{Block, Room};
use super::page::{BOLD, DOUBT};
use super::{Commands, Page, counted, gaps, headline, losses, next, order, tree};
use crate::diagnosis::{CauseGroup, Diagnosis, Verdict};
use crate::model::ObjectId;
use crate::text;

/// One cause has to fit a screen of this size.
const COLUMNS: usize = 80;
const LINES: usize = 24;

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
        let (current, ahead) = (self.diagnosis.current_causes(), self.diagnosis.preflight_causes());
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

    /// The verdict and the name of each cause, for when a plan follows.
    pub fn write_in_brief(&self, page: &mut Page) {
        let current = self.diagnosis.current_causes();
        headline::all(self.diagnosis, &current)
            .iter()
            .for_each(|(style, line)| page.styled(*style, line));
        for (cause, number) in current.iter().zip(1..) {
            page.heading(&format!("[{number}] "), &cause.first.summary, cause.first.rule.id);
        }
        gaps::write(page, &self.diagnosis.gaps, Room::Usual.gaps());
    }

    fn write_in(&self, page: &mut Page, current: &[CauseGroup], ahead: &[CauseGroup], room: Room) {
        let Self { diagnosis, commands, wide } = *self;
        headline::all(diagnosis, current)
            .iter()
            .for_each(|(style, line)| page.styled(*style, line));
        let has_tree = wide || !diagnosis.is_an_overview();
        let named =
            if has_tree { tree::draw(page, diagnosis, current, room) } else { String::new() };
        for (cause, number) in current.iter().zip(1..) {
            Block { diagnosis, cause, room }.write(page, number, &named);
        }
        self.upcoming(page, current);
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
                _ => page.styled(DOUBT, "A deletion now would run into this:"),
            }
        }
        for (cause, number) in ahead.iter().zip(current.len() + 1..) {
            Block { diagnosis, cause, room }.write_ahead(page, number);
        }
        losses::write(page, "A deletion now would destroy data:", &preflight.losses, most);
        gaps::write(page, &diagnosis.gaps, room.gaps());
        if let Some(release) = &preflight.release {
            page.blank();
            page.line(&order::for_helm(&preflight.order, release));
        }
        next::write(
            page,
            diagnosis,
            commands,
            &current.iter().chain(ahead).collect::<Vec<_>>(),
            room,
        );
    }

    fn upcoming(&self, page: &mut Page, current: &[CauseGroup]) {
        let upcoming = self.diagnosis.causes_after(&Vec::from_iter(current));
        if !upcoming.is_empty() {
            page.blank();
            page.styled(BOLD, "In the way after that:");
        }
        for cause in upcoming {
            let held = counted(cause.held());
            page.item(&format!("{}, for {held} ({})", cause.first.summary, cause.first.rule.id));
        }
    }
}
