//! The decisions that rest on what a call does besides returning. No answer that is stored has that, so the
//! candidate is held to the live oracle.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tribunal_bridge::protocol::Effect;
use tribunal_bridge::{Answer, Fault, FaultKind, Outcome};

use super::{Agreement, Judge, Verdict, Who};
use crate::codec::effects::{SYSTEM_EXIT, exits_alone};
use crate::codec::{Conduct, Loosening, Mismatch};
use crate::util::Result;

/// New processes are slow to start. They are asked only until they have this often said what used ones did.
const NEW_PROCESSES: usize = 16;

impl Judge {
    /// Where the candidate's effects are not the oracle's.
    pub fn effect_mismatches(&self, oracle: Conduct<'_>, candidate: Conduct<'_>) -> Vec<Mismatch> {
        self.loosening.effect_mismatches(oracle, candidate)
    }

    pub fn has_other_effects(&self, oracle: Conduct<'_>, candidate: Conduct<'_>) -> bool {
        !self.effect_mismatches(oracle, candidate).is_empty()
    }

    /// What an agreement of the outcomes becomes once the effects are compared too.
    pub fn agreement_in_full(&self, oracle: &Answer, candidate: &Answer) -> Agreement {
        match self.agreement(&oracle.outcome, &candidate.outcome) {
            _ if candidate.is_out_of_reach => Agreement::PassedOver,
            Agreement::Same if self.has_other_effects(oracle.into(), candidate.into()) => {
                Agreement::Different
            }
            agreement => agreement,
        }
    }

    /// The same for a verdict. `oracle` is `None` if it was not asked, or counts for nothing.
    pub fn verdict_in_full(
        &self,
        verdict: Verdict,
        oracle: Option<Conduct<'_>>,
        candidate: &Answer,
    ) -> Verdict {
        let differs = |oracle| self.has_other_effects(oracle, candidate.into());
        if verdict == Verdict::Pass && oracle.is_some_and(differs) {
            Verdict::CandidateWrong
        } else {
            verdict
        }
    }

    /// Whether effects that agree would not without `[compare]`.
    pub fn are_effects_loosened(&self, oracle: Conduct<'_>, candidate: Conduct<'_>) -> bool {
        !self.loosening.is_exact() && !Loosening::default().effect_mismatches(oracle, candidate).is_empty()
    }

    /// Whether two answers that agree in full would not without `[compare]`.
    pub fn is_loosened_in_full(&self, oracle: &Answer, candidate: &Answer) -> bool {
        self.is_loosened(&oracle.outcome, &candidate.outcome)
            || self.are_effects_loosened(oracle.into(), candidate.into())
    }
}

/// An exit is an answer only where one is `expected`. Anywhere else it is a fault, as a crash is.
pub fn fault_stray_exit(expected: &Outcome, candidate: &mut Answer) {
    if candidate.outcome.is_answer()
        && candidate.effects.as_deref().is_some_and(|effects| exits_alone(expected, effects))
    {
        let (message, class) = (SYSTEM_EXIT.to_owned(), Some(SYSTEM_EXIT.to_owned()));
        candidate.outcome = Outcome::Fault(Fault { class, ..Fault::new(FaultKind::Exception, message) });
    }
}

/// Where a request is made again, and how many times in a row.
#[derive(Clone, Copy)]
pub enum Process {
    /// In one that may have seen others.
    Used(usize),
    New(usize),
}

/// Takes out of two sides' effects what is due to chance or to earlier calls: a time that is printed, or a
/// warning that comes only when a cache misses. The two sides have seldom seen the same calls.
#[derive(Default)]
pub struct SecondLook {
    /// How often new processes have borne out that used ones differ, and that they agree.
    borne_out: [AtomicUsize; 2],
}

