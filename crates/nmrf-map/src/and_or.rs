//! AND/OR search down the elimination tree, guided by mini-buckets.
//!
//! Once a variable's context is assigned, its subtree is a problem of its own, and its least loss is
//! cached. Subtrees without a split bucket lose nothing, and are never entered. The allowance for
//! the total loss grows from one iteration to the next, so the bound falls as the search runs.
//!
//! # References
//!
//! Marinescu and Dechter, "Memory intensive AND/OR search for combinatorial optimization in graphical
//! models". Korf, "Depth-first iterative-deepening: an optimal admissible tree search".

use std::ops::Range;

use nmrf_core::{
    Bracket, FORBIDDEN, Goal, Meter, Network, Stopped, Weight, is_forbidden, sum, table_size,
};
use nmrf_reduce::MiniBuckets;
use rustc_hash::FxHashMap;

/// More than any allowance.
const HOPELESS: Weight = -FORBIDDEN;
/// Generous for one entry of a hash table that has just doubled.
const CACHE_ENTRY_BYTES: usize = 64;

/// The checker of a proof follows lemmas no deeper than this.
const DEEPEST_LEMMA: usize = 2048;

/// Searches `network` for as long as the meter runs, with tables of at most `largest` entries along `order`.
///
/// # Complexity
///
/// The tables take `O(f largest)` time and space for `f` factors. The search is exponential in the
/// width of `order` while its cache fits in memory, and in the height of the elimination tree beyond that.
///
/// # Examples
///
/// ```
/// # use nmrf_map::*;
/// # let mut model = Model::new();
/// # let [a, b, c] = [model.add_variable(2)?, model.add_variable(2)?, model.add_variable(2)?];
/// # for (pair, cost) in [([a, b], 3.0), ([b, c], 2.0), ([a, c], 1.0)] {
/// #     model.add_factor(&pair, Table::potts(Unit::Cost, cost, 0.0))?;
/// # }
/// let (network, quantization) = Network::from_model(&model, &Evidence::new());
/// let found = and_or_search(&network, &[a, b, c], 4, quantization.goal(), &mut Budget::default().meter());
/// assert_eq!(model.score(&found.best.unwrap().0), -1.0);
/// # Ok::<(), ModelError>(())
/// ```
pub fn and_or_search(
    network: &Network,
    order: &[usize],
    largest: usize,
    mut goal: Goal,
    meter: &mut Meter<'_>,
) -> Bracket<Vec<usize>> {
    let mut answer = Bracket::bounded(network.constant.max(goal.cutoff()));
    let Ok(buckets) = MiniBuckets::new(network, order, largest, meter) else { return answer };
    let mut search = AndOr::new(&buckets, order, meter.room() / 2 / CACHE_ENTRY_BYTES);
    answer.tighten(&goal, buckets.bound);
    if !goal.is_met_by(answer.bound) {
        search.decode(order);
        answer.offer(&mut goal, network.score(&search.assignment), || search.assignment.clone());
    }
    let (mut least, mut step, mut last_work) =
        (0, (buckets.bound - goal.threshold()).min(search.greedy_loss) / 64 + 1, 0);
    let may_search = !meter.is_logged() || search.height() <= DEEPEST_LEMMA;
    while may_search && !goal.is_met_by(answer.bound) {
        let (before, allowance) =
            (meter.work(), (least + step).min(buckets.bound - goal.threshold()));
        let Ok(loss) = search.least_loss(search.root, allowance, meter) else { break };
        least = loss.amount;
        answer.tighten(&goal, buckets.bound - least);
        if loss.is_exact {
            if search.extract(least, &mut meter.budget().meter()).is_ok() {
                answer.offer(&mut goal, network.score(&search.assignment), || {
                    search.assignment.clone()
                });
            }
            break;
        }
        // Each iteration should cost a few times the last.
        let work = meter.work() - before;
        step = if work < 2 * last_work {
            (2 * step).min(HOPELESS)
        } else if work > 6 * last_work {
            step / 2 + 1
        } else {
            step
        };
        last_work = work;
    }
    if let Some(log) = meter.log() {
        let loss = network.constant - (buckets.bound - least).max(goal.threshold());
        log.buckets(loss, order);
        for &variable in order {
            log.bucket(&buckets.nodes[variable].parts);
        }
    }
    answer
}

/// The least loss of a subtree, or a lower bound on it.
#[derive(Clone, Copy, Debug)]
struct Loss {
    amount: Weight,
    is_exact: bool,
}

/// A table as seen from a node: where it starts, the stride of the node's variable, and the other strides.
struct Term {
    start: usize,
    stride: usize,
    others: Range<usize>,
}

