//! Mini-bucket elimination, and the lemmas that close its gap. The problem does not change.
//!
//! The *loss* of an assignment at a variable is the outputs of its bucket less the inputs. Each output is
//! an input of a later bucket or a part of the buckets' bound, so a score is that bound less all losses.
//! Outputs are projections of the inputs, so no loss is negative. The losses below a variable depend only
//! on its *context*, so a lemma about them serves whenever the context recurs.
//!
//! No input or output is positive. So where a bucket's inputs add up to less than `LOWEST`, the assignment
//! is hopeless, and any loss may be put down for it.

use std::rc::Rc;

use nmrf_core::Step;
use rustc_hash::FxHashMap;

use super::problem::Problem;
use super::reader::{Checked, Reader};
use super::score::{FORBIDDEN, LOWEST, Score, add, narrow};
use super::table::{Factor, Table, project, stride, union};

/// Losses deeper down the tree than this count as zero.
const DEEPEST: usize = 2048;
/// The loss of a hopeless assignment. No higher one is sought, so two losses can be added.
const TOTAL_LOSS: Score = -FORBIDDEN;

/// `buckets LOSS VARIABLE...`, and a line `bucket PART...` for each variable.
pub fn buckets(problem: &Problem, reader: &mut Reader<'_>) -> Checked<Score> {
    let target = problem.total - i128::from(reader.number()?);
    let order = reader.distinct(problem.domains.len())?;
    reader.require(order.len() == problem.domains.len(), "expected every variable")?;

    // From here on a variable is its place in the order, and one more is the root of all trees.
    let root = order.len();
    let mut domains = Vec::from_iter(order.iter().map(|&variable| problem.domains[variable]));
    domains.push(1);
    let mut waiting = vec![Vec::new(); root + 1];
    for mut factor in renumbered_factors(problem, &order) {
        factor.table = factor.dense_table(&domains, reader)?;
        send_to_bucket(factor, &mut waiting);
    }

    let mut buckets = Vec::from_iter((0..=root).map(|_| Bucket::default()));
    for variable in 0..root {
        let step = reader.step()?;
        reader.require(step == Step::Bucket, "expected `bucket`")?;
        let inputs = std::mem::take(&mut waiting[variable]);
        let outputs = eliminate(&inputs, &domains, reader)?;

        let (bucket, later) = buckets[variable..].split_first_mut().expect("the root is later");
        bucket.inputs = inputs.iter().map(|input| Term::new(input, variable, &domains)).collect();
        bucket.outputs =
            outputs.iter().map(|output| Term::new(output, variable, &domains)).collect();
        bucket.context = union(outputs.iter().map(|output| &output.scope).chain([&bucket.context]));
        reader.charge(2 * bucket.context.len())?;

        // The first of the context is the parent, which inherits the rest. So all of it lies above.
        let (&parent, inherited) = bucket.context.split_first().unwrap_or((&root, &[]));
        let parent = &mut later[parent - variable - 1];
        parent.context.extend(inherited);
        if outputs.len() > 1 || !bucket.children.is_empty() {
            parent.children.push(variable);
        }
        for output in outputs {
            send_to_bucket(output, &mut waiting);
        }
    }

    let mut bound = problem.total;
    for constant in &waiting[root] {
        bound += i128::from(constant.table.scores[0]);
    }
    let mut lemmas = Lemmas {
        buckets: &buckets,
        domains: &domains,
        states: vec![0; root + 1],
        known: FxHashMap::default(),
        capacity: reader.room / 8,
    };
    let enough = (bound - target).clamp(0, TOTAL_LOSS.into()) as Score;
    Ok(narrow(bound - i128::from(lemmas.least_loss(root, enough, 0, reader)?)))
}

