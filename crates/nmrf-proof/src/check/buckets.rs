//! Mini-bucket elimination, and the lemmas that close its gap.
//!
//! The *loss* of an assignment at a variable is the outputs of its bucket less the inputs. No loss is
//! negative, and a score is the buckets' bound less all losses. The losses below a variable depend only
//! on its *context*, so a lemma about them serves whenever the context recurs.

use std::rc::Rc;

use nmrf_core::Step;
use rustc_hash::FxHashMap;

use super::problem::{Problem, narrow};
use super::reader::{Checked, Reader};
use super::table::{FORBIDDEN, Factor, LOWEST, Score, Table, add, project, stride, union};

/// Losses deeper down the tree than this count as zero.
const DEEPEST: usize = 2048;

/// A table, the stride of the bucket's variable, and the other variables with their strides.
struct Term(Rc<Table>, usize, Vec<(usize, usize)>);

#[derive(Default)]
struct Bucket {
    inputs: Vec<Term>,
    outputs: Vec<Term>,
    context: Vec<usize>,
    /// Those with a divided bucket in their subtree. Others lose nothing.
    children: Vec<usize>,
}

struct Lemmas<'a> {
    buckets: &'a [Bucket],
    domains: &'a [usize],
    states: Vec<usize>,
    /// For a variable and its context: a loss, and whether no higher one can be shown.
    known: FxHashMap<(usize, usize), (Score, bool)>,
    room: usize,
}

/// `buckets LOSS VARIABLE...`, and a line `bucket PART...` for each variable.
pub fn buckets(problem: &Problem, reader: &mut Reader<'_>) -> Checked<Score> {
    let (target, count) = (problem.total - i128::from(reader.number()?), problem.domains.len());
    let order = reader.distinct(count)?;
    reader.require(order.len() == count, "expected every variable")?;
    // From here on a variable is its place in the order, and one more is the root of all trees.
    let mut rank = vec![0; count];
    order.iter().enumerate().for_each(|(place, &variable)| rank[variable] = place);
    let domains = Vec::from_iter(order.iter().map(|&own| problem.domains[own]).chain([1]));
    let mut waiting = vec![Vec::new(); count + 1];
    let first = |factor: &Factor| factor.scope.iter().copied().min().unwrap_or(count);
    let unaries = (0..count).map(|own| Factor::dense(vec![own], problem.unaries[own].clone()));
    for mut factor in problem.factors.iter().flatten().cloned().chain(unaries) {
        factor.scope.iter_mut().for_each(|own| *own = rank[*own]);
        factor.table = factor.entries(&domains, reader)?;
        waiting[first(&factor)].push(factor);
    }
    let mut buckets = Vec::from_iter((0..=count).map(|_| Bucket::default()));
    for variable in 0..count {
        let (inputs, step) = (std::mem::take(&mut waiting[variable]), reader.step()?);
        reader.require(step == Step::Bucket, "expected `bucket`")?;
        let outputs = eliminate(&inputs, &domains, reader)?;
        let term = |Factor { scope, table, .. }: &Factor| {
            let others = scope
                .iter()
                .filter(|&&own| own != variable)
                .map(|&own| (own, stride(scope, own, &domains)));
            Term(Rc::clone(table), stride(scope, variable, &domains), others.collect())
        };
        let bucket = &mut buckets[variable];
        (bucket.inputs, bucket.outputs) =
            (inputs.iter().map(term).collect(), outputs.iter().map(term).collect());
        bucket.context = union(outputs.iter().map(|own| &own.scope).chain([&bucket.context]));
        let (context, loses) =
            (bucket.context.clone(), outputs.len() > 1 || !bucket.children.is_empty());
        let (&parent, inherited) = context.split_first().unwrap_or((&count, &[]));
        reader.charge(2 * context.len())?;
        buckets[parent].context.extend(inherited);
        buckets[parent].children.extend(loses.then_some(variable));
        outputs.into_iter().for_each(|output| waiting[first(&output)].push(output));
    }
    let bound = waiting[count]
        .iter()
        .fold(problem.total, |bound, own| bound + i128::from(own.table.scores[0]));
    let (states, known) = (vec![0; count + 1], FxHashMap::default());
    let mut lemmas =
        Lemmas { buckets: &buckets, domains: &domains, states, known, room: reader.room / 8 };
    let enough = (bound - target).clamp(0, (-FORBIDDEN).into()) as Score;
    Ok(narrow(bound - i128::from(lemmas.least_loss(count, enough, 0, reader)?)))
}

