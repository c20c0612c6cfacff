//! Finds the most probable reason why a car does not start, as evidence comes in.
//!
//!     cargo run --example diagnosis

use std::error::Error;

use nmrf::{Budget, Evidence, Model, Options, Table};

fn car() -> Result<Model, nmrf::ModelError> {
    let mut model = Model::new();
    let battery = model.add_named_variable("battery", ["charged", "flat"])?;
    let tank = model.add_named_variable("tank", ["filled", "empty"])?;
    let lights = model.add_named_variable("lights", ["bright", "dim"])?;
    let gauge = model.add_named_variable("gauge", ["up", "down"])?;
    let engine = model.add_named_variable("engine", ["starts", "silent"])?;
    // The last variable of each scope changes fastest, so each pair of numbers adds up to one.
    let tables: [(&[usize], &[f64]); 5] = [
        (&[battery], &[0.95, 0.05]),
        (&[tank], &[0.97, 0.03]),
        (&[battery, lights], &[0.98, 0.02, 0.05, 0.95]),
        (&[battery, tank, gauge], &[0.96, 0.04, 0.03, 0.97, 0.1, 0.9, 0.01, 0.99]),
        (&[battery, tank, engine], &[0.99, 0.01, 0.0, 1.0, 0.05, 0.95, 0.0, 1.0]),
    ];
    for (scope, probabilities) in tables {
        model.add_factor(scope, Table::probabilities(probabilities))?;
    }
    Ok(model)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (model, mut evidence) = (car()?, Evidence::new());
    for (variable, state) in [("engine", "silent"), ("lights", "bright")] {
        evidence.observe_named(&model, variable, state)?;
        let outcome = nmrf::map(&model, &evidence, &Options::default(), &Budget::default());
        let (states, value) =
            outcome.solution().zip(outcome.value()).ok_or("impossible evidence")?;
        println!(
            "With {variable} {state} ({}, probability {:.4}):",
            outcome.status(),
            value.to_f64().exp()
        );
        for (variable, &state) in states.iter().enumerate() {
            println!(
                "  {:8} {}",
                model.variable_label(variable),
                model.state_label(variable, state)
            );
        }
    }
    print!("\n{}", nmrf::explain(&model, &evidence, &Budget::default()).display(&model));
    Ok(())
}
