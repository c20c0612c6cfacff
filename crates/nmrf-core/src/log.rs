//! The steps of a proof, as solvers write them down. `docs/proofs.md` says what each one means.

use crate::Weight;

macro_rules! steps {
    ($($(#[$doc:meta])* $step:ident = $keyword:literal,)*) => {
        /// The first word of a line of a proof.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Step {
            $($(#[$doc])* $step,)*
        }

        impl Step {
            /// Every kind of line.
            pub const ALL: &[Self] = &[$(Self::$step,)*];

            /// The word in the file.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$step => $keyword,)*
                }
            }
        }
    };
}

steps! {
    /// Moves scores between a factor and one of its variables.
    Shift = "shift",
    /// Removes states, and keeps their bound.
    Drop = "drop",
    /// Enters one side of a decision.
    Branch = "branch",
    /// Leaves the last decision.
    Back = "back",
    /// Replaces the factors of a variable by their maximum over its states.
    Eliminate = "eliminate",
    /// Removes states that another state can always replace.
    Dominated = "dominated",
    /// An odd-cycle inequality.
    Cycle = "cycle",
    /// A clique inequality.
    Clique = "clique",
    /// The equation between a state and the entries of a factor that have it.
    Marginal = "marginal",
    /// Bounds a node by multipliers of inequalities and equations.
    Bound = "bound",
    /// Removes entries from a node, and keeps their bound.
    Fix = "fix",
    /// Scores the one assignment that a node has left.
    Score = "score",
    /// Adds factors into others.
    Merge = "merge",
    /// Numbers what is left afresh.
    Restrict = "restrict",
    /// Writes the shifts into the tables.
    Apply = "apply",
    /// Opens a list of disjoint parts.
    Split = "split",
    /// Opens the proof of one part.
    Part = "part",
    /// Opens a search tree.
    Search = "search",
    /// Opens a walk of the tree that bounds by shifts.
    Arcs = "arcs",
    /// Opens a walk of the tree that bounds by inequalities.
    Cuts = "cuts",
    /// Opens mini-bucket elimination.
    Buckets = "buckets",
    /// Divides the factors of one variable.
    Bucket = "bucket",
    /// Opens the reductions of a graph.
    Graph = "graph",
    /// Removes a vertex that a neighbour can replace.
    Exchange = "exchange",
    /// Closes what was opened last.
    End = "end",
}

/// What shows that dropped states cannot be in a better solution, beside their own scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Witness {
    /// Nothing more.
    None,
    /// The best entries that this factor has with them.
    Factor(usize),
}

/// One side of a decision about the cell that one variable or factor takes.
///
/// Cells are all states of all variables, and then the entries of each table in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRange {
    /// Whether the cell is in the range, or outside it.
    pub inside: bool,
    /// The first cell of the range.
    pub first: usize,
    /// The last cell of the range.
    pub last: usize,
}

/// One link of an odd-cycle inequality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CycleLink {
    /// The cells of two states. `None` is a state that never holds.
    pub states: [Option<usize>; 2],
    /// The factor that has both states. `None` if they exclude each other.
    pub factor: Option<usize>,
    /// Whether the link is marked odd.
    pub odd: bool,
}

/// Lines of a proof. Each is a [`Step`] and some integers, and has its line break in front.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    text: Vec<u8>,
    lacks_steps: bool,
}

/// The steps. Each writes one line.
impl Log {
    /// [`Step::Shift`]: how much of the score of each live state at `position` now lies in `factor`.
    #[inline]
    pub fn shift(
        &mut self,
        factor: usize,
        position: usize,
        amounts: impl IntoIterator<Item = Weight>,
    ) {
        self.step(Step::Shift).indices([factor, position]).numbers(amounts);
    }

    /// [`Step::Shift`] in a walk of cuts: moves `amount` from the entries of `factor` that have the
    /// state with this `cell` to that state.
    pub fn shift_to_state(&mut self, factor: usize, cell: usize, amount: Weight) {
        self.step(Step::Shift).indices([factor, cell]).numbers([amount]);
    }

