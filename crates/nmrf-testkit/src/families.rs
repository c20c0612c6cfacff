//! Models with the structure of real applications, at any size.

use nmrf_core::{Model, Table, Unit, table_size};

use crate::Rng;

/// A draw from the standard normal distribution.
pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// A model with these numbers of states and no factors.
pub fn blank(domains: impl IntoIterator<Item = usize>) -> Model {
    let mut model = Model::new();
    domains.into_iter().for_each(|states| _ = model.add_variable(states).expect("a valid domain"));
    model
}

/// Adds a dense factor whose log-potentials `entry` gives for each index in turn.
pub fn add_dense(model: &mut Model, scope: &[usize], entry: impl FnMut(usize) -> f64) {
    let entries: Vec<f64> = (0..table_size(model.domains(), scope)).map(entry).collect();
    model.add_factor(scope, Table::log_potentials(&entries)).expect("a valid factor");
}

/// The pairs of neighbours in a square grid.
pub fn grid_edges(side: usize) -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..side * side).flat_map(move |at| {
        let right = (at % side + 1 < side).then_some([at, at + 1]);
        right.into_iter().chain((at + side < side * side).then_some([at, at + side]))
    })
}

/// Denoising an image of concentric rings with `labels` levels: squared-error unaries on Gaussian
/// noise of deviation 0.6, and one Potts table for all neighbours.
pub fn rings(rng: &mut Rng, side: usize, labels: usize, smoothness: f64) -> Model {
    let mut model = blank(vec![labels; side * side]);
    let centered = |coordinate: usize| coordinate as f64 / side as f64 - 0.5;
    for pixel in 0..side * side {
        let level = (centered(pixel % side).hypot(centered(pixel / side)) * 14.0) as usize % labels;
        let seen = level as f64 + 0.6 * normal(rng);
        add_dense(&mut model, &[pixel], |label| -(seen - label as f64).powi(2));
    }
    let mut first = None;
    for pair in grid_edges(side) {
        let added = match first {
            Some(like) => model.add_shared_factor(&pair, like),
            None => model.add_factor(&pair, Table::potts(Unit::Cost, 0.0, smoothness)),
        };
        first = Some(added.expect("a valid factor"));
    }
    model
}

/// Like a protein's side chains: residues at random places in a box, each with up to `rotamers`
/// tips around it, that attract at a short distance and clash at a shorter one.
pub fn side_chains(rng: &mut Rng, residues: usize, rotamers: usize) -> Model {
    let side = (residues as f64).cbrt().ceil() as usize;
    let mut jitter =
        |point: [f64; 3], spread: f64| point.map(|coordinate| coordinate + spread * normal(rng));
    let places: Vec<_> = (0..residues)
        .map(|at| {
            jitter([at % side, at / side % side, at / side / side].map(|cell| cell as f64), 0.1)
        })
        .collect();
    let tips = |(at, &place): (usize, &[f64; 3])| {
        (0..[3, 9, rotamers / 3, rotamers][at * 7 % 11 % 4].max(1))
            .map(|_| jitter(place, 0.25))
            .collect()
    };
    let tips: Vec<Vec<[f64; 3]>> = places.iter().enumerate().map(tips).collect();
    let distance = |a: [f64; 3], b: [f64; 3]| {
        (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
    };
    let mut model = blank(tips.iter().map(Vec::len));
    for a in 0..residues {
        add_dense(&mut model, &[a], |_| -3.0 * rng.f64());
        for b in (0..a).filter(|&b| distance(places[a], places[b]) < 1.25) {
            add_dense(&mut model, &[b, a], |index| {
                let closeness = (0.7
                    / distance(tips[b][index / tips[a].len()], tips[a][index % tips[a].len()]))
                .powi(6);
                (0.5 * closeness - 0.25 * closeness * closeness).max(-10.0)
            });
        }
    }
    model
}

/// A Bayesian network in which each variable has up to three parents among the `window` before it.
/// About a fifth of the probabilities are zero.
pub fn bayesian_network(rng: &mut Rng, variables: usize, window: usize) -> Model {
    let mut model = blank((0..variables).map(|_| rng.usize(2..=4)));
    for child in 0..variables {
        let mut scope = rng.choose_multiple(child.saturating_sub(window)..child, 3);
        scope.truncate(rng.usize(1..=3));
        scope.push(child);
        let mut entries = vec![0.0; table_size(model.domains(), &scope)];
        for row in entries.chunks_mut(model.domains()[child]) {
            row.fill_with(|| if rng.u8(..4) == 0 { 0.0 } else { rng.f64().powi(3) });
            row[rng.usize(..row.len())] += 0.1;
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|entry| *entry /= total);
        }
        model.add_factor(&scope, Table::probabilities(&entries)).expect("a valid factor");
    }
    model
}

