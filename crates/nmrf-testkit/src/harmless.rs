//! Small additions to a model that leave its optimum as it is, but take it out of its class.

use nmrf_core::{Model, Table, Unit, advance};

use crate::Rng;
use crate::families::{add_dense, blank, normal};

/// The literals of a long clause, if the model has that many variables.
const LITERALS: usize = 30;

/// What is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    /// A hard clause on variables from all over the model.
    LongClause,
    /// A table of random losses on a variable and two of its neighbours.
    Triple,
    /// A state halfway between the two of a binary variable, so that neither dominates it.
    ThirdState,
    /// One more state for any variable, which is a little worse than its best in each table.
    WorseState,
}

impl Addition {
    /// Every addition.
    pub const ALL: [Self; 4] = [Self::LongClause, Self::Triple, Self::ThirdState, Self::WorseState];
}

/// `model` with `addition`, in which its optimum `best` loses nothing.
pub fn with_addition(rng: &mut Rng, model: &Model, best: &[usize], addition: Addition) -> Model {
    match addition {
        Addition::LongClause => with_clause(rng, model, best),
        Addition::Triple => with_triple(rng, model, best),
        Addition::ThirdState => {
            let binary = (0..model.variable_count()).filter(|&at| model.domains()[at] == 2);
            match rng.choice(Vec::from_iter(binary)) {
                Some(chosen) => with_state(model, chosen, |entry| (entry(0) + entry(1)) / 2.0),
                None => model.clone(),
            }
        }
        Addition::WorseState => {
            let chosen = rng.usize(..model.variable_count());
            with_state(model, chosen, |entry| entry(best[chosen]) - f64::from(rng.u8(..2)))
        }
    }
}

fn with_clause(rng: &mut Rng, model: &Model, best: &[usize]) -> Model {
    let (mut model, domains) = (model.clone(), model.domains());
    let scope = rng.choose_multiple((0..domains.len()).filter(|&at| domains[at] > 1), LITERALS);
    let mut tuple: Vec<usize> =
        scope.iter().map(|&variable| rng.usize(..domains[variable])).collect();
    tuple[0] = (best[scope[0]] + 1) % domains[scope[0]];
    let clause = Table::sparse(Unit::Cost, 0.0, &tuple, &[f64::INFINITY]);
    model.add_factor(&scope, clause).expect("a valid factor");
    model
}

fn with_triple(rng: &mut Rng, model: &Model, best: &[usize]) -> Model {
    let mut scope = vec![rng.usize(..model.variable_count())];
    while scope.len() < 3 {
        let touching = model
            .graph()
            .factors()
            .filter(|factor| factor.scope.iter().any(|at| scope.contains(at)));
        let neighbor =
            touching.flat_map(|factor| factor.scope).find(|at| !scope.contains(at)).copied();
        scope.push(
            neighbor.or_else(|| (0..3).find(|at| !scope.contains(at))).expect("three variables"),
        );
    }
    let spared =
        scope.iter().fold(0, |index, &variable| index * model.domains()[variable] + best[variable]);
    let mut model = model.clone();
    add_dense(
        &mut model,
        &scope,
        |index| if index == spared { 0.0 } else { -0.1 * normal(rng).abs() },
    );
    model
}

/// Gives `chosen` one more state. In each row of its tables, `score` gives that state's entry from those of the others.
fn with_state(
    model: &Model,
    chosen: usize,
    mut score: impl FnMut(&dyn Fn(usize) -> f64) -> f64,
) -> Model {
    let mut domains = model.domains().to_vec();
    let further = domains[chosen];
    domains[chosen] += 1;
    let mut wider = blank(domains.iter().copied());
    for factor in model.graph().factors() {
        let mut entries = Vec::new();
        let Some(place) = factor.scope.iter().position(|&variable| variable == chosen) else {
            let table = match factor.table.as_potts() {
                Some([same, different]) => Table::potts(Unit::LogPotential, same, different),
                None => {
                    factor.append_dense(model.domains(), &mut entries);
                    Table::log_potentials(&entries)
                }
            };
            wider.add_factor(factor.scope, table).expect("a valid factor");
            continue;
        };
        let mut tuple = vec![0; factor.scope.len()];
        add_dense(&mut wider, factor.scope, |_| {
            let entry_at = |state: usize| {
                let states = |at: usize| if factor.scope[at] == chosen { state } else { tuple[at] };
                factor.entry(model.domains(), states)
            };
            let entry =
                if tuple[place] == further { score(&entry_at) } else { entry_at(tuple[place]) };
            advance(&mut tuple, |position| domains[factor.scope[position]]);
            entry
        });
    }
    wider
}
