//! The undirected simple graph that the algorithms work on.

/// An undirected graph without loops or repeated edges, in compressed sparse rows.
///
/// Vertices are numbered from 0, and each one's neighbours are in ascending order. A method that
/// is given a vertex which the graph does not have may panic, as indexing does.
///
/// ```
/// use nmrf_graph::Graph;
///
/// let path = Graph::from_edges(3, [(0, 1), (2, 1), (1, 0)]);
/// assert_eq!((path.edge_count(), path.degree(1)), (2, 2));
/// assert!(path.complement().edges().eq([(0, 2)]));
/// assert!(Graph::try_from_edges(3, [(0, 3)]).is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    starts: Vec<usize>,
    neighbors: Vec<u32>,
}

/// Why a list of edges makes no [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// The number of vertices does not fit in a `u32`.
    #[error("a graph cannot have {0} vertices; the limit is {limit}", limit = u32::MAX)]
    TooLarge(usize),
    /// An edge names a vertex that the graph does not have.
    #[error("edge {}-{} leaves a graph of {order} vertices", edge.0, edge.1)]
    NoSuchVertex {
        /// The edge.
        edge: (usize, usize),
        /// The number of vertices.
        order: usize,
    },
}

impl Graph {
    /// The graph on `order` vertices with these edges. Loops are dropped, and repeats count once.
    ///
    /// # Panics
    /// Where [`try_from_edges`](Self::try_from_edges) gives an error.
    pub fn from_edges(
        order: usize,
        edges: impl IntoIterator<Item = (usize, usize), IntoIter: Clone>,
    ) -> Self {
        Self::try_from_edges(order, edges).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Like [`from_edges`](Self::from_edges), for edges that have not been checked.
    ///
    /// # Errors
    /// If an edge names a vertex that is not below `order`, or `order` does not fit in a `u32`.
    pub fn try_from_edges(
        order: usize,
        edges: impl IntoIterator<Item = (usize, usize), IntoIter: Clone>,
    ) -> Result<Self, GraphError> {
        u32::try_from(order).map_err(|_| GraphError::TooLarge(order))?;
        let (edges, mut starts) = (edges.into_iter(), vec![0; order + 1]);
        for edge @ (u, v) in edges.clone() {
            if u.max(v) >= order {
                return Err(GraphError::NoSuchVertex { edge, order });
            }
            starts[u] += usize::from(u != v);
            starts[v] += usize::from(u != v);
        }
        for vertex in 0..order {
            starts[vertex + 1] += starts[vertex];
        }
        let mut neighbors = vec![0; starts[order]];
        for (from, to) in edges.filter(|(u, v)| u != v).flat_map(|(u, v)| [(u, v), (v, u)]) {
            starts[from] -= 1;
            neighbors[starts[from]] = to as u32;
        }
        let mut kept = 0;
        for vertex in 0..order {
            let row = starts[vertex]..starts[vertex + 1];
            neighbors[row.clone()].sort_unstable();
            starts[vertex] = kept;
            for at in row {
                if kept == starts[vertex] || neighbors[kept - 1] != neighbors[at] {
                    neighbors[kept] = neighbors[at];
                    kept += 1;
                }
            }
        }
        starts[order] = kept;
        neighbors.truncate(kept);
        Ok(Self { starts, neighbors })
    }

    /// Builds a graph row by row. `fill` appends a vertex's neighbours, in any order, once each.
    /// It must list every edge at both ends, and no loop.
    ///
    /// # Panics
    /// If `order` does not fit in a `u32`.
    #[doc(hidden)]
    pub fn from_rows(order: usize, mut fill: impl FnMut(usize, &mut Vec<u32>)) -> Self {
        assert!(u32::try_from(order).is_ok(), "too many vertices");
        let (mut starts, mut neighbors) = (Vec::with_capacity(order + 1), Vec::new());
        starts.push(0);
        for vertex in 0..order {
            fill(vertex, &mut neighbors);
            neighbors[starts[vertex]..].sort_unstable();
            starts.push(neighbors.len());
        }
        Self { starts, neighbors }
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.neighbors.len() / 2
    }

    /// The number of neighbours of `vertex`.
    #[inline]
    pub fn degree(&self, vertex: usize) -> usize {
        self.row(vertex).len()
    }

    /// The neighbours of `vertex`, in ascending order.
    #[inline]
    pub fn neighbors(
        &self,
        vertex: usize,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone {
        self.row(vertex).iter().map(|&neighbor| neighbor as usize)
    }

    /// Whether `u` and `v` are adjacent, in time logarithmic in the degree of `u`.
    #[inline]
    pub fn has_edge(&self, u: usize, v: usize) -> bool {
        self.row(u).binary_search(&(v as u32)).is_ok()
    }

    /// Every edge once, smaller end first, in ascending order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.vertex_count())
            .flat_map(|u| self.neighbors(u).filter(move |&v| u < v).map(move |v| (u, v)))
    }

    /// The ticks that one pass over the graph costs.
    #[doc(hidden)]
    pub fn work(&self) -> usize {
        self.starts.len() + self.neighbors.len()
    }

    /// Whether `vertex` is adjacent to all of `others`, which are in ascending order.
    pub(crate) fn sees_all(&self, vertex: usize, mut others: impl Iterator<Item = usize>) -> bool {
        let mut row = self.row(vertex);
        others.all(|other| {
            // Galloping costs little whether `others` are most of the row or a few.
            let mut reach = 1;
            while reach < row.len() && (row[reach - 1] as usize) < other {
                reach *= 2;
            }
            let found = row[..reach.min(row.len())].binary_search(&(other as u32));
            found.map(|at| row = &row[at + 1..]).is_ok()
        })
    }

    /// The neighbours of `vertex` as they are stored, in ascending order.
    #[inline]
    #[doc(hidden)]
    pub fn row(&self, vertex: usize) -> &[u32] {
        &self.neighbors[self.starts[vertex]..self.starts[vertex + 1]]
    }
}
