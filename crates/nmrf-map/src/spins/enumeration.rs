//! The node state of an enumeration of spins.
//!
//! A passive spin gains the absolute value of its field. That is convex in the free spins, so a chord
//! over its range bounds it by a linear function, which adds to their fields. Each free spin then gains
//! at most its own field's absolute value, and their couplings at most the optimum of their doll.

use std::sync::Arc;

use nmrf_core::{Meter, Network, Stopped, Weight};
use nmrf_search::{Evaluation, Problem};
use pulp::Arch;

use super::ising::{Ising, SLOPE_BITS};

#[derive(Clone, Debug)]
pub(super) struct Enumeration {
    ising: Arc<Ising>,
    /// For the whole problem, the network that scores its leaves. A doll has none, and is scored in energy.
    network: Option<Arc<Network>>,
    /// The most that the couplings among the branched spins from each one on can gain.
    dolls: Vec<i64>,
    first: usize,
    /// The part of a row that is in play.
    width: usize,
    /// Whether flipping all spins changes no energy, so that the first need take one side only.
    is_symmetric: bool,
    spins: Vec<bool>,
    /// At each depth: the energy of the spins so far, every field, and how far the passive fields may still move.
    energies: Vec<i64>,
    fields: Vec<i32>,
    ranges: Arc<[i32]>,
    slopes: Vec<i16>,
    arch: Arch,
}

impl Enumeration {
    /// The couplings among the branched spins from `first` on, without fields.
    pub fn doll(ising: Arc<Ising>, dolls: Vec<i64>, first: usize) -> Self {
        Self {
            network: None,
            dolls,
            first,
            width: ising.passive_start,
            is_symmetric: true,
            spins: Vec::new(),
            energies: vec![0],
            fields: vec![0; (ising.branched + 1) * ising.width],
            ranges: Arc::new([]),
            slopes: Vec::new(),
            arch: Arch::new(),
            ising,
        }
    }

    pub fn whole(ising: Arc<Ising>, dolls: Vec<i64>, network: Arc<Network>) -> Self {
        let passive = ising.width - ising.passive_start;
        let mut ranges = vec![0; (ising.branched + 1) * passive];
        for spin in (0..ising.branched).rev() {
            for (at, &coupling) in ising.row(spin)[ising.passive_start..].iter().enumerate() {
                ranges[spin * passive + at] =
                    ranges[(spin + 1) * passive + at] + i32::from(coupling).abs();
            }
        }
        let mut whole = Self {
            network: Some(network),
            width: ising.width,
            is_symmetric: ising.is_symmetric,
            ranges: ranges.into(),
            slopes: vec![0; passive],
            ..Self::doll(ising, dolls, 0)
        };
        whole.fields[..whole.width].copy_from_slice(&whole.ising.fields);
        whole
    }

    /// The most energy that any completion has, and the side that the next spin leans to.
    #[inline(always)]
    fn energy_bound(&mut self) -> (i64, bool) {
        let (ising, depth) = (&*self.ising, self.spins.len());
        let next = self.first + depth;
        let (own, passive) =
            self.fields[depth * self.width..][..self.width].split_at(ising.passive_start);
        let known = self.energies[depth] + self.dolls[next];
        if passive.is_empty() {
            return (
                known + i64::from(own.iter().map(|field| field.abs()).sum::<i32>()),
                own.get(next) > Some(&0),
            );
        }
        let ranges = &self.ranges[next * passive.len()..][..passive.len()];
        let mut total = 0;
        for ((slope, &field), &range) in self.slopes.iter_mut().zip(passive).zip(ranges) {
            let ratio = (field << SLOPE_BITS) as f32 / field.abs().max(range).max(1) as f32;
            // Adding this leaves the rounded value in the low bits.
            *slope = (ratio + (3 << 22) as f32).to_bits() as i16;
            let rise = i32::from(*slope) * range;
            total += i64::from(
                (((field + range).abs() << SLOPE_BITS) - rise)
                    .max(((field - range).abs() << SLOPE_BITS) + rise),
            );
        }
        let mut pull = 0;
        for spin in (next..ising.branched).rev() {
            let row = ising.row(spin)[ising.passive_start..].iter().zip(&self.slopes);
            pull = (own[spin] << SLOPE_BITS)
                + row
                    .map(|(&coupling, &slope)| i32::from(coupling) * i32::from(slope))
                    .sum::<i32>();
            total += i64::from(pull.abs());
        }
        (known + (total >> SLOPE_BITS), pull > 0)
    }

