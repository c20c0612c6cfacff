//! Finds violated odd-cycle inequalities: the odd holes of a stable set problem, and the frustrated
//! cycles of a model.
//!
//! Nodes stand for statements that are true or false, and a link's value is the probability that its
//! two ends differ. Going round a cycle, they differ an even number of times. So for any odd set `F`
//! of its links, the sum of `1 - value` over `F` and of `value` over the others is at least 1.
//! A violation is a path shorter than 1 between the two copies of a node in the double cover.
//!
//! # References
//!
//! Barahona and Mahjoub, "On the cut polytope". Sontag and Jaakkola, "New outer bounds on the
//! marginal polytope".

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nmrf_core::{Meter, Stopped};

/// A length of 1, in the integers that paths are measured in.
const ONE: u32 = 1 << 20;
/// Added for each link, so that of two equally violated cycles the shorter is found.
const HOP: u32 = ONE >> 10;
/// The nodes that a search reaches in most passes. Every second pass reaches four times as many, and so on.
const LEAST_REACH: usize = 6;
/// How many cycles of one call may share most of their links.
const MOST_USES: u8 = 10;
const NONE: u32 = u32::MAX;

/// Two nodes, and the probability that they differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The nodes.
    pub ends: [u32; 2],
    /// Between 0 and 1.
    pub value: f64,
}

/// A link of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Its index.
    pub link: u32,
    /// Whether it is in the odd set, and so counts `1 - value`.
    pub odd: bool,
}

/// A copy of a node, as reached from the current source.
#[derive(Clone, Copy, Debug)]
struct Label {
    source: u32,
    distance: u32,
    previous: u32,
    link: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Arc {
    head: u32,
    link: u32,
    length: u32,
}

/// Searches for violated cycles, and keeps the scratch space for it.
#[derive(Clone, Debug, Default)]
pub struct CycleSeparator {
    starts: Vec<u32>,
    /// Each link goes to the same copy or to the other, whichever is shorter.
    arcs: Vec<Arc>,
    labels: Vec<Label>,
    heap: BinaryHeap<Reverse<u64>>,
    /// The length of a closed walk, and the two copies and the link at which its halves meet.
    meetings: Vec<(u32, [u32; 3])>,
    cycle: Vec<Turn>,
    /// How many cycles of this call each link is in.
    uses: Vec<u8>,
    /// The nodes that a search from so near has made it needless to search from.
    covered: Vec<bool>,
    visits: usize,
}

impl CycleSeparator {
    /// Calls `found` with cycles that are violated by more than `margin`, for about `effort` ticks.
    ///
    /// Each call goes on where the last one stopped. Most passes over the nodes look only nearby, and
    /// a few far and wide, so repeated calls find a cycle if there is one whose violation exceeds
    /// `margin` by a thousandth for each link.
    ///
    /// # Complexity
    ///
    /// `O(n + m)` for `n` nodes and `m` links, and `O(m log m)` at most for each node that it starts from.
    ///
    /// # Errors
    ///
    /// If the meter stops.
    ///
    /// # Examples
    ///
    /// ```
    /// use nmrf_search::Budget;
    /// use nmrf_search::cuts::{CycleSeparator, Link};
    ///
    /// // Three statements cannot all differ.
    /// let links = [[0, 1], [1, 2], [2, 0]].map(|ends| Link { ends, value: 1.0 });
    /// let (budget, mut lengths) = (Budget::default(), Vec::new());
    /// CycleSeparator::default()
    ///     .separate(3, &links, (0.1, 1000), &mut budget.meter(), |cycle| lengths.push(cycle.len()))?;
    /// assert_eq!(lengths[0], 3);
    /// # Ok::<(), nmrf_search::Stopped>(())
    /// ```
    pub fn separate(
        &mut self,
        nodes: usize,
        links: &[Link],
        (margin, effort): (f64, u64),
        meter: &mut Meter<'_>,
        mut found: impl FnMut(&[Turn]),
    ) -> Result<(), Stopped> {
        meter.tick(nodes + 8 * links.len())?;
        self.index(nodes, links);
        let (longest, end) = (((1.0 - margin) * f64::from(ONE)) as u32, meter.work() + effort);
        for _ in 0..nodes {
            if meter.work() > end {
                break;
            }
            self.visits += 1;
            let (pass, source) = (self.visits / nodes + 1, (self.visits % nodes) as u32);
            if self.covered[source as usize] {
                continue;
            }
            let reach = LEAST_REACH << (2 * pass.trailing_zeros().min(8));
            let reached = self.explore(source, longest, reach, meter)?;
            let mut meetings = std::mem::take(&mut self.meetings);
            let wanted = meetings.len().min(self.arcs_of(source).len() + reached / 4);
            if wanted < meetings.len() {
                meetings.select_nth_unstable(wanted);
            }
            meetings[..wanted].sort_unstable();
            for &(_, meeting) in &meetings[..wanted] {
                meter.count(32);
                self.trace(meeting);
                // Cycles on the same links say much the same, and only slow the relaxation down.
                if self
                    .cycle
                    .iter()
                    .filter(|turn| self.uses[turn.link as usize] >= MOST_USES)
                    .count()
                    * 2
                    < self.cycle.len()
                {
                    self.cycle.iter().for_each(|turn| {
                        self.uses[turn.link as usize] =
                            self.uses[turn.link as usize].saturating_add(1)
                    });
                    found(&self.cycle);
                }
            }
            self.meetings = meetings;
        }
        Ok(())
    }

