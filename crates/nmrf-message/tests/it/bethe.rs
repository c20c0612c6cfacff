//! The Bethe free energy, its box and its meshes, with meshes solved by enumeration.

use nmrf_core::{Budget, Evidence, Model};
use nmrf_message::{BeliefOptions, BetheBox, Mesh, Pairwise, sum_product};
use nmrf_testkit::Rng;
use nmrf_testkit::families::spin_glass;
use nmrf_testkit::marginals::{boltzmann, posterior, rescaled};
use nmrf_testkit::models::{assignments, best_score};

fn pairwise(model: &Model) -> Pairwise {
    Pairwise::new(model, &Evidence::new()).unwrap()
}

#[test]
fn even_meshes_have_their_known_sizes_and_values() {
    let budget = Budget::default();
    let path = boltzmann(&[-1.0, 0.5, -0.5], [([0, 1], 1.0), ([1, 2], 2.0)]);
    let triangle = boltzmann(&[-1.0, -0.5, -1.5], [[0, 1], [1, 2], [0, 2]].map(|ends| (ends, 1.0)));
    for (model, sizes, value) in
        [(path, [6, 13, 12], 3.008047401), (triangle, [14; 3], 1.466194050)]
    {
        let (model, meter) = (pairwise(&model), &mut budget.meter());
        let bounds = BetheBox::new(&model, 0, meter);
        let mesh = Mesh::even(&model, &bounds, 0.1, 100).unwrap();
        assert_eq!([0, 1, 2].map(|variable| mesh.points(variable).len()), sizes);
        let best = best_score(&mesh.tabulate(meter).unwrap(), &Evidence::new()).unwrap();
        assert!((best - 0.1 - value).abs() < 1e-9, "{best}");
        assert!(Mesh::even(&model, &bounds, 1e-9, 100).is_none());
    }
}

#[test]
fn every_refinement_bounds_the_optimum_of_a_tree() {
    let (rng, budget) = (&mut Rng::with_seed(1), Budget::default());
    for round in 0..60 {
        let model = rescaled(
            &spin_glass(rng, 3, [[0, 1], [1, 2]], 1.0),
            [0.3, 1.0, 8.0, 300.0][round % 4],
            |_| true,
        );
        let (log_z, model, meter) =
            (posterior(&model, &Evidence::new()).log_z, pairwise(&model), &mut budget.meter());
        let (mut mesh, mut excess) =
            (Mesh::corners(&model, &BetheBox::new(&model, 0, meter)), Vec::new());
        for _ in 0..12 {
            let table = mesh.tabulate(meter).unwrap();
            let best = assignments(table.domains())
                .max_by(|a, b| table.score(a).total_cmp(&table.score(b)))
                .unwrap();
            assert!(model.bethe_score(&mesh.point(&best)) <= log_z + 1e-9);
            excess.push(table.score(&best) - log_z);
            mesh.refine(&best);
        }
        assert!(excess.iter().all(|&excess| excess >= -1e-9), "{excess:?}");
        assert!(excess[11] <= 0.5 * excess[0] + 1e-9, "{excess:?}");
    }
}

#[test]
fn fixed_points_lie_in_the_box_and_score_their_estimate() {
    let (rng, budget, mut settled) = (&mut Rng::with_seed(2), Budget::default(), 0);
    for round in 0..200 {
        let original = spin_glass(rng, 5, (0..5).flat_map(|u| (0..u).map(move |v| [u, v])), 0.5);
        let options = BeliefOptions::default().with_tolerance(1e-13);
        let beliefs = sum_product(&original, &Evidence::new(), &options, &budget).unwrap();
        if beliefs.convergence.converged {
            settled += 1;
            let q = Vec::from_iter(beliefs.posterior.marginals.unwrap().iter().map(|own| own[1]));
            let model = pairwise(&original);
            let bounds = BetheBox::new(&model, round % 20, &mut budget.meter());
            let (low, high) = (bounds.corner(0), bounds.corner(1));
            assert!((0..5).all(|at| low[at] - 1e-10 <= q[at] && q[at] <= high[at] + 1e-10));
            assert!((model.bethe_score(&q) - beliefs.posterior.log_z).abs() < 1e-9);
        }
    }
    assert!(settled > 100);
}
