//! Blocks and the block tree.

use crate::{Graph, Piece};

/// The blocks: the maximal 2-connected subgraphs, the bridges and the isolated vertices.
///
/// They come leaves first, each with its cut vertex and its parent in the block tree. This is one
/// depth-first search (Hopcroft and Tarjan, "Efficient algorithms for graph manipulation").
///
/// ```
/// use nmrf_graph::{blocks, families};
///
/// let bowtie = families::complete(3).glue(&families::complete(3), &[(2, 0)]).unwrap();
/// let pieces = blocks(&bowtie);
/// assert_eq!((pieces.len(), pieces[0].separator(), pieces[0].parent()), (2, &[2][..], Some(1)));
/// ```
pub fn blocks(graph: &Graph) -> Vec<Piece> {
    // Depths count from 1, so that 0 means unvisited.
    let mut depths = vec![0_u32; graph.vertex_count()];
    let (mut sets, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..graph.vertex_count() {
        if graph.degree(root) == 0 {
            sets.push(vec![root]);
        } else if depths[root] == 0 {
            depths[root] = 1;
            path.push(Visit { vertex: root, unseen: graph.row(root), low: 1, opened: 0 });
        }
        while let Some(top) = path.last_mut() {
            if let Some(&next) = top.unseen.split_off_first() {
                let (vertex, low) = (next as usize, depths[top.vertex] + 1);
                if depths[vertex] == 0 {
                    depths[vertex] = low;
                    path.push(Visit { vertex, unseen: graph.row(vertex), low, opened: open.len() });
                    open.push(vertex);
                } else {
                    top.low = top.low.min(depths[vertex]);
                }
            } else if let (Some(done), Some(parent)) = (path.pop(), path.last_mut()) {
                parent.low = parent.low.min(done.low);
                if done.low >= depths[parent.vertex] {
                    sets.push(open.drain(done.opened..).chain([parent.vertex]).collect());
                }
            }
        }
    }
    Piece::link(graph.vertex_count(), sets)
}

struct Visit<'a> {
    vertex: usize,
    unseen: &'a [u32],
    /// The least depth that an edge from this vertex's subtree reaches.
    low: u32,
    /// Where this subtree starts on the stack of vertices that have no block yet.
    opened: usize,
}
