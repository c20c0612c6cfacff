//! Ordered labels as binary variables: one for each threshold that a label may reach.
//!
//! The second differences of a table couple the thresholds of its variables. If they all have one
//! sign the table is submodular, or is so with one order reversed, which is a matter of balance.

use nmrf_core::{Incidence, Meter, Network, Weight, is_forbidden};
use nmrf_flow::INFINITE;

use super::{BinaryNetwork, Coupling, Cut, atom};

/// A coupling is held once here and twice as an arc.
const BYTES_PER_COUPLING: usize = 48;

/// A pairwise network, written on the thresholds of its variables' live states.
///
/// # References
///
/// Schlesinger and Flach, "Transforming an arbitrary minsum problem into a binary one".
/// Schlesinger, "Exact solution of permuted submodular minsum problems".
#[derive(Clone, Debug)]
pub struct Thresholds {
    /// The network on the thresholds. A variable with two live states has just one.
    pub binary: BinaryNetwork,
    orders: Orders,
}

/// The live states of each variable, from first to last.
#[derive(Clone, Debug)]
struct Orders {
    starts: Vec<usize>,
    states: Vec<u32>,
}

/// Why the network was not written in some orders.
enum Misfit {
    /// This factor's second differences have both signs.
    Mixed(usize),
    Hopeless,
}

impl Thresholds {
    /// `network` on thresholds, if it is pairwise and some order of each variable's states gives
    /// every table second differences of one sign. Only two-by-two tables may forbid entries.
    /// Differences up to `residue` count as zero, and bounds allow for that.
    ///
    /// The time is linear in the live entries, and the first table that does not fit ends it. The
    /// result is also `None` if the meter stops, or the couplings would not fit in its memory.
    pub fn new(network: &Network, residue: Weight, meter: &mut Meter<'_>) -> Option<Self> {
        (network.graph.slot_variables().len() == 2 * network.graph.factor_count()).then_some(())?;
        let mut orders = Orders::natural(network)?;
        let binary = match orders.write(network, residue, meter) {
            Ok(binary) => binary,
            Err(Misfit::Hopeless) => return None,
            Err(Misfit::Mixed(factor)) => {
                // If this table has no good orders of its own, the others need not be looked at.
                for &variable in network.graph.scope(factor) {
                    orders.sort(network, variable, &[factor], meter)?;
                }
                let mut trial = BinaryNetwork::new(orders.threshold_count(), 0, residue);
                orders.write_factor(network, factor, &mut trial, &mut Vec::new(), meter).ok()?;
                let incidence = Incidence::new(&network.graph);
                for variable in 0..network.variable_count() {
                    let factors =
                        Vec::from_iter(incidence.of(variable).iter().map(|slot| slot.factor()));
                    orders.sort(network, variable, &factors, meter)?;
                }
                orders.write(network, residue, meter).ok()?
            }
        };
        Some(Self { binary, orders })
    }

    /// Whether no variable has more than two live states.
    pub fn is_binary(&self) -> bool {
        self.orders.starts.windows(2).all(|ends| ends[1] - ends[0] <= 2)
    }

    /// The assignment that `cut` stands for, and its bound.
    pub fn lift(&self, cut: &Cut) -> (Vec<usize>, Weight) {
        (self.decode(|at| Some(cut.values[at])).flatten().collect(), cut.bound)
    }

    /// The state of each variable whose thresholds all have a `value`.
    pub fn decode(
        &self,
        value: impl Fn(usize) -> Option<bool>,
    ) -> impl Iterator<Item = Option<usize>> {
        (0..self.orders.starts.len() - 1).map(move |variable| {
            let (states, first) = (self.orders.of(variable), self.orders.first_threshold(variable));
            let reached = (first..first + states.len() - 1)
                .map(|threshold| value(threshold).map(usize::from));
            Some(states[reached.sum::<Option<usize>>()?] as usize)
        })
    }
}

impl Orders {
    fn natural(network: &Network) -> Option<Self> {
        let mut orders =
            Self { starts: vec![0], states: Vec::with_capacity(network.unaries().len()) };
        for variable in 0..network.variable_count() {
            orders.states.extend(network.live_states(variable).map(|state| state as u32));
            (orders.states.len() > orders.starts[variable]).then_some(())?;
            orders.starts.push(orders.states.len());
        }
        Some(orders)
    }

    fn of(&self, variable: usize) -> &[u32] {
        &self.states[self.starts[variable]..self.starts[variable + 1]]
    }

    fn first_threshold(&self, variable: usize) -> usize {
        self.starts[variable] - variable
    }

    fn threshold_count(&self) -> usize {
        self.first_threshold(self.starts.len() - 1)
    }