    /// [`Step::Drop`]: discards `states` of `variable`.
    #[inline]
    pub fn drop_states(
        &mut self,
        variable: usize,
        witness: Witness,
        states: impl IntoIterator<Item = usize>,
    ) {
        let factor = match witness {
            Witness::None => None,
            Witness::Factor(factor) => Some(factor),
        };
        self.step(Step::Drop).indices([variable]).optional(factor).indices(states);
    }

    /// [`Step::Apply`]: writes the shifts into all tables but those `given_back`, and discards
    /// entries below `least`.
    pub fn apply(&mut self, least: Weight, given_back: impl IntoIterator<Item = usize>) {
        self.step(Step::Apply).numbers([least]).indices(given_back);
    }

    /// [`Step::Merge`]: adds each guest, the first factor of a pair, into its host.
    pub fn merge(&mut self, guests_and_hosts: impl IntoIterator<Item = (usize, usize)>) {
        self.step(Step::Merge).indices(guests_and_hosts.into_iter().flat_map(<[usize; 2]>::from));
    }

    /// [`Step::Eliminate`]: replaces the factors of `variable` by one on its `neighbors`.
    #[inline]
    pub fn eliminate(&mut self, variable: usize, neighbors: &[usize]) {
        self.step(Step::Eliminate).indices([variable]).indices(neighbors.iter().copied());
    }

    /// [`Step::Dominated`]: removes `states` of `variable`, which never gain over `rival`.
    pub fn dominated(
        &mut self,
        variable: usize,
        rival: usize,
        states: impl IntoIterator<Item = usize>,
    ) {
        self.step(Step::Dominated).indices([variable, rival]).indices(states);
    }

    /// [`Step::Restrict`]: removes the variables with one state, and if `is_compact` all dropped
    /// states. Each cut table gave one of `amounts` to the constant, or with `None` went altogether.
    pub fn restrict(
        &mut self,
        is_compact: bool,
        amounts: impl IntoIterator<Item = Option<Weight>>,
    ) {
        let amounts = amounts.into_iter().map(|amount| amount.unwrap_or(1));
        self.step(Step::Restrict).indices([is_compact.into()]).numbers(amounts);
    }

    /// [`Step::Buckets`]: mini-bucket elimination in `order`, to lower the bound by `loss`.
    pub fn buckets(&mut self, loss: Weight, order: &[usize]) {
        self.step(Step::Buckets).numbers([loss]).indices(order.iter().copied());
    }

    /// [`Step::Bucket`]: the part of each factor in the bucket of the next variable.
    pub fn bucket(&mut self, parts: &[usize]) {
        self.step(Step::Bucket).indices(parts.iter().copied());
    }

    /// [`Step::Exchange`]: `vertex` loses its weight, as `neighbor` can replace it.
    pub fn exchange(&mut self, vertex: usize, neighbor: usize) {
        self.step(Step::Exchange).indices([vertex, neighbor]);
    }

    /// [`Step::Clique`]: the `members`, vertices of a graph or cells of states, exclude one another.
    pub fn clique(&mut self, members: impl IntoIterator<Item = usize>) {
        self.step(Step::Clique).indices(members);
    }

    /// [`Step::Branch`]: enters one `side` of a decision.
    #[inline]
    pub fn branch(&mut self, side: CellRange) {
        self.step(Step::Branch).range(side);
    }

    /// [`Step::Back`]: leaves the last decision.
    #[inline]
    pub fn back(&mut self) {
        self.step(Step::Back);
    }

    /// [`Step::Marginal`]: the row that equates the state with this `cell` to its entries in `factor`.
    pub fn marginal(&mut self, factor: usize, cell: usize) {
        self.step(Step::Marginal).indices([factor, cell]);
    }

    /// [`Step::Cycle`]: the row of the odd-cycle inequality on `links`.
    pub fn cycle(&mut self, links: impl IntoIterator<Item = CycleLink>) {
        self.step(Step::Cycle);
        for CycleLink { states: [first, second], factor, odd } in links {
            self.optional(first).optional(second).optional(factor).indices([odd.into()]);
        }
    }

