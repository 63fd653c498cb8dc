//! A place where the chain of waits really stops, with its evidence and remedies.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Advice, Further, Hold, Inconclusive, Offer, Origin, Part, PremiseKind, Proof, Remedy,
    ReportedController, ReportedError, Rule, Step, Switches, Thing, Withheld,
};
use crate::model::ObjectId;
use crate::read::Optional;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Outlook {
    /// Worth knowing, but it holds nothing by itself.
    #[serde(rename = "incidental")]
    Informational,
    /// It ends at a known time, as a grace period does.
    #[serde(rename = "passing")]
    Temporary,
    /// It may pass by itself.
    #[serde(rename = "open")]
    Undetermined,
    /// It will not.
    #[serde(rename = "hopeless")]
    Permanent,
}

/// It decides the verdict, and never a step.
impl Optional for Outlook {
    const MAY_DECIDE: bool = false;
    fn after_failed_read(self) -> Self {
        self
    }
}

/// This is what a rule has seen of the work on a hold. `safety` decides what follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    /// Something may be at work on it, or it is meant to stay.
    Possible,
    /// An explanation guesses that nothing is. That is printed, and no plan asks about it.
    ProbablyStalled,
    Stalled,
}

/// Lines that can be shown and nothing else, so the reads behind them may fail.
#[derive(Default)]
pub struct Evidence(pub(super) Vec<String>);

impl Evidence {
    /// For a headline.
    pub fn lines(&self) -> &[String] {
        &self.0
    }
}

impl FromIterator<String> for Evidence {
    fn from_iter<I: IntoIterator<Item = String>>(lines: I) -> Self {
        Self(lines.into_iter().collect())
    }
}

impl Optional for Evidence {
    const MAY_DECIDE: bool = false;
    fn after_failed_read(self) -> Self {
        self
    }
}

/// The same in every diagnosis, and on every object that the cause holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CauseId {
    pub rule: &'static str,
    pub origin: Origin,
    variant: String,
}

/// The summary speaks for the same cause on its siblings, so only a quoted error names an object.
#[derive(Clone, Debug)]
pub struct Cause {
    pub rule: &'static Rule,
    pub summary: String,
    pub origin: Origin,
    pub(super) variant: String,
    pub outlook: Outlook,
    /// It will bite only once an earlier wait is over.
    pub upcoming: bool,
    /// It is worth a warning before anything is deleted, even if it is not certain to block.
    pub warn_before_delete: bool,
    pub hold: Option<Hold>,
    /// The tree shows this, where no hold says what is waited for.
    pub waits_for: Option<String>,
    /// These objects are at fault, beside the one that is held.
    pub related: Vec<ObjectId>,
    pub error: Option<ReportedError>,
    pub controller: Option<ReportedController>,
    pub evidence: Vec<String>,
    /// These say how the answer was worked out. Only `-o wide` and JSON show them.
    pub details: Vec<String>,
    pub inconclusive: Option<Inconclusive>,
    pub advice: Vec<Advice>,
    pub further: Option<Further>,
    /// It says only that the wait goes on in another cluster, so a cause found there replaces it.
    pub leads_elsewhere: bool,
    /// The first is the remedy. The others are tried in turn where an older CRD drops the field that it sets.
    pub offers: Vec<Offer>,
    /// Where it has no remedy, these come before its last resort.
    pub(super) switches: Option<Switches>,
    /// Only `safety` sets this.
    pub(super) withheld: Option<Withheld>,
    pub progress: Progress,
    /// The cleanup was last seen to get further at this time. It decides the verdict, and never a step.
    pub(super) progressed: Option<jiff::Timestamp>,
    /// A person would have to vouch for this to remove the hold. Only `safety` offers it.
    pub(super) last_resort: Option<super::Grant>,
    /// The last resort is not offered yet, because what the object waits for must go first.
    pub(super) is_last_resort_later: bool,
    /// These things of one project are what is at fault.
    pub parts: Vec<Part>,
    /// These are the controller's own words about cloud resources that are still in use.
    pub refusals: Vec<String>,
    /// This is what forcing would leave behind, where that is known.
    pub if_forced: Option<String>,
    /// This is what forcing would do, beyond leaving something behind.
    pub force_warning: Option<String>,
    /// This warning is only for removing the hold by name, which skips the rest of a remedy.
    pub name_warning: Option<String>,
    /// Something is seen to be wrong, although no error is current. So it is not merely slow.
    pub is_suspect: bool,
    /// It says what will make the object again, once that has gone.
    pub recreates: bool,
    /// Its controller was seen, working or not. If that goes, its absence counts from here.
    pub controller_exists: bool,
    /// Its hold protects data, so no guess may lead to the advice to remove it.
    pub protects_data: bool,
    /// A refused update would explain it.
    pub yields_to_admission: bool,
    /// It rests on reads of its own, so other gaps at its object do not withhold its remedy.
    pub(super) independent: bool,
}

