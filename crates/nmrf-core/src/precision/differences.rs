//! Finds the finest scale at which the scores of a problem differ.

use super::Tolerance;
use crate::Model;

/// Sorted differences belong to one *level* until one is this many times the last.
const LEVEL_STEP: f64 = 32.0;
/// A level with no more than one in this many of the differences is a tail of negligible terms.
const RAREST_LEVEL: usize = 16;
/// Differences between differences count if they make the grain this many times finer. Less may be chance.
const LEAST_GAIN: f64 = 1024.0;
/// How often differences are taken again. Twice sees through whole multiples of one penalty.
const DEPTH: usize = 2;
/// The factors that are drawn from a model, in each of two ways, and the entries from them all.
const FACTORS: usize = 96;
const ENTRIES: usize = 256;
/// The golden ratio's fraction, in 64 bits.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, Debug)]
struct Difference {
    size: f64,
    /// What the last digits of the user's floats can account for.
    noise: f64,
}

/// A sample of the differences between scores that compete, from which their *grain* follows.
///
/// Penalties and ordinary scores form separate levels of size, and the grain is the lower quartile of
/// the lowest level that is not rare. If small scores were added onto penalties, all differences are
/// large, but lie in tight clusters: then the grain is found in the same way among the spaces between them.
#[derive(Clone, Debug, Default)]
pub struct Differences(Vec<Difference>);

impl Differences {
    /// The positions of at most `most` of `count` items, spread evenly but with no period.
    pub fn positions(count: usize, most: usize) -> impl Iterator<Item = usize> {
        (0..count.min(most)).map(move |draw| {
            if count <= most {
                return draw;
            }
            ((u128::from(GOLDEN.wrapping_mul(draw as u64)) * count as u128) >> 64) as usize
        })
    }

    /// Notes the sum of `terms`, which is a difference between scores, unless one is forbidden.
    pub fn add<const N: usize>(&mut self, terms: [f64; N]) {
        let size = crate::accurate_sum(terms).abs();
        let noise = 2.0 * f64::EPSILON * terms.iter().map(|term| term.abs()).sum::<f64>();
        if size.is_finite() && size > 0.0 {
            self.0.push(Difference { size, noise });
        }
    }

    /// Notes how far the runner-up, and about `most` more of `scores`, are below the best of them.
    pub fn add_losses(&mut self, scores: impl Iterator<Item = f64> + Clone, most: usize) {
        let (mut best, mut second, mut count) = (f64::NEG_INFINITY, f64::NEG_INFINITY, 0_usize);
        scores.clone().for_each(|score| {
            count += 1;
            if score > best {
                (best, second) = (score, best);
            } else if score < best && score > second {
                second = score;
            }
        });
        if count > most {
            self.add([best, -second]);
        }
        for position in Self::positions(count, most) {
            if let Some(score) = scores.clone().nth(position) {
                self.add([best, -score]);
            }
        }
    }

    /// Notes about `most` differences in a matrix that no constants on its rows and columns can change.
    pub fn add_interactions(&mut self, matrix: &[f64], width: usize, most: usize) {
        if width < 2 || matrix.len() <= width {
            return;
        }
        for position in Self::positions((matrix.len() / width - 1) * (width - 1), most) {
            let corner = position / (width - 1) * width + position % (width - 1);
            let below = corner + width;
            self.add([matrix[corner], -matrix[corner + 1], -matrix[below], matrix[below + 1]]);
        }
    }

    /// The tolerance of a problem on this many variables.
    pub fn tolerance(self, variables: usize) -> Tolerance {
        let largest = self.0.iter().map(|difference| difference.size).max_by(f64::total_cmp);
        let mut sizes = distinct(self.0);
        let mut grain = lowest_level(&sizes).or(largest).unwrap_or(f64::INFINITY);
        let least = sizes.first().map_or(0.0, |difference| difference.size);
        // Spaces shrink as the sample grows, which this makes up for.
        let mut crowding = 1.0;
        for _ in 0..DEPTH {
            crowding *= sizes.len() as f64;
            let spaces = sizes.windows(2).map(|pair| Difference {
                size: pair[1].size - pair[0].size,
                noise: pair[0].noise + pair[1].noise,
            });
            sizes = distinct(spaces.collect());
            if let Some(space) = lowest_level(&sizes)
                && LEAST_GAIN * crowding * space < grain
            {
                grain = crowding * space;
            }
        }
        Tolerance {
            grain,
            variables: variables.max(1) as f64,
            least,
            largest: largest.unwrap_or(0.0),
            ..Tolerance::default()
        }
    }
}