    fn arcs_of(&self, node: u32) -> std::ops::Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    fn index(&mut self, nodes: usize, links: &[Link]) {
        self.starts.clear();
        self.starts.resize(nodes + 1, 0);
        links.iter().flat_map(|link| link.ends).for_each(|end| self.starts[end as usize] += 1);
        (0..nodes).for_each(|node| self.starts[node + 1] += self.starts[node]);
        self.arcs.resize(2 * links.len(), Arc::default());
        for (index, &Link { ends: [first, second], value }) in links.iter().enumerate() {
            let length = (value.min(1.0 - value).max(0.0) * f64::from(ONE)) as u32;
            for (tail, head) in [(first, second), (second, first)] {
                self.starts[tail as usize] -= 1;
                let head = 2 * head + u32::from(value > 0.5);
                self.arcs[self.starts[tail as usize] as usize] =
                    Arc { head, link: index as u32, length };
            }
        }
        self.labels.clear();
        self.labels
            .resize(2 * nodes, Label { source: NONE, distance: 0, previous: NONE, link: NONE });
        self.uses.clear();
        self.uses.resize(links.len(), 0);
        self.covered.clear();
        self.covered.resize(nodes, false);
    }

    /// Dijkstra's search, to half the length: the other half of a cycle is a mirror image of such a path.
    fn explore(
        &mut self,
        source: u32,
        longest: u32,
        reach: usize,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Stopped> {
        let mut reached = 0;
        self.meetings.clear();
        self.heap.clear();
        self.labels[2 * source as usize] =
            Label { source, distance: 0, previous: NONE, link: NONE };
        self.heap.push(Reverse(u64::from(2 * source)));
        while let Some(Reverse(key)) = self.heap.pop() {
            let (distance, copy) = ((key >> 32) as u32, key as u32);
            if distance > self.labels[copy as usize].distance {
                continue;
            }
            let arcs = self.arcs_of(copy / 2);
            meter.tick(16 + 3 * arcs.len())?;
            for &Arc { head, link, length } in &self.arcs[arcs] {
                let next = head ^ (copy & 1);
                // A cycle may also take one link the long way, but never two.
                for (mirror, length) in [(next ^ 1, length), (next, ONE - length)] {
                    let other = self.labels[mirror as usize];
                    if other.source == source
                        && (other.distance, mirror) < (distance, copy)
                        && other.distance + distance + length + HOP < longest
                    {
                        self.meetings
                            .push((other.distance + distance + length, [copy, mirror, link]));
                    }
                }
                let (label, further) = (&mut self.labels[next as usize], distance + length + HOP);
                if further < longest / 2 && (label.source != source || further < label.distance) {
                    *label = Label { source, distance: further, previous: copy, link };
                    self.heap.push(Reverse(u64::from(further) << 32 | u64::from(next)));
                }
            }
            reached += 1;
            self.covered[copy as usize / 2] |= 4 * reached <= reach && distance < ONE / 16;
            if reached == reach {
                break;
            }
        }
        Ok(reached)
    }

    /// Joins the paths to the two copies, without the start that they share.
    fn trace(&mut self, [mut first, mut second, link]: [u32; 3]) {
        self.cycle.clear();
        self.cycle.push(Turn { link, odd: (first ^ second) & 1 == 0 });
        while first != second {
            if self.labels[first as usize].distance < self.labels[second as usize].distance {
                std::mem::swap(&mut first, &mut second);
            }
            let Label { previous, link, .. } = self.labels[first as usize];
            self.cycle.push(Turn { link, odd: (first ^ previous) & 1 == 1 });
            first = previous;
        }
    }
}
