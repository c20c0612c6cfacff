//! Binary pairwise models in the form `p(x) ∝ exp(Σ θᵢ xᵢ + Σ Wᵢⱼ xᵢ xⱼ)`.

use std::ops::Range;

use nmrf_core::{Evidence, Factor, Marginals, Model};

/// Why a model is not binary and pairwise, even with its evidence applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotPairwise {
    /// A variable has more than two states.
    #[error("variable `{variable}` has {states} states")]
    States {
        /// Its name, or else its index.
        variable: String,
        /// Its number of states.
        states: usize,
    },
    /// A factor joins more than two variables.
    #[error("factor {factor} is on more than two variables")]
    Arity {
        /// Its index.
        factor: usize,
    },
    /// A pairwise factor has a zero.
    #[error("factor {factor} forbids a pair of states")]
    Zero {
        /// Its index.
        factor: usize,
    },
}

/// One direction of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arc {
    pub head: u32,
    /// The index of the opposite arc.
    pub reverse: u32,
    pub weight: f64,
}

/// A binary pairwise model with its evidence applied: a field on each variable and a weight on each
/// edge. Factors on the same pair are one edge. An edge of positive weight is *attractive*.
#[derive(Clone, Debug)]
pub struct Pairwise {
    /// Negative infinity if the evidence is impossible.
    pub(crate) constant: f64,
    /// A variable whose state is known has no field and no edges.
    pub(crate) fields: Vec<f64>,
    pub(crate) arcs: Vec<Arc>,
    starts: Vec<u32>,
    /// The number of states and the known state of each variable that has one.
    known: Vec<Option<[u32; 2]>>,
}

impl Pairwise {
    /// Rewrites `model` given `evidence`. Variables whose state is known may be in any factor.
    ///
    /// # Errors
    /// If another variable has more than two states, or a factor joins more than two of them or
    /// forbids a pair of their states.
    pub fn new(model: &Model, evidence: &Evidence) -> Result<Self, NotPairwise> {
        let model = &*model.unscaled();
        let domains = model.domains();
        let known = known_states(model, evidence)?;
        let (mut constant, mut fields) = (0.0, vec![0.0; domains.len()]);
        let mut edges = Vec::with_capacity(model.graph().slot_variables().len() / 2);
        for (index, factor) in model.graph().factors().enumerate() {
            let mut free =
                factor.scope.iter().copied().filter(|&variable| known[variable].is_none());
            let (u, v) = (free.next(), free.next());
            if free.next().is_some() {
                return Err(NotPairwise::Arity { factor: index });
            }
            let entry = |states: [usize; 2]| {
                factor.entry(domains, |at| match known[factor.scope[at]] {
                    Some([_, state]) => state as usize,
                    None => states[usize::from(Some(factor.scope[at]) != u)],
                })
            };
            let [base, second, first, both] = match (factor.table.as_dense(), factor.scope, u, v) {
                (Some(&[a, b]), [_], Some(_), _) => [a, a, b, b],
                (Some(&[a, b, c, d]), [_, _], _, Some(_)) => [a, b, c, d],
                (None, _, _, Some(_)) if let Some([same, different]) = factor.table.as_potts() => {
                    [same, different, different, same]
                }
                _ => [[0, 0], [0, 1], [1, 0], [1, 1]].map(entry),
            };
            constant += base;
            let Some(u) = u else { continue };
            let (gain, mut weight) = (first - base, 0.0);
            fields[u] += gain;
            if let Some(v) = v {
                fields[v] += second - base;
                weight = (both - second) - gain;
                // Tables of independent variables leave a residue of either sign.
                if weight.abs()
                    > 4.0 * f64::EPSILON * (1.0 + base.abs() + second.abs() + gain.abs())
                {
                    edges.push(([u.min(v) as u32, u.max(v) as u32], weight));
                }
            }
            if !(gain + weight).is_finite() {
                return Err(NotPairwise::Zero { factor: index });
            }
        }
        let (starts, arcs) = link(domains.len(), edges);
        Ok(Self { constant, fields, arcs, starts, known })
    }

    /// The number of variables, known ones included.
    pub fn variable_count(&self) -> usize {
        self.fields.len()
    }