    /// The best assignment at a leaf. Passive spins choose by the exact tables, as their fields are rounded.
    fn complete(&self, network: &Network) -> Vec<usize> {
        let mut assignment = vec![0; network.variable_count()];
        let (branched, passive) = self.ising.variables.split_at(self.ising.branched);
        branched
            .iter()
            .zip(&self.spins)
            .for_each(|(&variable, &up)| assignment[variable] = up.into());
        let mut scores: Vec<[Weight; 2]> = (0..assignment.len())
            .map(|variable| [0, 1].map(|state| network.unary(variable)[state]))
            .collect();
        for factor in
            network.graph.factors().filter(|factor| factor.scope.len() == 2 && !passive.is_empty())
        {
            for (position, state) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let entry = factor.entry(network.domains(), |at| {
                    if at == position { state } else { assignment[factor.scope[at]] }
                });
                let score = &mut scores[factor.scope[position]][state];
                *score = nmrf_core::sum(*score, entry);
            }
        }
        passive.iter().for_each(|&variable| {
            assignment[variable] = usize::from(scores[variable][1] > scores[variable][0])
        });
        assignment
    }
}

impl Problem for Enumeration {
    type Decision = bool;
    type Solution = Vec<usize>;

    #[inline]
    fn push(&mut self, up: bool) {
        let depth = self.spins.len();
        let (spin, sign) = (self.first + depth, if up { 1 } else { -1 });
        let (old, new) =
            self.fields[depth * self.width..][..2 * self.width].split_at_mut(self.width);
        self.arch.dispatch(
            #[inline(always)]
            || {
                for ((new, old), &coupling) in new.iter_mut().zip(&*old).zip(self.ising.row(spin)) {
                    *new = old + i32::from(sign * coupling);
                }
            },
        );
        // A spin that is set has no field left, so bounds can sum over whole rows.
        new[spin] = 0;
        self.energies.push(self.energies[depth] + i64::from(sign) * i64::from(old[spin]));
        self.spins.push(up);
    }

    #[inline]
    fn pop(&mut self) {
        self.spins.pop();
        self.energies.pop();
    }

    #[inline]
    fn evaluate(
        &mut self,
        threshold: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Evaluation<Self>, Stopped> {
        if self.is_symmetric && self.spins.first() == Some(&true) {
            return Ok(Evaluation::Pruned);
        }
        let free = self.ising.branched - self.first - self.spins.len();
        meter.count(24 + self.width / 2 + free * self.slopes.len() / 16);
        let (energy, up) = self.arch.dispatch(
            #[inline(always)]
            || self.energy_bound(),
        );
        let bound = if self.network.is_some() { self.ising.score_bound(energy) } else { energy };
        Ok(match &self.network {
            _ if bound <= threshold => Evaluation::Pruned,
            _ if free > 0 => Evaluation::Open { bound, children: [up, !up], found: None },
            None => Evaluation::Solved(Vec::new(), energy),
            Some(network) => {
                meter.count(16 * network.graph.factor_count());
                let mut assignment = self.complete(network);
                let mut score = network.score(&assignment);
                // The factors that were left out need not be symmetric.
                if self.is_symmetric {
                    let mirror: Vec<usize> = assignment.iter().map(|state| 1 - state).collect();
                    if network.score(&mirror) > score {
                        score = network.score(&mirror);
                        assignment = mirror;
                    }
                }
                Evaluation::Solved(assignment, score)
            }
        })
    }
}