/// In ascending order, without those that only noise tells from zero or from the one before.
fn distinct(mut differences: Vec<Difference>) -> Vec<Difference> {
    differences.retain(|difference| difference.size > difference.noise);
    differences.sort_unstable_by_key(|difference| difference.size.to_bits());
    differences.dedup_by(|next, kept| next.size - kept.size <= next.noise + kept.noise);
    differences
}

fn lowest_level(sorted: &[Difference]) -> Option<f64> {
    let mut levels = sorted.chunk_by(|lower, higher| higher.size <= LEVEL_STEP * lower.size);
    let level = levels.find(|level| RAREST_LEVEL * level.len() > sorted.len()).unwrap_or(sorted);
    level.get(level.len() / 4).map(|difference| difference.size)
}

impl Tolerance {
    /// That of `model`, from a sample of its tables.
    pub fn of_model(model: &Model) -> Self {
        let graph = model.graph();
        let mut factors = Vec::from_iter(Differences::positions(graph.factor_count(), FACTORS));
        if model.has_probabilities() {
            return of_probabilities(model, &factors);
        }
        if graph.factor_count() > FACTORS {
            let unusual = unusual_factors(model);
            factors.extend(Differences::positions(unusual.len(), FACTORS).map(|at| unusual[at]));
        }
        let most = (ENTRIES / factors.len().max(1)).max(4);
        factors.sort_by_key(|&factor| graph.table_index(factor));
        factors.dedup_by_key(|factor| graph.table_index(*factor));
        let mut differences = Differences::default();
        for &index in &factors {
            let factor = graph.factor(index);
            differences.add_losses(factor.table.scores(), most);
            if let (Some(entries), Some(&last)) = (factor.table.as_dense(), factor.scope.last()) {
                differences.add_interactions(entries, model.domains()[last], most / 2);
            }
        }
        let tolerance = differences.tolerance(model.variable_count());
        if tolerance.grain < 1e-3 && model.is_bayesian_network() {
            return tolerance.for_probabilities();
        }
        tolerance
    }
}

/// Only the largest difference is needed, and the first table mostly settles it.
fn of_probabilities(model: &Model, factors: &[usize]) -> Tolerance {
    let (graph, mut largest) = (model.graph(), 0.0_f64);
    for &factor in factors {
        if let Some([worst, best]) = graph.factor(factor).table.allowed_range() {
            largest = largest.max(best - worst);
        }
        if largest >= 1.0 {
            break;
        }
    }
    let variables = model.variable_count().max(1) as f64;
    Tolerance { variables, largest, ..Tolerance::default() }.for_probabilities()
}

/// The factors that do not look like a recent one. A few ordinary tables among a great many copies of
/// one penalty are all here.
fn unusual_factors(model: &Model) -> Vec<usize> {
    let (graph, mut recent, mut unusual) = (model.graph(), [0_u64; 64], Vec::new());
    // Of a large model, a part is enough.
    for factor in Differences::positions(graph.factor_count(), 1 << 15) {
        let mut hash = 1_u64;
        for score in graph.factor(factor).table.scores().take(16) {
            hash = (hash.rotate_left(23) ^ score.to_bits()).wrapping_mul(GOLDEN);
        }
        if std::mem::replace(&mut recent[(hash >> 58) as usize], hash) != hash {
            unusual.push(factor);
        }
    }
    unusual
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grain(sizes: impl IntoIterator<Item = f64>) -> f64 {
        let mut differences = Differences::default();
        for size in sizes {
            differences.add([size]);
        }
        differences.tolerance(1).grain()
    }

    #[test]
    fn the_grain_is_that_of_the_scores_and_not_of_the_penalties() {
        let mut rng = fastrand::Rng::with_seed(1);
        let scores = Vec::from_iter((0..60).map(|_| rng.f64()));
        let beside =
            Vec::from_iter((0..400).map(|_| 1e12 * (1.0 + rng.f64())).chain(scores.clone()));
        let on_top = Vec::from_iter(scores.iter().map(|score| 1e11 + score));
        let multiples =
            Vec::from_iter(scores.iter().map(|score| 1e10 * f64::from(rng.u8(1..200)) + score));
        for sizes in [scores, beside, on_top, multiples] {
            for unit in [1e-15, 1.0, 1e15] {
                let grain = grain(sizes.iter().map(|size| unit * size)) / unit;
                assert!((0.01..500.0).contains(&grain), "{grain} for {sizes:?}");
            }
        }
    }

    #[test]
    fn negligible_terms_and_noise_are_no_grain() {
        let tenths = (1..40).flat_map(|count| [0.1 * f64::from(count), f64::from(count) / 10.0]);
        assert!(grain(tenths.chain([1e-13, 1e-40])) > 0.5);
        assert_eq!(grain([]), f64::INFINITY);
    }
}
