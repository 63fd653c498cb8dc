//! The controller at work: it tries, backs off, reports, stops, comes back and finishes.

use super::world::{Answer, HOUR, Host, Phase, World};

const FIRST_BACKOFF: i64 = 5;
const LONGEST_BACKOFF: i64 = 1000;
const POLL: i64 = 60;
const CRON_PERIOD: i64 = 300;
/// A world that has not finished by then never does.
const HORIZON: i64 = 3 * HOUR;

/// The controller reported the same thing on each try from `first` to `last`.
#[derive(Clone)]
pub struct Report {
    /// It is `None` once the cloud has accepted the delete.
    pub error: Option<String>,
    pub first: i64,
    pub last: i64,
}

#[derive(Clone)]
pub struct Play {
    pub world: World,
    pub now: i64,
    pub reports: Vec<Report>,
    pub finished: Option<i64>,
    /// Someone has told the controller to let go without cleaning up.
    pub is_switched: bool,
    next_try: i64,
    backoff: i64,
}

impl Play {
    /// Plays the world up to the moment at which the plugin is first asked.
    pub fn new(world: World) -> Self {
        let mut play = Self {
            now: world.deleted - 1,
            next_try: world.deleted,
            backoff: FIRST_BACKOFF,
            reports: Vec::new(),
            finished: None,
            is_switched: false,
            world,
        };
        play.advance(0);
        play
    }

    pub fn would_finish_by_itself(&self) -> bool {
        let mut alone = self.clone();
        alone.advance(HORIZON);
        alone.finished.is_some()
    }

    pub fn switch(&mut self) {
        (self.is_switched, self.next_try) = (true, self.now + 1);
    }

    /// Returns whether anything happened.
    pub fn advance(&mut self, to: i64) -> bool {
        let mut has_changed = false;
        while self.finished.is_none() {
            // A controller looks again when it starts, and whoever repairs the cause has it try at once.
            let phases = self.world.controller.phases.iter().map(|(since, _)| *since);
            let repairs = self.world.answers.iter().map(|(since, _)| *since).filter(|at| *at < 0);
            let change = phases.chain(repairs).filter(|at| *at > self.now).min();
            let next = change.map_or(self.next_try, |change| change.min(self.next_try));
            if next > to {
                break;
            }
            if change == Some(next) {
                self.backoff = FIRST_BACKOFF;
            }
            (self.now, self.next_try, has_changed) = (next, i64::MAX, true);
            if self.world.controller.at(next).1 == Phase::Running {
                self.try_to_clean_up();
            }
        }
        self.now = to;
        has_changed
    }

    fn try_to_clean_up(&mut self) {
        let now = self.now;
        let (_, answer) = self.world.answers.iter().rfind(|(since, _)| *since <= now).unwrap();
        let (error, pause) = match answer {
            _ if self.is_switched => return self.finished = Some(now),
            Answer::Done => return self.finished = Some(now),
            Answer::Accepted => (None, POLL),
            Answer::Error(error) => (Some(error.clone()), self.backoff),
        };
        self.backoff = (self.backoff * 2).min(LONGEST_BACKOFF);
        self.next_try =
            now + if self.world.controller.host == Host::CronJob { CRON_PERIOD } else { pause };
        match self.reports.last_mut().filter(|report| report.error == error) {
            Some(report) => report.last = now,
            None => self.reports.push(Report { error, first: now, last: now }),
        }
    }
}