#[derive(Default)]
struct Plan {
    inputs: Vec<Term>,
    outputs: Vec<Term>,
    /// The children whose subtrees have a split bucket.
    children: Vec<usize>,
    /// The first cache key of its contexts, if they are cached.
    first_key: Option<u64>,
}

/// A subtree that is being searched.
struct Frame {
    variable: usize,
    key: Option<u64>,
    /// Only a loss below this is of interest.
    allowance: Weight,
    /// Where its states that are still to be tried begin on the stack, the best one last.
    untried: usize,
    /// The loss of the current state so far, and its next child.
    current: Option<(Weight, usize)>,
    result: Loss,
}

struct AndOr<'a> {
    buckets: &'a MiniBuckets,
    /// One for each variable, and one for a root above all trees, which has one state and no tables.
    plans: Vec<Plan>,
    root: usize,
    order: &'a [usize],
    strides: Vec<(u32, u32)>,
    assignment: Vec<usize>,
    greedy_loss: Weight,
    cache: FxHashMap<u64, Loss>,
    capacity: usize,
    frames: Vec<Frame>,
    states: Vec<(Weight, usize)>,
}

impl<'a> AndOr<'a> {
    fn new(buckets: &'a MiniBuckets, order: &'a [usize], capacity: usize) -> Self {
        let (graph, root) = (&buckets.graph, order.len());
        let mut plans: Vec<Plan> = (0..=root).map(|_| Plan::default()).collect();
        let (mut strides, mut keys) = (Vec::new(), 0_u64);
        for &variable in order {
            let node = &buckets.nodes[variable];
            let mut term = |&factor: &usize| {
                let (scope, first) = (graph.scope(factor), strides.len());
                let all = scope
                    .iter()
                    .enumerate()
                    .map(|(at, &member)| (member, table_size(graph.domains(), &scope[at + 1..])));
                strides.extend(
                    all.clone()
                        .filter(|&(member, _)| member != variable)
                        .map(|(member, stride)| (member as u32, stride as u32)),
                );
                let stride = all
                    .clone()
                    .find(|&(member, _)| member == variable)
                    .map_or(0, |(_, stride)| stride);
                Term {
                    start: graph.dense_range(graph.table_index(factor)).start,
                    stride,
                    others: first..strides.len(),
                }
            };
            let plan = &mut plans[variable];
            (plan.inputs, plan.outputs) = (
                node.inputs.iter().map(&mut term).collect(),
                node.outputs.iter().map(&mut term).collect(),
            );
            // A context that has all of its parent's is met again only if that one is.
            let parent = node.context.first().copied();
            let repeats = parent
                .is_some_and(|parent| node.context.len() <= buckets.nodes[parent].context.len());
            let next_keys = keys
                .checked_add(table_size(graph.domains(), &node.context) as u64)
                .filter(|&next| repeats && next < u64::MAX);
            plan.first_key = next_keys.map(|next| std::mem::replace(&mut keys, next));
            if node.outputs.len() > 1 || !plan.children.is_empty() {
                plans[parent.unwrap_or(root)].children.push(variable);
            }
        }
        let assignment = vec![0; root];
        Self {
            buckets,
            plans,
            root,
            order,
            strides,
            assignment,
            greedy_loss: 0,
            cache: FxHashMap::default(),
            capacity,
            frames: Vec::new(),
            states: Vec::new(),
        }
    }

    /// The most variables on a way down from the root.
    fn height(&self) -> usize {
        let mut heights = vec![0; self.plans.len()];
        for &variable in self.order.iter().chain([&self.root]) {
            let below = self.plans[variable].children.iter().map(|&child| heights[child] + 1);
            heights[variable] = below.max().unwrap_or(0);
        }
        heights[self.root]
    }

    /// Pushes the loss of each state of `variable` given its context, the least last.
    fn push_states(&mut self, variable: usize) {
        let (plan, stored, first) =
            (&self.plans[variable], self.buckets.graph.dense_storage(), self.states.len());
        let start = |term: &Term| {
            let others = self.strides[term.others.clone()].iter();
            others.fold(term.start, |index, &(other, stride)| {
                index + self.assignment[other as usize] * stride as usize
            })
        };
        let count = self.buckets.graph.domains().get(variable).copied().unwrap_or(1);
        self.states.extend((0..count).map(|state| (0, state)));
        for term in &plan.inputs {
            let start = start(term);
            self.states[first..].iter_mut().for_each(|(total, state)| {
                *total = sum(*total, stored[start + *state * term.stride])
            });
        }
        let promised = plan.outputs.iter().fold(0, |total, term| sum(total, stored[start(term)]));
        self.states[first..].iter_mut().for_each(|(total, _)| {
            *total = if is_forbidden(*total) { HOPELESS } else { promised - *total }
        });
        self.states[first..].sort_unstable_by(|a, b| b.cmp(a));
    }