    /// [`Step::Bound`]: bounds the node by some rows, each with its multiplier.
    pub fn bound(&mut self, multiples: impl IntoIterator<Item = (usize, Weight)>) {
        self.step(Step::Bound);
        for (row, multiplier) in multiples {
            self.indices([row]).numbers([multiplier]);
        }
    }

    /// [`Step::Fix`]: keeps only these `sides` in the node.
    pub fn fix(&mut self, sides: impl IntoIterator<Item = CellRange>) {
        self.step(Step::Fix);
        for side in sides {
            self.range(side);
        }
    }

    /// [`Step::Score`]: bounds a node that has one assignment left.
    pub fn score(&mut self) {
        self.step(Step::Score);
    }

    /// [`Step::Split`]: parts follow, up to an [`end`](Self::end).
    pub fn open_split(&mut self) -> &mut Self {
        self.step(Step::Split)
    }

    /// [`Step::Part`]: the steps for these `variables` and `factors` follow, up to an [`end`](Self::end).
    pub fn open_part(&mut self, variables: &[usize], factors: &[usize]) -> &mut Self {
        self.step(Step::Part).indices([variables.len()]);
        self.indices(variables.iter().chain(factors).copied())
    }

    /// [`Step::Search`]: walks follow, up to an [`end`](Self::end).
    pub fn open_search(&mut self) -> &mut Self {
        self.step(Step::Search)
    }

    /// [`Step::Arcs`]: a walk that bounds by shifts follows, up to an [`end`](Self::end).
    pub fn open_arcs(&mut self) -> &mut Self {
        self.step(Step::Arcs)
    }

    /// [`Step::Cuts`]: a walk that bounds by inequalities follows, up to an [`end`](Self::end).
    pub fn open_cuts(&mut self) -> &mut Self {
        self.step(Step::Cuts)
    }

    /// [`Step::Graph`]: reductions of a graph follow, up to an [`end`](Self::end).
    pub fn open_graph(&mut self) -> &mut Self {
        self.step(Step::Graph)
    }

    /// [`Step::End`]: closes what was opened last.
    pub fn end(&mut self) -> &mut Self {
        self.step(Step::End)
    }
}

/// The text.
impl Log {
    /// Starts a line.
    #[inline]
    fn step(&mut self, step: Step) -> &mut Self {
        self.text.push(b'\n');
        self.text.extend_from_slice(step.keyword().as_bytes());
        self
    }

    #[inline]
    fn numbers(&mut self, numbers: impl IntoIterator<Item = Weight>) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        for number in numbers {
            self.text.push(b' ');
            self.text.extend_from_slice(buffer.format(number).as_bytes());
        }
        self
    }

    #[inline]
    fn indices(&mut self, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.numbers(indices.into_iter().map(|index| index as Weight))
    }

    /// Adds an index to the line, or -1 for none.
    #[inline]
    fn optional(&mut self, index: Option<usize>) -> &mut Self {
        self.numbers([index.map_or(-1, |index| index as Weight)])
    }

    #[inline]
    fn range(&mut self, side: CellRange) -> &mut Self {
        self.indices([side.inside.into(), side.first, side.last])
    }

    /// Stands for the steps of a technique that wrote none.
    pub fn missing() -> Self {
        Self { text: Vec::new(), lacks_steps: true }
    }

    /// Whether no part of it is [`missing`](Self::missing).
    pub fn is_whole(&self) -> bool {
        !self.lacks_steps
    }

    /// Adds the lines of `other`.
    pub fn append(&mut self, other: Self) -> &mut Self {
        self.lacks_steps |= other.lacks_steps;
        if self.text.is_empty() {
            self.text = other.text;
        } else {
            self.text.extend_from_slice(&other.text);
        }
        self
    }

    /// Adds the lines of `other` that lie between two of its [`size`](Self::size)s.
    pub fn copy(&mut self, other: &Self, range: std::ops::Range<usize>) {
        self.text.extend_from_slice(&other.text[range]);
    }

    /// The bytes written so far.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Forgets what was written since the log had this [`size`](Self::size).
    pub fn rewind(&mut self, size: usize) {
        self.text.truncate(size);
    }

    /// The text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.text
    }
}