impl SecondLook {
    /// The effects to judge the oracle and the candidate by. `ask` gives as many answers as it can.
    pub fn settle(
        &self,
        judge: &Judge,
        sides: [Conduct<'_>; 2],
        mut ask: impl FnMut(Who, Process) -> Result<Vec<Answer>>,
    ) -> Result<[Option<Vec<Effect>>; 2]> {
        let [oracle, candidate] = sides;
        let first = sides.map(|side| side.effects.map(<[_]>::to_vec));
        if !judge.has_other_effects(oracle, candidate) {
            return Ok(first);
        }
        let mut effects_of = |who, process| -> Result<Vec<Vec<Effect>>> {
            let before = if who == Who::Oracle { oracle } else { candidate };
            let repeats = ask(who, process)?.into_iter();
            let repeats = repeats.filter(|again| judge.is_repeat(before.outcome, &again.outcome));
            Ok(repeats.filter_map(|again| again.effects).collect())
        };
        let differ = |[ours, theirs]: &[Option<Vec<Effect>>; 2]| {
            let oracle = Conduct { effects: ours.as_deref(), ..oracle };
            judge.has_other_effects(oracle, Conduct { effects: theirs.as_deref(), ..candidate })
        };
        // The first call in each process fills whatever it caches.
        let (wanted, given) =
            (effects_of(Who::Oracle, Process::Used(3))?, effects_of(Who::Candidate, Process::Used(2))?);
        let ([_, earlier, wanted], [_, given]) = (&wanted[..], &given[..]) else { return Ok(first) };
        let mut unsteady = Unsteady::between(earlier, wanted);
        let used = unsteady.taken_from(wanted, given);
        let first = first.map(Option::unwrap_or_default);
        let borne_out = &self.borne_out[usize::from(differ(&used))];
        let is_explained = !differ(&used) && !differ(&unsteady.taken_from(&first[0], &first[1]));
        if is_explained || borne_out.load(Relaxed) >= NEW_PROCESSES {
            return Ok(used);
        }
        // In new processes both sides have seen the same: nothing at the first call, and that at the second.
        let mut new = Vec::new();
        for who in [Who::Oracle, Who::Oracle, Who::Candidate] {
            new.push(effects_of(who, Process::New(2))?);
        }
        if new.iter().any(|calls| calls.len() < 2) {
            return Ok(used);
        }
        let [at_first, at_second] = [0, 1].map(|call| {
            unsteady.0.extend(Unsteady::between(&new[0][call], &new[1][call]).0);
            unsteady.taken_from(&new[1][call], &new[2][call])
        });
        let settled = if differ(&at_first) { at_first } else { at_second };
        borne_out.fetch_add(usize::from(differ(&settled) == differ(&used)), Relaxed);
        Ok(settled)
    }

    /// [`settle`](Self::settle), for a caller that holds both answers.
    pub fn settle_answers(
        &self,
        judge: &Judge,
        [oracle, candidate]: [&mut Answer; 2],
        ask: impl FnMut(Who, Process) -> Result<Vec<Answer>>,
    ) -> Result<()> {
        [oracle.effects, candidate.effects] =
            self.settle(judge, [(&*oracle).into(), (&*candidate).into()], ask)?;
        Ok(())
    }
}

/// The effects that the oracle does not keep to, each with whether it has always had one of that matter.
struct Unsteady(Vec<(Effect, bool)>);

impl Unsteady {
    fn between(one: &[Effect], other: &[Effect]) -> Self {
        let changed = |these: &[Effect], those: &[Effect]| {
            let has_matter = |effect: &Effect| those.iter().any(|again| again.is_about_same(effect));
            let changed = these.iter().filter(|effect| !those.contains(effect));
            Vec::from_iter(changed.map(|effect| (effect.clone(), has_matter(effect))))
        };
        Self([changed(one, other), changed(other, one)].concat())
    }

    /// Where the oracle always prints something, a candidate that prints nothing still differs.
    fn taken_from(&self, oracle: &[Effect], candidate: &[Effect]) -> [Option<Vec<Effect>>; 2] {
        let is_dropped = |effect: &Effect| {
            let is_lacking = || !candidate.iter().any(|own| own.is_about_same(effect));
            let mut unsteady = self.0.iter().filter(|(changed, _)| changed.is_about_same(effect));
            unsteady.any(|(_, is_always_there)| !is_always_there || !is_lacking())
        };
        [oracle, candidate]
            .map(|all| Some(all.iter().filter(|effect| !is_dropped(effect)).cloned().collect()))
    }
}

#[cfg(test)]
mod tests {
    use tribunal_bridge::protocol::EffectKind;
    use tribunal_bridge::value::Value;

    use super::*;
    use crate::codec::Io;

    /// The answer of a call that prints this letter, or nothing for `-`.
    fn printing(letter: char) -> Answer {
        let value = letter.to_string().as_str().into();
        let print = Effect { step: 0, kind: EffectKind::Printed, subject: Value::None, value };
        let effects = Some(Vec::from_iter((letter != '-').then_some(print)));
        Answer { effects, ..Outcome::Output(b"None".into()).into() }
    }

    /// Each side has what it prints at first, then in a used process, and then in new ones.
    fn differs(second_look: &SecondLook, sides: [&str; 2]) -> bool {
        let judge = Judge::new(Io::CALLS, Loosening::default());
        let mut answers = sides.map(|side| side.chars().filter(|letter| *letter != ' ').map(printing));
        let [mut oracle, mut candidate] = answers.each_mut().map(|answers| answers.next().unwrap());
        let ask = |who, process| {
            let (Process::Used(count) | Process::New(count)) = process;
            Ok(answers[usize::from(who == Who::Candidate)].by_ref().take(count).collect())
        };
        second_look.settle_answers(&judge, [&mut oracle, &mut candidate], ask).unwrap();
        judge.agreement_in_full(&oracle, &candidate) == Agreement::Different
    }

    #[test]
    fn only_what_chance_and_earlier_calls_do_not_explain_is_a_difference() {
        for (what, sides, expected) in [
            ("other text", ["a aaa aa aa", "b bb bb"], true),
            ("a copy of a cache", ["- a-- a- a-", "a -- a-"], false),
            ("a port that says nothing when its cache misses", ["a --- a- a-", "- -- --"], true),
            ("a port that says it only once", ["a aaa aa aa", "- -- a-"], true),
            ("the time", ["a bcd", "e fg"], false),
            ("nothing in place of the time", ["a bcd ef gh", "- -- --"], true),
            ("the id of the process", ["a aaa bb cc", "d dd ee"], false),
            ("a setting that an earlier call has changed", ["a aaa aa aa", "b bb aa"], false),
            ("sides that cannot be asked again", ["a", "b"], true),
        ] {
            assert_eq!(differs(&SecondLook::default(), sides), expected, "{what}");
        }
    }
}