impl Cause {
    /// Returns a cause with the rule's title as its summary.
    pub fn new(rule: &'static Rule) -> Self {
        Self::variant(rule, "", rule.title)
    }

    /// Returns a cause with a summary of its own. `key` tells it from the rule's other causes, and is never shown.
    pub fn variant(rule: &'static Rule, key: impl ToString, summary: impl AsRef<str>) -> Self {
        Self {
            rule,
            summary: text::excerpt(summary.as_ref()),
            origin: Origin::Rule(rule.id),
            variant: key.to_string(),
            outlook: Outlook::Undetermined,
            upcoming: false,
            warn_before_delete: false,
            hold: None,
            waits_for: None,
            related: Vec::new(),
            error: None,
            controller: None,
            evidence: Vec::new(),
            details: Vec::new(),
            inconclusive: None,
            if_forced: None,
            advice: Vec::new(),
            further: None,
            leads_elsewhere: false,
            offers: Vec::new(),
            switches: None,
            withheld: None,
            progress: Progress::Possible,
            progressed: None,
            last_resort: None,
            is_last_resort_later: false,
            parts: Vec::new(),
            refusals: Vec::new(),
            force_warning: None,
            name_warning: None,
            is_suspect: false,
            recreates: false,
            controller_exists: false,
            protects_data: false,
            yields_to_admission: false,
            independent: false,
        }
    }

    pub fn id(&self) -> CauseId {
        CauseId { rule: self.rule.id, origin: self.origin.clone(), variant: self.variant.clone() }
    }

    /// Returns the remedy to tell the user about.
    pub fn remedy(&self) -> Option<&Offer> {
        self.offers
            .first()
            .filter(|_| matches!(self.withheld, None | Some(Withheld::AdmissionUntested)))
    }

    pub fn or_on_a_word(self, switches: Switches) -> Self {
        Self { switches: Some(switches).filter(|it| !it.offers.is_empty()), ..self }
    }

    /// Returns the switch to tell the user about.
    pub fn switch(&self) -> Option<&Offer> {
        self.switches.as_ref()?.offers.first()
    }

    /// A plan at a terminal has its switch, in place of its last resort.
    pub fn proposes_a_switch(&self) -> bool {
        self.switches.as_ref().is_some_and(|it| !it.must_be_asked_for)
    }

    pub(super) fn offers_and_switches(&mut self) -> impl Iterator<Item = &mut Offer> {
        self.offers.iter_mut().chain(self.switches.iter_mut().flat_map(|it| &mut it.offers))
    }

    /// Returns the consent that its remedy needs, if it has one.
    pub(super) fn grant(&self) -> Option<super::Grant> {
        let remedy = self.remedy()?;
        Some(super::Grant {
            costs: remedy.costs(),
            rules: [self.rule.id.to_owned()].into(),
            assumed_gone: remedy.premise().and_then(|it| it.vouched.clone()).into_iter().collect(),
            named: BTreeSet::new(),
        })
    }

    pub fn has_live_owner(&self) -> bool {
        self.controller.as_ref().is_some_and(|it| it.state <= super::ControllerState::Starting)
    }

    /// Tells whether it names a controller, and that is neither running nor starting.
    pub fn has_idle_controller(&self) -> bool {
        self.controller.is_some() && !self.has_live_owner()
    }

    /// People paste a command, so one that writes needs the same reads as a step. The advice itself stays.
    pub(super) fn withhold_commands(&mut self) {
        let writes = self.advice.iter_mut().filter(|advice| !advice.only_reads());
        writes.for_each(|advice| advice.kubectl = None);
    }

    pub fn is_withheld(&self) -> bool {
        self.withheld.is_some()
    }

