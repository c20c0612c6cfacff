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

/// Lines of a proof. Each is a [`Step`] and some integers, and has its line break in front.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log(Vec<u8>);

impl Log {
    /// Starts a line.
    #[inline]
    pub fn step(&mut self, step: Step) -> &mut Self {
        self.0.push(b'\n');
        self.0.extend_from_slice(step.keyword().as_bytes());
        self
    }

    /// Adds numbers to the line.
    #[inline]
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = Weight>) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        for number in numbers {
            self.0.push(b' ');
            self.0.extend_from_slice(buffer.format(number).as_bytes());
        }
        self
    }

    /// Adds indices to the line.
    #[inline]
    pub fn indices(&mut self, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.numbers(indices.into_iter().map(|index| index as Weight))
    }

    /// Adds an index to the line, or -1 for none.
    #[inline]
    pub fn optional(&mut self, index: Option<usize>) -> &mut Self {
        self.numbers([index.map_or(-1, |index| index as Weight)])
    }

    /// Adds the lines of `other`.
    pub fn append(&mut self, other: Self) -> &mut Self {
        if self.0.is_empty() {
            *self = other;
        } else {
            self.0.extend_from_slice(&other.0);
        }
        self
    }

    /// Adds the lines of `other` that lie between two of its [`size`](Self::size)s.
    pub fn copy(&mut self, other: &Self, range: std::ops::Range<usize>) {
        self.0.extend_from_slice(&other.0[range]);
    }

    /// The bytes written so far.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Forgets what was written since the log had this [`size`](Self::size).
    pub fn rewind(&mut self, size: usize) {
        self.0.truncate(size);
    }

    /// The text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}
