//! Leads for a controller that runs and has not finished, where no other deletion explains that.
//!
//! Each source gives `Lead`s, and one function puts them into the cause. The controller's own failure keeps the
//! headline. Otherwise the first lead takes it, and with no lead the cause says what was ruled out.

mod dependents;
mod log;
mod needs;
mod own_state;
mod peers;
mod ruled_out;
mod stopped;
mod webhooks;
mod work;

use crate::diagnosis::{
    Admission, Advice, Cause, ControllerState, Explaining, Inconclusive, Reports,
};
use crate::model::Obj;
use crate::read::Reader;

/// This is a held object, with what is known of the controller that holds it.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    read: &'a Reader<'a>,
    object: &'a Obj,
    cause: &'a Cause,
    said: &'a Inconclusive,
    /// This is the controller's name, as it begins a sentence.
    subject: &'a str,
    admission: Admission,
    /// A read of the rules has failed.
    has_failed_reads: bool,
}

#[derive(Default)]
pub struct Lead {
    /// It is worded as a guess. A lead without one is only worth a line of evidence.
    headline: Option<String>,
    facts: Vec<String>,
    advice: Vec<Advice>,
    /// It follows from the controller's own error, and says more than that does.
    explains_the_error: bool,
    /// The cleanup is seen to be under way, however silent its controller is.
    shows_work: bool,
}

pub fn follow(cx: &mut Explaining) {
    let Explaining { read, object, admission, has_failed_reads, .. } = *cx;
    let is_explained = cx.has_waits();
    cx.reword(|cause| {
        let own = cause.inconclusive.clone().filter(|_| cause.is_inconclusive());
        // Kubernetes' own controllers report nothing either.
        let own = own.or(cause.yields_to_admission.then(Inconclusive::default));
        let Some(said) = own.filter(|_| !cause.upcoming) else { return cause };
        let name = cause.controller.as_ref().map_or("Kubernetes".to_owned(), |it| it.as_subject());
        let subject = &name;
        read.quietly(|read| {
            let (cause, said) = (&cause, &said);
            let held = Held { read, object, cause, said, subject, admission, has_failed_reads };
            explain(held, is_explained || said.is_explained)
        })
    });
}

fn explain(held: Held, is_explained: bool) -> Cause {
    let Held { read, object, cause, said, .. } = held;
    let fails = said.reports == Reports::AFailure
        || said.reports != Reports::Nothing && cause.error.as_ref().is_some_and(|it| !it.is_wait);
    // Every healthy teardown has silent moments, and neighbours that differ or fail.
    let is_overdue = read.is_overdue(object.deleting_since());
    let is_unexplained = is_overdue && !fails && !is_explained;
    let is_silent = is_unexplained && said.reports == Reports::Nothing;
    let is_unfound =
        cause.controller.as_ref().is_some_and(|it| it.state == ControllerState::NotKnown);
    let is_at_work = cause.controller.is_some() && !said.is_missing && !is_explained;
    let has_unknown_waits = is_at_work && !said.are_waits_known;
    let sources: [(bool, Source); 12] = [
        (is_unfound && is_overdue, stopped::suspect),
        (has_unknown_waits, needs::servers),
        (has_unknown_waits || is_at_work && is_overdue, work::find),
        (has_unknown_waits && is_silent, needs::absent),
        (has_unknown_waits && (is_unexplained || fails), needs::unwell),
        (has_unknown_waits && fails, needs::meant_by_the_error),
        (is_silent && !said.is_missing, webhooks::suspect),
        (has_unknown_waits && is_unexplained, log::errors),
        (has_unknown_waits && is_unexplained, peers::compare),
        (has_unknown_waits && is_silent, dependents::running),
        (has_unknown_waits && is_silent, needs::outlived),
        (has_unknown_waits && (is_unexplained || fails), own_state::before_the_deletion),
    ];
    let mut leads = Vec::from_iter(sources.iter().filter(|it| it.0).filter_map(|it| it.1(held)));
    let shows_work = leads.iter().any(|lead| lead.shows_work);
    let headline = leads.iter().position(|lead| lead.headline.is_some());
    let mut cause = needs::of_what_it_waits_for(held);
    if let Some(lead) = headline.map(|place| leads.remove(place)) {
        let takes_the_headline = lead.explains_the_error || !fails;
        cause = lead.put_first(cause, takes_the_headline);
    }
    let cause = cause.facts(leads.into_iter().flat_map(|lead| lead.facts));
    match is_silent && !shows_work && has_unknown_waits && cause.has_live_owner() {
        true => ruled_out::add(held, cause, headline.is_some()),
        false => cause,
    }
}

type Source = fn(Held) -> Option<Lead>;

impl Lead {
    fn put_first(self, mut cause: Cause, takes_the_headline: bool) -> Cause {
        if let Some(headline) = self.headline.filter(|_| takes_the_headline) {
            cause.advice.retain(|advice| !advice.is_generic && self.advice.is_empty());
            cause = cause.retitled(crate::messages::shape(&headline), headline).suspect();
        }
        let facts = self.facts.into_iter().rev().filter(|fact| !cause.summary.contains(fact));
        let mut cause = Vec::from_iter(facts).into_iter().fold(cause, Cause::fact_first);
        let specific = cause.advice.iter().take_while(|advice| !advice.is_generic).count();
        cause.advice.splice(specific..specific, self.advice);
        cause
    }
}
