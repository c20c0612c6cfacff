//! Families of inputs. Each size is in proportion to the input's bytes, so linear work grows tenfold.

use nmrf::Model;
use nmrf::graph::families as graphs;
use nmrf_testkit::families::{bayesian_network, grid_edges, rings, spin_glass};
use nmrf_testkit::graphs::{
    preferential_attachment, random_chordal, random_cograph, random_geometric, random_graph,
    random_line_of_bipartite, random_permutation_graph, shuffled,
};
use nmrf_testkit::marginals::ferromagnet;
use nmrf_testkit::tractable::{associative_model, chain_of_books};

use super::cases::Family;
use crate::input::Weighted;

pub const IMAGE: Family<Model> =
    Family("Image of 4 labels; pixels", |rng, size| rings(rng, size.isqrt(), 4, 0.5));
pub const NETWORK: Family<Model> =
    Family("Bayesian network; variables", |rng, size| bayesian_network(rng, size, 6));
pub const BALANCED: Family<Model> = Family("Attractive binary grid; variables", |rng, size| {
    associative_model(rng, &graphs::grid(size.isqrt(), size.isqrt()))
});
pub const FERROMAGNET: Family<Model> = Family("Weak ferromagnet; spins", |rng, size| {
    ferromagnet(rng, (size.isqrt().pow(2), grid_edges(size.isqrt())), [1.0, 0.5, 0.5])
});
pub const SPIN_GLASS: Family<Model> = Family("Spin glass on a grid; spins", |rng, size| {
    spin_glass(rng, size.isqrt().pow(2), grid_edges(size.isqrt()), 0.5)
});
pub const BLOCKS: Family<Model> = Family("Chain of T and U blocks; blocks", chain_of_books);

pub const GEOMETRIC: Family<Weighted> = Family("Geometric, degree 6; vertices", |rng, size| {
    Weighted::integers(random_geometric(rng, size, 6.0))
});
pub const HUBS: Family<Weighted> = Family("Preferential attachment; vertices", |rng, size| {
    preferential_attachment(rng, size, 3).into()
});
pub const CHORDAL: Family<Weighted> = Family("Chordal; vertices", |rng, size| {
    let graph = random_chordal(rng, size, 0.7);
    Weighted::integers(shuffled(rng, &graph))
});
pub const GRID: Family<Weighted> = Family("Grid; vertices", |rng, size| {
    Weighted::reals(shuffled(rng, &graphs::grid(size.isqrt(), size.isqrt())))
});
pub const LINE: Family<Weighted> =
    Family("Line graph of a bipartite one; vertices", |rng, size| {
        Weighted::reals(random_line_of_bipartite(rng, size / 4 + 2, size))
    });
pub const PERMUTATION: Family<Weighted> = Family("Permutation graph; pairs", |rng, size| {
    Weighted::integers(random_permutation_graph(rng, (2 * size).isqrt()))
});
pub const COGRAPH: Family<Weighted> =
    Family("Cograph; pairs", |rng, size| random_cograph(rng, (2 * size).isqrt()).into());
pub const DENSE: Family<Weighted> = Family("Random, density 0.5; pairs", |rng, size| {
    random_graph(rng, (2 * size).isqrt(), 0.5).into()
});
pub const CO_GRID: Family<Weighted> = Family("Complement of a grid; pairs", |_, size| {
    let side = (2 * size).isqrt().isqrt();
    graphs::grid(side, side).complement().into()
});

pub const SQUARE: Family<Vec<f64>> = Family("Uniform square array; cells", |rng, size| {
    (0..size.isqrt().pow(2)).map(|_| rng.f64()).collect()
});
pub const BLOBS: Family<Vec<f64>> = Family("Noisy binary image; pixels", |rng, size| {
    let pixels = nmrf_testkit::tractable::noisy_blobs(rng, size.isqrt());
    pixels.into_iter().flat_map(|own| [own.powi(2), (own - 1.0).powi(2)]).collect()
});
