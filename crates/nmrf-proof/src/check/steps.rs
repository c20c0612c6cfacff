//! Replays the steps on a problem, and finds the bound that they show.

use nmrf_core::Step;

use super::buckets::buckets;
use super::graph;
use super::problem::{Problem, narrow};
use super::reader::{Checked, Reader};
use super::search::search;
use super::table::{LOWEST, Score};

/// How deep parts may lie in parts.
const DEEPEST: usize = 256;

/// The least bound on `problem` that the steps up to the next `end` show.
pub fn replay(mut problem: Problem, depth: usize, reader: &mut Reader<'_>) -> Checked<Score> {
    reader.require(depth < DEEPEST, "the parts are nested too deep")?;
    let tops: i128 = problem.factors.iter().flatten().map(|own| i128::from(own.top)).sum();
    let (constant, grain) = (problem.total - tops, grain(&problem));
    let (mut least, mut incidence) = (narrow(problem.total), None);
    loop {
        let step = reader.step()?;
        let takes_shifts =
            matches!(step, Step::Shift | Step::Drop | Step::Apply | Step::Split | Step::End);
        reader.require(takes_shifts || !problem.is_shifted, "`apply` must come first")?;
        let mut bound = Score::MAX;
        match step {
            Step::Shift => problem.shift(reader)?,
            Step::Drop => problem.drop_states(reader)?,
            Step::Merge => (incidence = None, problem.merge(reader)?).1,
            Step::Restrict => (incidence = None, problem.restrict(reader)?).1,
            Step::Eliminate => {
                problem.eliminate(incidence.get_or_insert_with(|| problem.incidence()), reader)?
            }
            Step::Dominated => problem
                .drop_dominated(incidence.get_or_insert_with(|| problem.incidence()), reader)?,
            Step::Graph => graph::reduce(&mut problem, reader)?,
            Step::Apply => bound = narrow(problem.apply(reader)?),
            Step::Split => bound = split(&mut problem, depth, reader)?,
            Step::Search => bound = search(&problem, reader)?,
            Step::Buckets => bound = reader.briefly(|reader| buckets(&problem, reader))?,
            Step::End => bound = narrow(problem.bound()),
            _ => return reader.reject("this step cannot stand here"),
        }
        least = least.min(bound.max(problem.dropped));
        if step == Step::End {
            return Ok(narrow(constant + ((i128::from(least) - constant) & -i128::from(grain))));
        }
    }
}

/// The largest power of two that divides every score of the problem.
fn grain(problem: &Problem) -> Score {
    let factors = problem.factors.iter().flatten().flat_map(|own| [&own.table.scores, &own.shifts]);
    let mut bits = 1 << 56;
    for scores in problem.unaries.iter().chain(factors) {
        if bits & 1 == 0 {
            bits = scores.iter().fold(bits, |bits, &own| bits | if own < LOWEST { 0 } else { own });
        }
    }
    1 << bits.trailing_zeros()
}

/// `split`, and for each part `part COUNT VARIABLE... FACTOR...` with its own steps.
fn split(whole: &mut Problem, depth: usize, reader: &mut Reader<'_>) -> Checked<Score> {
    let mut bound = whole.bound();
    // The part that took each variable, and its index there. Two parts therefore share no factor.
    let mut places = vec![None; whole.domains.len()];
    for index in 0.. {
        match reader.step()? {
            Step::Part => {}
            Step::End => break,
            _ => return reader.reject("expected `part` or `end`"),
        }
        let mut part = Problem::new(Vec::new());
        for own in 0..reader.index(places.len() + 1)? {
            let variable = reader.index(places.len())?;
            reader.require(
                places[variable].replace((index, own)).is_none(),
                "a variable is in two parts",
            )?;
            part.domains.push(whole.domains[variable]);
            part.unaries.push(whole.unaries[variable].clone());
        }
        for factor in reader.distinct(whole.factors.len())? {
            let Some(mut factor) = whole.factors[factor].clone() else {
                return reader.reject("the factor is used up");
            };
            for variable in &mut factor.scope {
                let place = places[*variable].filter(|place| place.0 == index);
                *variable = place.map_or_else(
                    || reader.reject("a factor leaves its part"),
                    |place| Ok(place.1),
                )?;
            }
            part.total += i128::from(factor.top);
            part.factors.push(Some(factor));
        }
        part.is_shifted = whole.is_shifted;
        reader.require(part.total < Score::MAX.into(), "the shifts are too large")?;
        let shifts = part.factors.iter().flatten().map(|own| 16 + own.shifts.len());
        let size = part.domains.iter().copied().chain(shifts).sum();
        bound -= part.total;
        bound += i128::from(reader.briefly(|reader| {
            reader.charge(size).and_then(|()| replay(part, depth + 1, reader))
        })?);
    }
    Ok(narrow(bound))
}
