//! Picks the controller among the candidates. Rights have ruled each of them in, and names only put them in order.

use std::cmp::Reverse;

use super::locate::{Candidate, Search, Sign};
use super::rights::Right;
use crate::diagnosis::Confidence;
use crate::model::Object;

pub struct Choice {
    /// These three hold places among the search's candidates.
    pub chosen: Option<usize>,
    /// Nothing tells these from the chosen one.
    pub equals: Vec<usize>,
    /// The settings of these leave the object out. Each has what it watches instead.
    pub out_of_scope: Vec<(usize, String)>,
    pub confidence: Confidence,
}

impl Candidate {
    fn best_sign(&self) -> Option<Sign> {
        self.signs.keys().next_back().copied()
    }

    pub fn is_named_by_the_rule(&self) -> bool {
        self.best_sign() >= Some(Sign::RulesName)
    }

    /// Returns `None` where too little points to it for even a guess.
    pub fn confidence(&self, search: &Search) -> Option<Confidence> {
        let has_lost_its_right = self.right == Right::None && self.seen.exists();
        Some(match (self.best_sign(), self.right) {
            (Some(sign), _) if sign >= Sign::RulesAccount => Confidence::Certain,
            (Some(Sign::RulesName | Sign::FieldManager), _) if has_lost_its_right => {
                Confidence::Guess
            }
            (Some(Sign::RulesName), _) => Confidence::Likely,
            // The rule would have named it, so it is the controller only under an alias.
            (Some(Sign::OwnLease | Sign::FieldManager), _) | (_, Right::ToReconcile)
                if search.is_named =>
            {
                Confidence::Guess
            }
            (Some(Sign::Word), Right::ToUpdate) if search.is_named => Confidence::Guess,
            _ if search.is_named => return None,
            (Some(Sign::OwnLease | Sign::FieldManager), _) | (_, Right::ToReconcile) => {
                Confidence::Likely
            }
            (Some(Sign::Word), Right::ToUpdate) => Confidence::Likely,
            (Some(Sign::Neighbour) | None, _) => return None,
            (Some(_), _) => Confidence::Guess,
        })
    }

    /// What an old install has left says nothing while a workload is there that is likely, or whose role names the API group.
    fn rank(&self, confidence: Confidence) -> impl Ord + Copy {
        let is_named = self.is_named_by_the_rule();
        let is_there = self.seen.exists()
            || self.seen.state.is_some() && self.seen.lease.is_none() && self.seen.was_seen;
        let is_tied = self.best_sign() >= Some(Sign::LikeLease);
        (
            confidence > Confidence::Guess || self.right >= Right::ToUpdate && is_there,
            is_there,
            is_named && self.seen.is_running(),
            is_named,
            is_tied,
            self.right,
            self.best_sign(),
            self.signs.len(),
        )
    }
}

pub fn among(search: &Search, object: &Object) -> Choice {
    let (mut ranked, mut out_of_scope) = (Vec::new(), Vec::new());
    // If the status has been written since the deletion, the only candidate may serve it whatever its settings seem to say.
    let is_attended = !object.id.kind.is_built_in()
        && object.is_deleting()
        && object.status_written() > object.deleting_since();
    let has_alternative = search.candidates.len() > 1;
    for (place, candidate) in search.candidates.iter().enumerate() {
        let Some(confidence) = candidate.confidence(search) else { continue };
        match candidate.seen.scope.leaves_out(object) {
            Some(watched) if has_alternative || !is_attended => out_of_scope.push((place, watched)),
            Some(_) => ranked.push((place, Confidence::Guess, candidate.rank(Confidence::Guess))),
            None => ranked.push((place, confidence, candidate.rank(confidence))),
        }
    }
    let has_another_copy = !out_of_scope.is_empty() || !search.serving_others.is_empty();
    ranked.retain(|(_, confidence, _)| *confidence > Confidence::Guess || !has_another_copy);
    let seen = |place: usize| &search.candidates[place].seen;
    // Among equals, the one that is down is the suspect. Among traces, the latest one is.
    let best = ranked.iter().max_by_key(|(place, _, rank)| {
        let seen = seen(*place);
        (*rank, seen.exists() && !seen.is_running(), seen.last_alive, Reverse(*place))
    });
    let Some(&(chosen, confidence, rank)) = best else {
        return Choice {
            chosen: None,
            equals: Vec::new(),
            out_of_scope,
            confidence: Confidence::Guess,
        };
    };
    let is_equal = |(place, other_confidence, other_rank): &&(usize, Confidence, _)| {
        let are_both_named =
            [*place, chosen].iter().all(|place| search.candidates[*place].is_named_by_the_rule());
        *place != chosen
            && seen(*place).exists()
            && (*other_rank == rank || are_both_named && *other_confidence > Confidence::Guess)
    };
    let equals = Vec::from_iter(ranked.iter().filter(is_equal).map(|(place, ..)| *place));
    // Copies that the rule names, and that are all in one state, give the same answer.
    let agree = search.candidates[chosen].is_named_by_the_rule()
        && equals.iter().all(|place| seen(*place).state == seen(chosen).state);
    let confidence = if equals.is_empty() || agree { confidence } else { Confidence::Guess };
    Choice { chosen: Some(chosen), equals, out_of_scope, confidence }
}