/// Divides `inputs` as the line says, and maximises their common first variable out of each part.
fn eliminate(
    inputs: &[Factor],
    domains: &[usize],
    reader: &mut Reader<'_>,
) -> Checked<Vec<Factor>> {
    let (mut parts, room) = (vec![Vec::new(); inputs.len()], reader.room);
    inputs.iter().try_for_each(|input| {
        reader.index(inputs.len()).map(|part| parts[part].push(input.clone()))
    })?;
    parts.retain(|part| !part.is_empty());
    let scopes = Vec::from_iter(parts.iter().map(|part| union(part.iter().map(|own| &own.scope))));
    let mut shared = scopes[0].clone();
    shared.retain(|own| scopes.iter().all(|scope| scope.contains(own)));
    // The parts first trade tables that add up to zero, until they agree on the shared variables.
    if scopes.iter().all(|scope| scope.len() > shared.len()) {
        let count = parts.len() as Score;
        let marginals = parts.iter().map(|part| project(part, shared.clone(), domains, reader));
        let marginals = marginals.collect::<Checked<Vec<_>>>()?;
        let totals = project(&marginals, shared.clone(), domains, reader)?.table;
        for (index, (part, own)) in parts.iter_mut().zip(&marginals).enumerate() {
            let share = |total: Score| total / count + if index == 0 { total % count } else { 0 };
            let trade = |(&total, own)| if total < LOWEST { FORBIDDEN } else { share(total) - own };
            part.push(Factor::dense(
                shared.clone(),
                totals.scores.iter().zip(&own.table.scores).map(trade).collect(),
            ));
        }
    }
    reader.room = room;
    parts
        .iter()
        .zip(scopes)
        .map(|(part, scope)| project(part, scope[1..].to_vec(), domains, reader))
        .collect()
}

impl Lemmas<'_> {
    /// A loss that no assignment of the subtree of `variable` stays under. More than `enough` is not sought.
    fn least_loss(
        &mut self,
        variable: usize,
        enough: Score,
        depth: usize,
        reader: &mut Reader<'_>,
    ) -> Checked<Score> {
        let bucket = &self.buckets[variable];
        // A context that has all of its parent's recurs only if that one does.
        let recurs = bucket
            .context
            .first()
            .is_some_and(|&parent| bucket.context.len() <= self.buckets[parent].context.len());
        let digit = |key: usize, &own: &usize| {
            key.checked_mul(self.domains[own])?.checked_add(self.states[own])
        };
        let key = recurs
            .then(|| bucket.context.iter().try_fold(0, digit))
            .flatten()
            .map(|key| (variable, key));
        if let Some(&(loss, is_exact)) = key.and_then(|key| self.known.get(&key))
            && (is_exact || loss >= enough)
        {
            return Ok(loss);
        }
        reader.tick(32 * (1 + bucket.inputs.len()))?;
        let start = |Term(_, _, others): &Term| {
            others.iter().map(|&(own, stride)| self.states[own] * stride).sum::<usize>()
        };
        let promised =
            bucket.outputs.iter().fold(0, |total, term| add(total, term.0.scores[start(term)]));
        let mut losses = Vec::from_iter((0..self.domains[variable]).map(|state| (0, state)));
        for term @ Term(table, stride, _) in &bucket.inputs {
            let scores = &table.scores[start(term)..];
            losses
                .iter_mut()
                .for_each(|(total, state)| *total = add(*total, scores[*state * stride]));
        }
        losses
            .iter_mut()
            .for_each(|(own, _)| *own = if *own < LOWEST { -FORBIDDEN } else { promised - *own });
        losses.sort_unstable();
        let mut least = -FORBIDDEN;
        for (mut loss, state) in losses {
            self.states[variable] = state;
            for &child in bucket.children.iter().filter(|_| depth < DEEPEST) {
                if loss >= enough.min(least) {
                    break;
                }
                loss += self.least_loss(child, enough.min(least) - loss, depth + 1, reader)?;
            }
            least = least.min(loss);
        }
        if let Some(key) = key.filter(|_| self.known.len() < self.room) {
            self.known.insert(key, (least, least < enough));
        }
        Ok(least)
    }
}