    /// Gives each variable, from the top down, the state that loses least.
    fn decode(&mut self, order: &[usize]) {
        for &variable in order.iter().rev() {
            self.push_states(variable);
            let (loss, state) = self.states[self.states.len() - 1];
            (self.assignment[variable], self.greedy_loss) =
                (state, (self.greedy_loss + loss).min(HOPELESS));
            self.states.clear();
        }
    }

    /// Finds an assignment that loses `least` in all, which is known to be the least possible.
    fn extract(&mut self, least: Weight, meter: &mut Meter<'_>) -> Result<(), Stopped> {
        let mut targets = vec![0; self.root + 1];
        targets[self.root] = least;
        for variable in std::iter::once(self.root).chain(self.order.iter().rev().copied()) {
            self.push_states(variable);
            'states: for (mut spent, state) in std::mem::take(&mut self.states).into_iter().rev() {
                self.assign(variable, state);
                for index in 0..self.plans[variable].children.len() {
                    let child = self.plans[variable].children[index];
                    let loss = self.least_loss(child, targets[variable] - spent + 1, meter)?;
                    (spent, targets[child]) = (spent + loss.amount, loss.amount);
                    if spent > targets[variable] {
                        continue 'states;
                    }
                }
                break;
            }
        }
        Ok(())
    }

    fn assign(&mut self, variable: usize, state: usize) {
        if let Some(own) = self.assignment.get_mut(variable) {
            *own = state;
        }
    }

    /// The least loss in the subtree of `top`, or a lower bound that is at least `allowance`.
    fn least_loss(
        &mut self,
        top: usize,
        allowance: Weight,
        meter: &mut Meter<'_>,
    ) -> Result<Loss, Stopped> {
        let mut returned = self.enter(top, allowance, meter);
        while let Some(frame) = self.frames.last_mut() {
            meter.tick(16)?;
            if let (Some(loss), Some((spent, _))) = (returned.take(), &mut frame.current) {
                *spent += loss.amount;
            }
            match frame.current {
                Some((spent, next))
                    if spent < frame.allowance
                        && next < self.plans[frame.variable].children.len() =>
                {
                    frame.current = Some((spent, next + 1));
                    let (child, rest) =
                        (self.plans[frame.variable].children[next], frame.allowance - spent);
                    returned = self.enter(child, rest, meter);
                    continue;
                }
                Some((spent, _)) => frame.finish_state(spent),
                None => {}
            }
            match self.states[frame.untried..].last().copied() {
                Some((loss, state)) if loss < frame.allowance => {
                    frame.current = Some((loss, 0));
                    let variable = frame.variable;
                    self.states.pop();
                    self.assign(variable, state);
                }
                rest => {
                    rest.into_iter().for_each(|(loss, _)| frame.finish_state(loss));
                    self.states.truncate(frame.untried);
                    if let Some(key) = frame.key.filter(|_| self.cache.len() < self.capacity) {
                        self.cache.insert(key, frame.result);
                    }
                    returned = self.frames.pop().map(|frame| frame.result);
                }
            }
        }
        Ok(returned.expect("the top frame has returned"))
    }

    /// The loss of a subtree if the cache settles it; otherwise it gets a frame.
    fn enter(&mut self, variable: usize, allowance: Weight, meter: &mut Meter<'_>) -> Option<Loss> {
        let key = self.plans[variable].first_key.map(|first| {
            meter.count(64);
            let context = self.buckets.nodes[variable].context.iter();
            first
                + context.fold(0, |key, &other| {
                    key * self.buckets.graph.domains()[other] as u64 + self.assignment[other] as u64
                })
        });
        let known = key
            .and_then(|key| self.cache.get(&key))
            .filter(|loss| loss.is_exact || loss.amount >= allowance);
        if known.is_some() {
            return known.copied();
        }
        meter.count(24 * (self.plans[variable].inputs.len() + self.plans[variable].outputs.len()));
        let result = Loss { amount: HOPELESS, is_exact: false };
        self.frames.push(Frame {
            variable,
            key,
            allowance,
            untried: self.states.len(),
            current: None,
            result,
        });
        self.push_states(variable);
        None
    }
}

impl Frame {
    /// Takes in the loss of a state: exact if it is below the allowance, and otherwise a lower bound.
    fn finish_state(&mut self, loss: Weight) {
        if loss < self.allowance {
            (self.allowance, self.result) = (loss, Loss { amount: loss, is_exact: true });
        } else if !self.result.is_exact {
            self.result.amount = self.result.amount.min(loss);
        }
    }
}
