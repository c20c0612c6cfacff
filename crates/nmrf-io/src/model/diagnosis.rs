//! Tells from the sums of their rows whether pgmpy wrote the tables of a `BAYES` file.
//!
//! pgmpy lists the child slowest. Each table is read both ways, and the two fits are compared, since
//! no one allowance suits both a table that is rounded and one that holds rare events.

/// The evidence for pgmpy's order at which a file is refused: odds of about three to one. It is low,
/// as a false alarm costs a flag, and a miss gives a wrong answer.
const CONVINCING: f64 = 1.0;

/// What the tables so far say of their order.
#[derive(Default)]
pub(super) struct Diagnosis {
    /// Some table is a conditional distribution in the standard order alone.
    is_standard: bool,
    /// How many tables are conditional distributions with the child slowest, and how many are not.
    fitting: usize,
    unfitting: usize,
    /// The log of the odds on pgmpy's order.
    evidence: f64,
    /// The most evidence that one table gave, and the line of that table.
    strongest: f64,
    line: usize,
}

/// How close the rows of a table come to summing to 1, in one order.
struct Fit {
    worst: f64,
    /// The sum of the squared errors. It is never zero, so that two fits have a ratio.
    squares: f64,
}

impl Fit {
    fn new(sums: impl Iterator<Item = f64>, states: usize) -> Self {
        let noise = 2.0 * f64::EPSILON * states as f64;
        let mut fit = Self { worst: 0.0, squares: 0.0 };
        for sum in sums {
            let error = (sum - 1.0).abs().max(noise);
            fit.worst = fit.worst.max(error);
            fit.squares += error * error;
        }
        fit
    }
}

impl Diagnosis {
    /// Whether further tables could change the verdict.
    pub fn is_open(&self) -> bool {
        !self.is_standard
    }

    /// Looks at a table that starts on `line`, and whose child has this many `states`.
    pub fn inspect(&mut self, probabilities: &[f64], states: usize, line: usize) {
        let rows = probabilities.len() / states;
        let standard = Fit::new(probabilities.chunks(states).map(|row| row.iter().sum()), states);
        let strided = (0..rows).map(|row| probabilities[row..].iter().step_by(rows).sum());
        let transposed = Fit::new(strided, states);
        let rounding = rounding(probabilities, states);
        if transposed.worst > rounding {
            self.unfitting += 1;
            self.is_standard |= standard.worst <= rounding;
            return;
        }
        self.fitting += 1;
        let evidence = if standard.worst > rounding {
            f64::INFINITY
        } else {
            // The ratio of likelihoods, for normal errors of an unknown spread.
            0.5 * rows as f64 * (standard.squares / transposed.squares).ln()
        };
        self.evidence += evidence;
        if evidence > self.strongest {
            (self.strongest, self.line) = (evidence, line);
        }
    }

    /// The line of the most telling table, if pgmpy's order explains the file better.
    pub fn line_for_pgmpy(&self) -> Option<usize> {
        let is_likely = self.fitting > self.unfitting && self.evidence > CONVINCING;
        if is_likely && !self.is_standard { Some(self.line) } else { None }
    }
}

/// The most that rounding can have moved the sum of a row: half a last digit for each entry.
fn rounding(probabilities: &[f64], states: usize) -> f64 {
    let is_tenths = |probability: &f64| (10.0 * probability).round() / 10.0 == *probability;
    let is_whole = |probability: &f64| *probability == 0.0 || *probability == 1.0;
    let half_digit = if probabilities.iter().all(is_whole) {
        0.0
    } else if probabilities.iter().all(is_tenths) {
        0.049
    } else {
        0.005
    };
    // Tables that people type are a little further off.
    (half_digit * states as f64).max(0.02) + 1e-9
}
