//! The steps that make a problem smaller. They need a problem without shifts.

use std::rc::Rc;

use super::problem::Problem;
use super::reader::{Checked, Reader};
use super::table::{FORBIDDEN, Factor, LOWEST, project, stride, sums, top, vectorized};

/// A cut table of at most this size is made dense.
pub const SMALL: usize = 1024;

/// The factors of each variable. It may also list some that are used up.
pub type Incidence = Vec<Vec<usize>>;

impl Problem {
    pub fn incidence(&self) -> Incidence {
        let mut incidence = vec![Vec::new(); self.domains.len()];
        for (index, factor) in self.factors.iter().enumerate() {
            factor.iter().flat_map(|own| &own.scope).for_each(|&own| incidence[own].push(index));
        }
        incidence
    }

    /// `merge GUEST HOST...`
    pub fn merge(&mut self, reader: &mut Reader<'_>) -> Checked {
        while reader.has_more() {
            let guest = self.read_factor(reader)?;
            let guest = self.factors[guest].take();
            let host = self.read_factor(reader)?;
            let both = Vec::from_iter(self.factors[host].take().into_iter().chain(guest));
            reader.room += both[0].own_size();
            self.factors[host] =
                Some(project(&both, both[0].scope.clone(), &self.domains, reader)?);
        }
        self.factors.retain(Option::is_some);
        Ok(())
    }

    /// `eliminate VARIABLE NEIGHBOUR...`
    pub fn eliminate(&mut self, incidence: &mut Incidence, reader: &mut Reader<'_>) -> Checked {
        let mut scope = reader.distinct(self.domains.len())?;
        reader.require(!scope.is_empty(), "expected a variable")?;
        let (variable, index) = (scope.remove(0), self.factors.len());
        let mut bucket = Vec::from_iter(
            incidence[variable].drain(..).filter_map(|own| self.factors[own].take()),
        );
        bucket.push(Factor::dense(vec![variable], self.unaries[variable].clone()));
        self.unaries[variable].fill(FORBIDDEN);
        self.unaries[variable][0] = 0;
        scope.iter().filter(|_| scope.len() > 1).for_each(|&own| incidence[own].push(index));
        let result = project(&bucket, scope, &self.domains, reader)?;
        self.push(result);
        Ok(())
    }

    /// `dominated VARIABLE RIVAL STATE...`
    pub fn drop_dominated(&mut self, incidence: &Incidence, reader: &mut Reader<'_>) -> Checked {
        let variable = reader.index(self.domains.len())?;
        let (unary, states) = (&self.unaries[variable], reader.distinct(self.domains[variable])?);
        reader.require(
            states.first().is_some_and(|&rival| unary[rival] != FORBIDDEN),
            "expected a live rival",
        )?;
        let mut gains =
            Vec::from_iter(states.iter().map(|&own| i128::from(unary[own] - unary[states[0]])));
        for factor in incidence[variable].iter().filter_map(|&index| self.factors[index].as_ref()) {
            if factor.scope.len() > 2 && factor.table.tuples.is_some() {
                let spread = top(factor.table.scores.iter().map(|score| -score));
                gains.iter_mut().for_each(|gain| *gain += i128::from(spread));
                continue;
            }
            let table = reader.briefly(|reader| factor.entries(&self.domains, reader))?;
            let contexts = sums(factor.scope.iter().filter(|&&own| own != variable).map(|&own| {
                let (stride, unary) =
                    (stride(&factor.scope, own, &self.domains), &self.unaries[own]);
                (0..unary.len())
                    .filter(|&own| unary[own] != FORBIDDEN)
                    .map(move |own| (own * stride) as i64)
            }));
            let stride = stride(&factor.scope, variable, &self.domains);
            let rival = &table.scores[states[0] * stride..];
            for (gain, state) in gains.iter_mut().zip(&states).skip(1) {
                let own = &table.scores[state * stride..];
                let gain_at =
                    |at: usize| if own[at] < LOWEST { i64::MIN } else { own[at] - rival[at] };
                let most =
                    contexts.iter().fold(i64::MIN, |most, &at| most.max(gain_at(at as usize)));
                // A state that this factor always forbids has nothing to gain elsewhere.
                *gain += if most == i64::MIN { -(1 << 94) } else { i128::from(most) };
            }
        }
        reader.require(gains[1..].iter().all(|&gain| gain <= 0), "a state is not dominated")?;
        let mut is_dropped = vec![false; unary.len()];
        states[1..].iter().for_each(|&state| is_dropped[state] = true);
        self.remove(variable, |state| is_dropped[state]);
        Ok(())
    }

    /// `restrict COMPACT AMOUNT...`
    pub fn restrict(&mut self, reader: &mut Reader<'_>) -> Checked {
        let is_compact = reader.index(2)? == 1;
        let kept = Vec::from_iter(self.unaries.iter().map(|unary| {
            let live = Vec::from_iter((0..unary.len()).filter(|&state| unary[state] != FORBIDDEN));
            match live.len() {
                0 => vec![0],
                2.. if !is_compact => (0..unary.len()).collect(),
                _ => live,
            }
        }));
        let (domains, unaries) =
            (std::mem::take(&mut self.domains), std::mem::take(&mut self.unaries));
        let mut names = vec![None; domains.len()];
        for (variable, kept) in kept.iter().enumerate().filter(|(_, kept)| kept.len() > 1) {
            names[variable] = Some(self.domains.len());
            self.domains.push(kept.len());
            self.unaries.push(kept.iter().map(|&state| unaries[variable][state]).collect());
        }
        for factor in std::mem::take(&mut self.factors).into_iter().flatten() {
            let scope = Vec::from_iter(factor.scope.iter().filter_map(|&own| names[own]));
            if factor.scope.iter().all(|&own| kept[own].len() == domains[own] && domains[own] > 1) {
                self.push(Factor::new(scope, factor.table));
                continue;
            }
            reader.room += factor.own_size();
            let mut cut = Factor::new(scope, Rc::new(factor.cut(&domains, &kept)))
                .expanded(&self.domains, SMALL.max(factor.table.scores.len() - 1));
            reader.charge(cut.table.scores.len())?;
            let amount = if cut.scope.len() > 1 { reader.number()? } else { 0 };
            let scores = &mut Rc::make_mut(&mut cut.table).scores;
            let best = vectorized(
                #[inline(always)]
                || top(scores.iter().copied()),
            );
            if amount == 1 {
                self.total += i128::from(best);
                continue;
            }
            reader.require(
                (best.max(LOWEST)..=0).contains(&amount),
                "the amount makes an entry positive",
            )?;
            scores.iter_mut().for_each(|score| {
                *score = if *score < LOWEST { FORBIDDEN } else { *score - amount }
            });
            self.total += i128::from(amount);
            self.push(cut);
        }
        Ok(())
    }
}
