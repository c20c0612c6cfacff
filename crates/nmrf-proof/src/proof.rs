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
        let mut head = format!("nmrf-proof {VERSION}");
        head += &format!("\nmodel {} {}", model.variable_count(), model.factor_count());
        head += "\nevidence";
        for (variable, state) in evidence.iter() {
            head += &format!(" {variable} {state}");
        }
        let exponent = quantization.scale().exponent();
        head += &format!("\nrounding {exponent} {:e}", quantization.reach());
        head += &format!("\nclaim {}", outcome.status());
        if outcome.bound().is_some() {
            head += &format!("\nat-most {bound}");
        }
        if let Some(solution) = outcome.solution() {
            head += "\nsolution";
            for state in solution {
                head += &format!(" {state}");
            }
            head += &format!("\nvalue {:e}", model.score(solution));
        }
        steps.end();
        Self { head, steps }
    }

    /// Writes the proof as text.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        for text in self.text() {
            output.write_all(text)?;
        }
        Ok(())
    }

    /// The text that [`write`](Self::write) writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.text().concat()
    }

    fn text(&self) -> [&[u8]; 3] {
        [self.head.as_bytes(), self.steps.as_bytes(), b"\n"]
    }
}