    pub fn held_by(self, hold: Hold) -> Self {
        Self { hold: Some(hold), ..self }
    }

    pub fn waiting_for(self, what: impl AsRef<str>) -> Self {
        Self { waits_for: Some(text::excerpt(what.as_ref())), ..self }
    }

    pub fn origin(self, origin: impl Into<Origin>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    pub fn outlook(self, outlook: Outlook) -> Self {
        Self { outlook, ..self }
    }

    pub fn permanent(self) -> Self {
        self.outlook(Outlook::Permanent)
    }

    pub fn warn_before_delete(self) -> Self {
        Self { warn_before_delete: true, ..self }
    }

    pub fn informational(self) -> Self {
        self.outlook(Outlook::Informational)
    }

    /// It holds its object now.
    pub fn blocks(&self) -> bool {
        !self.upcoming && self.outlook != Outlook::Informational
    }

    pub fn upcoming_if(self, upcoming: bool) -> Self {
        Self { upcoming, ..self }
    }

    pub fn controller_exists(self, controller_exists: bool) -> Self {
        Self { controller_exists, ..self }
    }

    pub fn suspect(self) -> Self {
        Self { is_suspect: true, ..self }
    }

    pub fn stalled(self) -> Self {
        self.stalled_if(true)
    }

    pub fn stalled_if(self, is_stalled: bool) -> Self {
        Self { progress: if is_stalled { Progress::Stalled } else { Progress::Possible }, ..self }
    }

    pub fn progressed_at(self, progressed: Option<jiff::Timestamp>) -> Self {
        Self { progressed, ..self }
    }

    pub fn last_resort(&self) -> Option<&super::Grant> {
        self.last_resort.as_ref().filter(|_| !self.is_last_resort_later)
    }

    /// No healthy teardown passes through this state, so a person's word may stand in for waiting it out.
    pub fn is_at_a_standstill(&self) -> bool {
        let premise = self.remedy().and_then(Offer::premise);
        self.outlook == Outlook::Permanent
            || self.progress == Progress::Stalled
            || premise.is_some_and(|premise| premise.kind == PremiseKind::Absence)
    }

    pub fn part_of(mut self, part: Option<Part>) -> Self {
        self.parts.extend(part);
        self
    }

    pub fn is_among(&self, things: &BTreeSet<Thing>) -> bool {
        self.parts.iter().any(|part| part.is_absent() && things.contains(&part.thing))
    }

    /// It says only that a controller has not finished, so an explanation may find a better one.
    pub fn is_inconclusive(&self) -> bool {
        self.inconclusive.is_some() && self.offers.is_empty() && self.blocks()
    }

    pub fn refused(mut self, refusals: impl IntoIterator<Item = String>) -> Self {
        self.refusals.extend(refusals);
        self
    }

    pub fn force_warning(self, warning: impl AsRef<str>) -> Self {
        Self { force_warning: Some(text::excerpt(warning.as_ref())), ..self }
    }

    pub fn name_warning(self, warning: impl AsRef<str>) -> Self {
        Self { name_warning: Some(text::excerpt(warning.as_ref())), ..self }
    }

    /// It holds nothing, but says that a deletion will not last.
    pub fn recreates(self) -> Self {
        Self { recreates: true, ..self.informational() }
    }

    /// This is for a state in which the usual advice is wrong.
    pub fn without_advice(self) -> Self {
        Self { advice: Vec::new(), ..self }
    }

    pub fn with_related(mut self, related: impl IntoIterator<Item = ObjectId>) -> Self {
        self.related.extend(related);
        self
    }

    pub fn fact(self, fact: impl AsRef<str>) -> Self {
        self.facts([fact])
    }

    pub fn facts(mut self, facts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for fact in facts.into_iter().map(|fact| text::excerpt(fact.as_ref())) {
            if !self.evidence.contains(&fact) {
                self.evidence.push(fact);
            }
        }
        self
    }

    pub fn detail(self, detail: impl AsRef<str>) -> Self {
        self.details([detail])
    }

    pub fn details(mut self, details: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.details.extend(details.into_iter().map(|detail| text::excerpt(detail.as_ref())));
        self
    }

    /// Returns the same cause under another headline. `key` is as for `variant`.
    pub fn retitled(self, key: impl ToString, summary: impl AsRef<str>) -> Self {
        Self { summary: text::excerpt(summary.as_ref()), variant: key.to_string(), ..self }
    }

    pub fn reporting(mut self, error: ReportedError) -> Self {
        self.error = Some(error);
        self
    }

    pub fn run_by(self, controller: ReportedController) -> Self {
        Self { controller: Some(controller), ..self }
    }

    pub fn inconclusive(self, inconclusive: Option<Inconclusive>) -> Self {
        Self { inconclusive, ..self }
    }

    /// Notes that its headline gives a reason for the wait.
    pub fn explained(mut self) -> Self {
        self.inconclusive.iter_mut().for_each(|said| said.is_explained = true);
        self
    }

    pub fn if_forced(self, outcome: &str) -> Self {
        Self { if_forced: Some(text::excerpt(outcome)), ..self }
    }

    pub fn fix_first(mut self, summary: impl AsRef<str>) -> Self {
        self.advice.insert(0, Advice::new(summary.as_ref(), None));
        self
    }

    pub fn showing(self, evidence: Evidence) -> Self {
        self.facts(evidence.0)
    }

    /// Puts the fact that matters most at the top.
    pub fn fact_first(mut self, fact: impl AsRef<str>) -> Self {
        self.evidence.insert(0, text::excerpt(fact.as_ref()));
        self
    }

    pub fn documented_fix(self) -> Self {
        let fix = Advice::new(self.rule.fix(), None).generic();
        self.advise(fix)
    }

    /// Adds this advice only if there is no other.
    pub fn or_fix(self, summary: &str) -> Self {
        if self.advice.is_empty() {
            self.advise(Advice::new(summary, None).generic())
        } else {
            self
        }
    }

    pub fn or_documented_fix(self) -> Self {
        let fix = self.rule.fix();
        self.or_fix(fix)
    }

    pub fn fix(self, summary: impl AsRef<str>) -> Self {
        self.advise(Advice::new(summary.as_ref(), None))
    }

    pub fn fix_with(self, summary: impl AsRef<str>, kubectl: Vec<String>) -> Self {
        self.advise(Advice::new(summary.as_ref(), Some(kubectl)))
    }

    /// Says what the advice that was added last destroys.
    pub fn destroying(mut self, what: impl Into<Option<&'static str>>) -> Self {
        if let Some(advice) = self.advice.last_mut() {
            advice.destroys = what.into();
        }
        self
    }

    pub fn seen_better_with(self, further: Further) -> Self {
        Self { further: Some(further), ..self }
    }

    pub fn leading_elsewhere(self) -> Self {
        Self { leads_elsewhere: true, ..self }
    }

    /// Withholds its remedies, because of this sign against them.
    pub fn contradicted(mut self, sign: String) -> Self {
        self.offers.iter_mut().for_each(|it| it.proof = Err(Withheld::Contradicted(sign.clone())));
        self
    }

    pub fn advise(mut self, advice: Advice) -> Self {
        self.advice.push(advice);
        self
    }

    /// Without its proof the remedy is withheld, and the cause says why. A second call adds a fallback.
    pub fn offer<P: Proof>(
        mut self,
        remedy: &Remedy<P>,
        proof: Result<P, Withheld>,
        summary: impl AsRef<str>,
        steps: Vec<Step>,
    ) -> Self {
        #[cfg(test)]
        assert!(self.rule.remedies.contains(&&remedy.doc), "{} lacks it", self.rule.id);
        let (summary, proof) = (text::excerpt(summary.as_ref()), proof.map(Proof::premise));
        self.offers.push(Offer {
            cost: remedy.doc.cost,
            summary,
            steps,
            proof,
            destroys_data: false,
        });
        self
    }
}

/// A cause can be shown after a failed read, without its remedy and its commands that write.
impl Optional for Cause {
    fn after_failed_read(mut self) -> Self {
        self.offers.iter_mut().for_each(|offer| offer.proof = Err(Withheld::Unread));
        self.switches = None;
        self.withhold_commands();
        self
    }
}

impl Optional for Option<Cause> {
    fn after_failed_read(self) -> Self {
        self.map(Cause::after_failed_read)
    }
}

impl Optional for Vec<Cause> {
    fn after_failed_read(self) -> Self {
        self.into_iter().map(Cause::after_failed_read).collect()
    }
}