/// The problem's factors and then its unary scores, with each variable as its place in `order`.
fn renumbered_factors(problem: &Problem, order: &[usize]) -> Vec<Factor> {
    let mut places = vec![0; order.len()];
    for (place, &variable) in order.iter().enumerate() {
        places[variable] = place;
    }
    let mut factors = Vec::with_capacity(problem.factors.len() + order.len());
    for factor in problem.factors.iter().flatten() {
        let scope = factor.scope.iter().map(|&variable| places[variable]).collect();
        factors.push(Factor::new(scope, Rc::clone(&factor.table)));
    }
    for (unary, &place) in problem.unaries.iter().zip(&places) {
        factors.push(Factor::dense(vec![place], unary.clone()));
    }
    factors
}

/// A factor waits for the first of its variables, and a constant for the root.
fn send_to_bucket(factor: Factor, waiting: &mut [Vec<Factor>]) {
    let first = factor.scope.iter().copied().min().unwrap_or(waiting.len() - 1);
    waiting[first].push(factor);
}

/// `bucket PART...`: divides `inputs`, and maximises their common first variable out of each part.
fn eliminate(
    inputs: &[Factor],
    domains: &[usize],
    reader: &mut Reader<'_>,
) -> Checked<Vec<Factor>> {
    let mut parts = vec![Vec::new(); inputs.len()];
    for input in inputs {
        parts[reader.index(inputs.len())?].push(input.clone());
    }
    parts.retain(|part| !part.is_empty());
    let scopes =
        Vec::from_iter(parts.iter().map(|part| union(part.iter().map(|factor| &factor.scope))));
    // There is a first part, as the variable's unary scores are an input.
    let mut shared = scopes[0].clone();
    shared.retain(|variable| scopes.iter().all(|scope| scope.contains(variable)));
    if scopes.iter().all(|scope| scope.len() > shared.len()) {
        reader.briefly(|reader| trade(&mut parts, &shared, domains, reader))?;
    }
    let mut outputs = Vec::with_capacity(parts.len());
    for (part, scope) in parts.iter().zip(&scopes) {
        outputs.push(project(part, scope[1..].to_vec(), domains, reader)?);
    }
    Ok(outputs)
}

/// Gives each part a table on the `shared` variables, after which all have an equal share of their best sum.
///
/// These tables add up to zero, except where the best sum is hopeless. So no score that matters changes.
fn trade(
    parts: &mut [Vec<Factor>],
    shared: &[usize],
    domains: &[usize],
    reader: &mut Reader<'_>,
) -> Checked {
    let mut marginals = Vec::with_capacity(parts.len());
    for part in parts.iter() {
        marginals.push(project(part, shared.to_vec(), domains, reader)?);
    }
    let totals = project(&marginals, shared.to_vec(), domains, reader)?.table;
    let count = parts.len() as Score;
    for (index, (part, marginal)) in parts.iter_mut().zip(&marginals).enumerate() {
        let mut traded = Vec::with_capacity(totals.scores.len());
        for (&total, &held) in totals.scores.iter().zip(&marginal.table.scores) {
            let remainder = if index == 0 { total % count } else { 0 };
            traded.push(if total < LOWEST { FORBIDDEN } else { total / count + remainder - held });
        }
        part.push(Factor::dense(shared.to_vec(), traded));
    }
    Ok(())
}

#[derive(Default)]
struct Bucket {
    inputs: Vec<Term>,
    outputs: Vec<Term>,
    /// The later variables that this bucket, or one below it, depends on. In ascending order.
    context: Vec<usize>,
    /// Those with a divided bucket in their subtree. Others lose nothing.
    children: Vec<usize>,
}

/// A dense table as one bucket reads it.
struct Term {
    table: Rc<Table>,
    /// That of the bucket's variable.
    stride: usize,
    /// Each other variable, and its stride.
    others: Vec<(usize, usize)>,
}

