//! Modular decomposition.
//!
//! Partitioning finds the maximal modules that miss a pivot. With each shrunk to a vertex, the
//! modules that are left all hold the pivot and form a chain. The parts are then decomposed in turn.

use std::ops::Range;

use nmrf_core::{Budget, Meter, Stopped};

use super::Partition;
use crate::{Graph, NONE, mapped};

/// How the children of a node of a [`ModuleTree`] are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// A single vertex, with no children.
    Leaf,
    /// No two children are adjacent.
    Parallel,
    /// Every two children are adjacent.
    Series,
    /// The quotient has four or more vertices and only trivial modules.
    Prime,
}

/// The modular decomposition of a graph. For a cograph it is the cotree.
///
/// A module is a set that each other vertex sees all of or none of. The nodes are the modules that
/// overlap no other. Node 0 is the root, and a parent's number is below its children's, so counting
/// down visits the tree bottom up. The graph with no vertices has no nodes.
///
/// ```
/// use nmrf_graph::{Budget, ModuleKind, ModuleTree, families};
///
/// let tree = ModuleTree::new(&families::complete_multipartite(&[2, 3]), &Budget::default())?;
/// assert!(tree.is_cograph());
/// assert_eq!((tree.kind(0), tree.children(0).len()), (ModuleKind::Series, 2));
/// # Ok::<(), nmrf_graph::Stopped>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleTree<V = usize> {
    nodes: Vec<Node>,
    leaves: Vec<V>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Node {
    kind: ModuleKind,
    children: Vec<usize>,
    leaves: Range<usize>,
}

impl<V: Copy> ModuleTree<V> {
    /// The number of nodes, leaves included.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How the children of `node` are joined.
    pub fn kind(&self, node: usize) -> ModuleKind {
        self.nodes[node].kind
    }

    /// The children of `node`.
    pub fn children(&self, node: usize) -> &[usize] {
        &self.nodes[node].children
    }

    /// The vertices of the module `node`, child by child.
    pub fn vertices(&self, node: usize) -> &[V] {
        &self.leaves[self.nodes[node].leaves.clone()]
    }

    /// The first vertex of each child. They induce the quotient graph of `node`.
    pub fn representatives(&self, node: usize) -> Vec<V> {
        mapped(self.children(node), |child| self.vertices(child)[0])
    }

    /// Whether no node is prime, which is to say that no four vertices induce a path.
    pub fn is_cograph(&self) -> bool {
        self.nodes.iter().all(|node| node.kind != ModuleKind::Prime)
    }

    /// The same tree with its vertices renamed.
    pub fn map<W>(&self, name: impl Fn(V) -> W) -> ModuleTree<W> {
        ModuleTree { nodes: self.nodes.clone(), leaves: mapped(&self.leaves, name) }
    }

    /// The representatives of the inner nodes, bottom up: a list for [`contract_modules`].
    pub(crate) fn contractions(&self) -> Vec<Vec<V>> {
        let inner =
            (0..self.node_count()).rev().filter(|&node| self.kind(node) != ModuleKind::Leaf);
        inner.map(|node| self.representatives(node)).collect()
    }
}

impl ModuleTree {
    /// Decomposes `graph` in `O(n + m log n)` time.
    ///
    /// # Errors
    /// If the budget runs out.
    ///
    /// # References
    ///
    /// Ehrenfeucht, Gabow, McConnell and Sullivan, "An O(n²) divide-and-conquer algorithm for the prime
    /// tree decomposition of two-structures and modular decomposition of graphs".
    pub fn new(graph: &Graph, budget: &Budget) -> Result<Self, Stopped> {
        Self::new_metered(graph, &mut budget.meter())
    }

    /// [`new`](Self::new) as part of a larger task.
    #[doc(hidden)]
    pub fn new_metered(graph: &Graph, meter: &mut Meter) -> Result<Self, Stopped> {
        let mut tree = Self { nodes: Vec::new(), leaves: vec![0; graph.vertex_count()] };
        let mut partition = Partition::new(graph);
        let mut tasks = Vec::from_iter((graph.vertex_count() > 0).then_some((0, NONE)));
        while let Some((part, mut parent)) = tasks.pop() {
            let (pivot, mut size) = (partition.members(part)[0], partition.members(part).len());
            if size > 1 {
                let first_new = partition.part_count();
                partition.isolate(pivot as usize, meter)?;
                let parts: Vec<_> = (first_new..partition.part_count()).chain([part]).collect();
                let quotient = quotient(graph, &partition, &parts);
                meter.tick(quotient.work())?;
                for layer in layers(&quotient).iter().rev() {
                    let kind = match layer[..] {
                        [only] if quotient.has_edge(0, only) => ModuleKind::Series,
                        [_] => ModuleKind::Parallel,
                        _ => ModuleKind::Prime,
                    };
                    if kind == ModuleKind::Prime || parent == NONE || tree.kind(parent) != kind {
                        parent = tree.attach(parent, kind, size);
                    }
                    tasks.extend(layer.iter().map(|&at| (parts[at], parent)));
                    size -=
                        layer.iter().map(|&at| partition.members(parts[at]).len()).sum::<usize>();
                }
            }
            let leaf = tree.attach(parent, ModuleKind::Leaf, 1);
            tree.leaves[tree.nodes[leaf].leaves.start] = pivot as usize;
        }
        Ok(tree)
    }