    fn write(
        &self,
        network: &Network,
        residue: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<BinaryNetwork, Misfit> {
        let mut binary = BinaryNetwork::new(self.threshold_count(), network.constant, residue);
        let mut table = Vec::new();
        for factor in 0..network.graph.factor_count() {
            self.write_factor(network, factor, &mut binary, &mut table, meter)?;
            if binary.couplings.len() * BYTES_PER_COUPLING > meter.room() {
                return Err(Misfit::Hopeless);
            }
        }
        for variable in 0..network.variable_count() {
            let (states, first) = (self.of(variable), self.first_threshold(variable));
            let score = |at: usize| network.unary(variable)[states[at] as usize];
            binary.constant += i128::from(score(0));
            (1..states.len())
                .for_each(|at| binary.gains[first + at - 1] += score(at) - score(at - 1));
            binary.couplings.extend((first + 1..first + states.len() - 1).map(|upper| Coupling {
                atoms: [atom(upper, true), atom(upper - 1, true)],
                strength: INFINITE,
            }));
        }
        let supply: u128 = binary.gains.iter().map(|gain| u128::from(gain.unsigned_abs())).sum();
        if supply < 1 << 60 { Ok(binary) } else { Err(Misfit::Hopeless) }
    }

    /// Reads the live entries of `factor` in these orders, with a row for each state at `position`.
    fn read(
        &self,
        network: &Network,
        (factor, position): (usize, usize),
        table: &mut Vec<Weight>,
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        let factor = network.graph.factor(factor);
        let [rows, columns] = [position, 1 - position].map(|at| self.of(factor.scope[at]));
        // A table that is not dense may stand for far more entries than it stores.
        let size = rows.len() * columns.len();
        let listed = factor.listing_size(network.domains()) + rows.len() + columns.len();
        if size > meter.tuning().threshold_table.max(meter.tuning().threshold_growth * listed) {
            return None;
        }
        meter.tick(size).ok()?;
        table.clear();
        for &row in rows {
            table.extend(columns.iter().map(|&column| {
                factor.entry(
                    network.domains(),
                    |at| if at == position { row } else { column } as usize,
                )
            }));
        }
        Some(())
    }

    fn write_factor(
        &self,
        network: &Network,
        factor: usize,
        binary: &mut BinaryNetwork,
        table: &mut Vec<Weight>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Misfit> {
        let view = network.graph.factor(factor);
        let [(u, height), (v, width)] =
            [0, 1].map(|at| (self.first_threshold(view.scope[at]), self.of(view.scope[at]).len()));
        if let Some([same, different]) = view.table.as_potts()
            && same != different
            && height.min(width) > 3
        {
            return Err(Misfit::Hopeless);
        }
        self.read(network, (factor, 0), table, meter).ok_or(Misfit::Hopeless)?;
        if let (2, &[a, b, c, d]) = (width, &table[..]) {
            return binary.add_table([u, v], [a, b, c, d]).ok_or(Misfit::Hopeless);
        }
        if table.iter().copied().any(is_forbidden) {
            return Err(Misfit::Hopeless);
        }
        binary.constant += i128::from(table[0]);
        (1..width).for_each(|at| binary.gains[v + at - 1] += table[at] - table[at - 1]);
        // The residue that is dropped adds up over the rectangle that each entry spans.
        let (mut sign, mut residues, mut span) = (0, vec![0; width], [0; 2]);
        for row in 1..height {
            let (above, here) = table[(row - 1) * width..][..2 * width].split_at(width);
            binary.gains[u + row - 1] += here[0] - above[0];
            let mut residue = 0;
            for at in 1..width {
                match here[at] + above[at - 1] - here[at - 1] - above[at] {
                    product if product.abs() <= binary.residue => residue += product,
                    product if product.signum() == -sign => return Err(Misfit::Mixed(factor)),
                    product => {
                        sign = product.signum();
                        binary.add_product([u + row - 1, v + at - 1], product);
                    }
                }
                residues[at] += residue;
                span = [span[0].min(residues[at]), span[1].max(residues[at])];
            }
        }
        binary.drop_residue(span);
        Ok(())
    }

    /// Puts the states of `variable` in the order that makes `factors` submodular, if there is one.
    ///
    /// The difference of two rows of such a table is monotone, so its range is a distance along the
    /// order. The state farthest from any other is an end, and the rest follow by their distance.
    fn sort(
        &mut self,
        network: &Network,
        variable: usize,
        factors: &[usize],
        meter: &mut Meter<'_>,
    ) -> Option<()> {
        let count = self.of(variable).len();
        if count <= 2 {
            return Some(());
        }
        let mut tables = vec![Vec::new(); factors.len()];
        for (&factor, table) in factors.iter().zip(&mut tables) {
            let position = usize::from(network.graph.scope(factor)[1] == variable);
            self.read(network, (factor, position), table, meter)?;
            (!table.iter().copied().any(is_forbidden)).then_some(())?;
        }
        let distance = |from: usize, to: usize| -> Weight {
            let range = |table: &Vec<Weight>| {
                let row = |at: usize| &table[at * (table.len() / count)..][..table.len() / count];
                let differences = row(from).iter().zip(row(to)).map(|(a, b)| a - b);
                differences.clone().max().unwrap_or(0) - differences.min().unwrap_or(0)
            };
            tables.iter().map(range).sum()
        };
        let end = (0..count).max_by_key(|&at| distance(0, at))?;
        let states = &mut self.states[self.starts[variable]..][..count];
        let mut keyed = Vec::from_iter((0..count).map(|at| (distance(end, at), states[at])));
        keyed.sort_unstable();
        states.iter_mut().zip(keyed).for_each(|(state, (_, sorted))| *state = sorted);
        Some(())
    }
}