impl Term {
    fn new(factor: &Factor, variable: usize, domains: &[usize]) -> Self {
        let stride = |variable| stride(&factor.scope, variable, domains);
        let others = factor.scope.iter().filter(|&&other| other != variable);
        Self {
            table: Rc::clone(&factor.table),
            stride: stride(variable),
            others: others.map(|&other| (other, stride(other))).collect(),
        }
    }

    /// The entries from that on in which the bucket's variable has state 0, and the others have `states`.
    fn entries_from(&self, states: &[usize]) -> &[Score] {
        let start: usize = self.others.iter().map(|&(other, stride)| states[other] * stride).sum();
        &self.table.scores[start..]
    }
}

#[derive(Clone, Copy)]
struct Lemma {
    loss: Score,
    /// Whether no higher loss can be shown.
    is_final: bool,
}

struct Lemmas<'a> {
    buckets: &'a [Bucket],
    domains: &'a [usize],
    /// Of the variables from the root down to the current one.
    states: Vec<usize>,
    /// By variable, and by the number of its context's states.
    known: FxHashMap<(usize, usize), Lemma>,
    /// How many lemmas there is room for.
    capacity: usize,
}

impl Lemmas<'_> {
    /// A loss that no assignment of the subtree of `variable` stays under. More than `enough` is not sought.
    ///
    /// Every state is tried. Its children's subtrees share no variable, so their least losses add up, and
    /// leaving some out only lowers the sum.
    fn least_loss(
        &mut self,
        variable: usize,
        enough: Score,
        depth: usize,
        reader: &mut Reader<'_>,
    ) -> Checked<Score> {
        let key = self.key(variable);
        if let Some(key) = key
            && let Some(lemma) = self.known.get(&key)
            && (lemma.is_final || lemma.loss >= enough)
        {
            return Ok(lemma.loss);
        }
        let bucket = &self.buckets[variable];
        reader.tick(32 * (1 + bucket.inputs.len()))?;
        let children = if depth < DEEPEST { &bucket.children[..] } else { &[] };
        let mut least = TOTAL_LOSS;
        for (mut loss, state) in self.losses_at(variable) {
            self.states[variable] = state;
            let sought = enough.min(least);
            for &child in children {
                if loss >= sought {
                    break;
                }
                loss += self.least_loss(child, sought - loss, depth + 1, reader)?;
            }
            least = least.min(loss);
        }
        if let Some(key) = key
            && self.known.len() < self.capacity
        {
            self.known.insert(key, Lemma { loss: least, is_final: least < enough });
        }
        Ok(least)
    }

    /// Where the lemma for `variable` in its current context is kept, if it is worth keeping.
    #[inline]
    fn key(&self, variable: usize) -> Option<(usize, usize)> {
        let context = &self.buckets[variable].context;
        let parent = *context.first()?;
        // A context that has all of its parent's recurs only if that one does.
        if context.len() > self.buckets[parent].context.len() {
            return None;
        }
        let mut number = 0_usize;
        for &other in context {
            number = number.checked_mul(self.domains[other])?.checked_add(self.states[other])?;
        }
        Some((variable, number))
    }

    /// The loss at `variable` itself with each of its states, the least first.
    #[inline]
    fn losses_at(&self, variable: usize) -> Vec<(Score, usize)> {
        let bucket = &self.buckets[variable];
        let mut promised = 0;
        for output in &bucket.outputs {
            promised = add(promised, output.entries_from(&self.states)[0]);
        }
        // Each state's sum of inputs, until it is turned into a loss.
        let mut losses = Vec::from_iter((0..self.domains[variable]).map(|state| (0, state)));
        for input in &bucket.inputs {
            let entries = input.entries_from(&self.states);
            for (sum, state) in &mut losses {
                *sum = add(*sum, entries[*state * input.stride]);
            }
        }
        for (sum, _) in &mut losses {
            *sum = if *sum < LOWEST { TOTAL_LOSS } else { promised - *sum };
        }
        losses.sort_unstable();
        losses
    }
}