    /// Adds a last child with `size` vertices.
    fn attach(&mut self, parent: usize, kind: ModuleKind, size: usize) -> usize {
        let node = self.nodes.len();
        let start = self.nodes.get(parent).map_or(0, |parent| {
            parent.children.last().map_or(parent.leaves.start, |&last| self.nodes[last].leaves.end)
        });
        if parent != NONE {
            self.nodes[parent].children.push(node);
        }
        self.nodes.push(Node { kind, children: Vec::new(), leaves: start..start + size });
        node
    }
}

/// The graph on `parts`, which are the newest of the partition and then the one that they left.
fn quotient(graph: &Graph, partition: &Partition, parts: &[usize]) -> Graph {
    let last = parts.len() - 1;
    Graph::from_rows(parts.len(), |at, row| {
        for neighbor in graph.neighbors(partition.members(parts[at])[0] as usize) {
            let part = partition.part_of(neighbor);
            let other = if part == parts[last] { Some(last) } else { part.checked_sub(parts[0]) };
            let is_first = || partition.members(part)[0] as usize == neighbor;
            row.extend(other.filter(|_| is_first()).map(|other| other as u32));
        }
    })
}

/// What each module around vertex 0 adds to the one inside it, innermost first.
///
/// A module that holds 0 and `x` must hold each `y` that tells the two apart. The layers are the
/// strong components of that relation, found by Kosaraju's two searches.
fn layers(graph: &Graph) -> Vec<Vec<usize>> {
    let mut is_near = vec![false; graph.vertex_count()];
    graph.neighbors(0).for_each(|vertex| is_near[vertex] = true);
    let mut near: Vec<_> = graph.neighbors(0).collect();
    let mut placed = vec![false; graph.vertex_count()];
    placed[0] = true;
    let mut layers = Vec::new();
    for start in finishing_order(graph, &is_near).into_iter().rev() {
        if std::mem::replace(&mut placed[start], true) {
            continue;
        }
        let (mut layer, mut at) = (vec![start], 0);
        while let Some(&x) = layer.get(at) {
            at += 1;
            let strangers = near.extract_if(.., |y| !graph.has_edge(x, *y));
            for y in graph.neighbors(x).filter(|&y| !is_near[y]).chain(strangers) {
                if !std::mem::replace(&mut placed[y], true) {
                    layer.push(y);
                }
            }
        }
        layers.push(layer);
    }
    layers
}

/// Depth-first search from each `y` to the vertices that it tells apart from vertex 0.
fn finishing_order(graph: &Graph, is_near: &[bool]) -> Vec<usize> {
    let count = graph.vertex_count();
    // Following `skips` from a vertex leads to the first unvisited one at or after it.
    let mut skips: Vec<_> = (0..=count).collect();
    let unvisited = |skips: &mut [usize], mut at: usize| {
        while skips[at] != at {
            (skips[at], at) = (skips[skips[at]], skips[at]);
        }
        at
    };
    skips[0] = 1;
    let (mut finished, mut path) = (Vec::with_capacity(count), vec![(0, 0)]);
    while let Some((y, cursor)) = path.last_mut() {
        let (y, next) = if *y == 0 || is_near[*y] {
            *cursor = unvisited(&mut skips, *cursor);
            while *y != 0 && *cursor < count && graph.has_edge(*y, *cursor) {
                *cursor = unvisited(&mut skips, *cursor + 1);
            }
            (*y, Some(*cursor).filter(|&x| x < count))
        } else {
            let row = &graph.row(*y)[*cursor..];
            let found = row.iter().position(|&x| skips[x as usize] == x as usize);
            *cursor += found.unwrap_or(0);
            (*y, found.map(|at| row[at] as usize))
        };
        if let Some(x) = next {
            skips[x] = x + 1;
            path.push((x, 0));
        } else {
            finished.push(y);
            path.pop();
        }
    }
    finished
}

/// Shrinks each of `modules` in turn to its first vertex, and returns those that are neither
/// cliques nor stable. `None` unless each is a module when its turn comes, and one vertex is left.
pub(crate) fn contract_modules(graph: &Graph, modules: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let mut degrees: Vec<_> = (0..graph.vertex_count()).map(|v| graph.degree(v)).collect();
    let (mut alive, mut module_of) = (vec![true; degrees.len()], vec![NONE; degrees.len()]);
    let mut primes = Vec::new();
    for (id, module) in modules.iter().enumerate() {
        let (&first, others) = module.split_first()?;
        for &vertex in module {
            if !*alive.get(vertex)? || std::mem::replace(&mut module_of[vertex], id) == id {
                return None;
            }
        }
        let mut inner_ends = others.iter().filter(|&&other| graph.has_edge(other, first)).count();
        let expected = degrees[first] - inner_ends;
        for &other in others {
            let outside = graph.neighbors(other).filter(|&v| alive[v] && module_of[v] != id);
            if outside.clone().count() != expected || !graph.sees_all(first, outside) {
                return None;
            }
            inner_ends += degrees[other] - expected;
        }
        for &other in others {
            alive[other] = false;
            graph.neighbors(other).for_each(|neighbor| degrees[neighbor] -= 1);
        }
        if inner_ends != 0 && inner_ends != module.len() * others.len() {
            primes.push(module.clone());
        }
    }
    (alive.iter().filter(|&&is_alive| is_alive).count() <= 1).then_some(primes)
}