/// Spins with Gaussian couplings on `edges`, and Gaussian fields of deviation `field`.
pub fn spin_glass(
    rng: &mut Rng,
    spins: usize,
    edges: impl IntoIterator<Item = [usize; 2]>,
    field: f64,
) -> Model {
    let mut model = blank(vec![2; spins]);
    for spin in (0..spins).filter(|_| field > 0.0) {
        let strength = field * normal(rng);
        add_dense(&mut model, &[spin], |state| [-strength, strength][state]);
    }
    for pair in edges {
        let coupling = normal(rng);
        add_dense(&mut model, &pair, |index| [coupling, -coupling, -coupling, coupling][index]);
    }
    model
}

/// Complete random clusters of seven variables with three states. Some share a variable with an earlier one.
pub fn mixed_clusters(rng: &mut Rng, clusters: usize) -> Model {
    let mut model = Model::new();
    for _ in 0..clusters {
        let mut members: Vec<usize> =
            rng.choice(0..model.variable_count()).filter(|_| rng.bool()).into_iter().collect();
        members.extend((0..7).map(|_| model.add_variable(3).expect("a valid domain")));
        for (at, &first) in members.iter().enumerate() {
            members[..at]
                .iter()
                .for_each(|&second| add_dense(&mut model, &[first, second], |_| normal(rng)));
        }
    }
    model
}

/// Up to 60 variables whose factors span no more than the width that is returned. Calm, attractive
/// stretches alternate with frustrated ones, and gaps leave components and cut variables.
pub fn banded(rng: &mut Rng) -> (Model, usize) {
    let (count, states, width) = (rng.usize(20..=60), rng.usize(2..=3), rng.usize(3..=4));
    let mut model = blank(vec![states; count]);
    let grain = [1.0, 0.1, 1e-9][rng.usize(..3)];
    let zeros = [0.0, 0.0, 0.02][rng.usize(..3)];
    let (mut start, mut calm) = (0, true);
    for variable in 0..count {
        calm ^= rng.u8(..if calm { 16 } else { 5 }) == 0;
        let draw = |rng: &mut Rng, spread: f64| {
            if rng.f64() < zeros {
                f64::NEG_INFINITY
            } else {
                (spread * normal(rng) / grain).round() * grain
            }
        };
        add_dense(&mut model, &[variable], |_| draw(rng, 1.0));
        let first = variable.saturating_sub(width).max(start);
        for other in first..variable {
            match rng.u8(..10) {
                _ if calm => {
                    _ = model
                        .add_factor(&[other, variable], Table::potts(Unit::Cost, 0.0, 1.0))
                        .expect("a valid factor")
                }
                0 if other > first => {
                    add_dense(&mut model, &[variable, first, other], |_| draw(rng, 2.0))
                }
                _ => add_dense(&mut model, &[other, variable], |_| draw(rng, 2.0)),
            }
        }
        if rng.u8(..14) == 0 {
            start = variable + rng.usize(0..=1);
        }
    }
    (model, width)
}

/// Like scheduling photographs: state 0 skips a task and gains nothing, and each pair of the other
/// states of two tasks is forbidden with probability `density`.
pub fn exclusions(rng: &mut Rng, tasks: usize, states: usize, density: f64) -> Model {
    let mut model = blank(vec![states; tasks]);
    for task in 0..tasks {
        let worth = f64::from(rng.u8(1..=5));
        add_dense(&mut model, &[task], |state| if state == 0 { 0.0 } else { worth });
        for other in 0..task {
            let mut clashes = |index: usize| {
                index >= states && !index.is_multiple_of(states) && rng.f64() < density
            };
            add_dense(&mut model, &[other, task], |index| {
                if clashes(index) { f64::NEG_INFINITY } else { 0.0 }
            });
        }
    }
    model
}