    /// The ends and the weight of each edge.
    pub fn edges(&self) -> impl Iterator<Item = ([usize; 2], f64)> + Clone {
        (0..self.variable_count()).flat_map(|tail| {
            let arcs = self.arcs[self.row(tail)].iter().filter(move |arc| arc.head as usize > tail);
            arcs.map(move |arc| ([tail, arc.head as usize], arc.weight))
        })
    }

    /// Whether a factor forbids the states that are known.
    pub fn is_impossible(&self) -> bool {
        self.constant == f64::NEG_INFINITY
    }

    /// The marginals in which each variable that is not known has this distribution.
    pub(crate) fn marginals(&self, distribution: impl Fn(usize) -> [f64; 2]) -> Marginals {
        let states = |known: &Option<[u32; 2]>| known.map_or(2, |[states, _]| states as usize);
        let mut marginals = Marginals::zeros(&Vec::from_iter(self.known.iter().map(states)));
        for (variable, known) in self.known.iter().enumerate() {
            match *known {
                Some([_, state]) => marginals[variable][state as usize] = 1.0,
                None => marginals[variable].copy_from_slice(&distribution(variable)),
            }
        }
        marginals
    }

    pub(crate) fn is_known(&self, variable: usize) -> bool {
        self.known[variable].is_some()
    }

    /// The arcs that leave `variable`.
    #[inline]
    pub(crate) fn row(&self, variable: usize) -> Range<usize> {
        self.starts[variable] as usize..self.starts[variable + 1] as usize
    }

    /// The total magnitude of the weights at `variable`.
    pub(crate) fn coupling(&self, variable: usize) -> f64 {
        self.arcs[self.row(variable)].iter().map(|arc| arc.weight.abs()).sum()
    }
}

/// A state is known if it is observed, or alone, or a factor forbids the other given those.
fn known_states(model: &Model, evidence: &Evidence) -> Result<Vec<Option<[u32; 2]>>, NotPairwise> {
    let domains = model.domains();
    let mut known = Vec::from_iter(domains.iter().map(|&states| (states == 1).then_some([1, 0])));
    evidence.iter().for_each(|(variable, state)| {
        known[variable] = Some([domains[variable] as u32, state as u32])
    });
    if let Some(variable) =
        (0..domains.len()).find(|&variable| known[variable].is_none() && domains[variable] > 2)
    {
        return Err(NotPairwise::States {
            variable: model.variable_label(variable),
            states: domains[variable],
        });
    }
    let forced = |factor: Factor<'_, f64>, known: &[Option<[u32; 2]>]| {
        let mut free = factor.scope.iter().copied().filter(|&variable| known[variable].is_none());
        let variable = free.next().filter(|_| free.next().is_none())?;
        let is_zero = |&state: &u32| {
            let state =
                |at: usize| known[factor.scope[at]].map_or(state, |[_, known]| known) as usize;
            factor.entry(domains, state) == f64::NEG_INFINITY
        };
        Some((variable, 1 - (0..2).find(is_zero)?))
    };
    if model.graph().forbids_any() {
        let incidence = nmrf_core::Incidence::new(model.graph());
        let mut pending = Vec::from_iter(0..model.factor_count());
        while let Some(factor) = pending.pop() {
            if let Some((variable, state)) = forced(model.graph().factor(factor), &known) {
                known[variable] = Some([2, state]);
                pending.extend(incidence.of(variable).iter().map(|slot| slot.factor()));
            }
        }
    }
    Ok(known)
}

/// The start of each variable's arcs, and the arcs, with parallel edges added up.
fn link(variables: usize, mut edges: Vec<([u32; 2], f64)>) -> (Vec<u32>, Vec<Arc>) {
    edges.sort_by_key(|&([u, v], _)| u64::from(u) << 32 | u64::from(v));
    edges.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    edges.retain(|&(_, weight)| weight != 0.0);
    let mut starts = vec![0_u32; variables + 1];
    edges.iter().flat_map(|&(ends, _)| ends).for_each(|end| starts[end as usize] += 1);
    (0..variables).for_each(|variable| starts[variable + 1] += starts[variable]);
    let mut arcs = vec![Arc::default(); 2 * edges.len()];
    for &([u, v], weight) in edges.iter().rev() {
        let [out, back] = [u, v].map(|end| {
            starts[end as usize] -= 1;
            starts[end as usize]
        });
        arcs[out as usize] = Arc { head: v, reverse: back, weight };
        arcs[back as usize] = Arc { head: u, reverse: out, weight };
    }
    (starts, arcs)
}
