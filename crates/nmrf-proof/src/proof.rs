//! A proof as a solver hands it over: the steps, and the head that says what they are about.

use std::io::{self, Write};

use nmrf_core::{Evidence, Log, Model, Outcome, Quantization, Weight};

use crate::VERSION;

/// A proof of an [`Outcome`], held in memory. [`check`](crate::check()) reads what it writes.
#[derive(Clone, Debug)]
pub struct Proof {
    head: String,
    steps: Log,
}

impl Proof {
    /// The proof of `outcome`, whose `steps` show `bound` for the network that `quantization` made.
    #[doc(hidden)]
    pub fn new(
        (model, evidence): (&Model, &Evidence),
        outcome: &Outcome<Vec<usize>>,
        quantization: &Quantization,
        (bound, mut steps): (Weight, Log),
    ) -> Self {
        let list = |numbers: &mut dyn Iterator<Item = usize>| -> String {
            numbers.map(|number| format!(" {number}")).collect()
        };
        let mut lines = vec![
            format!("nmrf-proof {VERSION}"),
            format!("model {} {}", model.variable_count(), model.factor_count()),
            format!("evidence{}", list(&mut evidence.iter().flat_map(<[usize; 2]>::from))),
            format!("rounding {} {:e}", quantization.scale().exponent(), quantization.reach()),
            format!("claim {}", outcome.status()),
        ];
        lines.extend(outcome.bound().map(|_| format!("at-most {bound}")));
        if let Some(solution) = outcome.solution() {
            lines.push(format!("solution{}", list(&mut solution.iter().copied())));
            lines.push(format!("value {:e}", model.score(solution)));
        }
        steps.end();
        Self { head: lines.join("\n"), steps }
    }

    /// Writes the proof as text.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        self.text().into_iter().try_for_each(|text| output.write_all(text))
    }

    /// The text that [`write`](Self::write) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.text().concat()
    }

    fn text(&self) -> [&[u8]; 3] {
        [self.head.as_bytes(), self.steps.as_bytes(), b"\n"]
    }
}
