use nmrf_core::{
    Diagram, Evidence, FORBIDDEN, Factor, Marginalizer, Network, TableBuffer, TableView, Weight,
    is_forbidden,
};
use nmrf_testkit::Rng;
use nmrf_testkit::models::{Shape, assignments, random_model};

/// Calls `check` with factors of every kind, the domains of their graph, and all their tuples.
fn for_random_factors(
    mut check: impl FnMut(Factor<'_, Weight>, &[usize], &[Vec<usize>], &mut Rng),
) {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let shape =
            if seed % 2 == 0 { Shape::MIXED } else { Shape { states: 9, ..Shape::PAIRWISE } };
        let (network, _) = Network::from_model(&random_model(&mut rng, shape), &Evidence::new());
        for factor in network.graph.factors() {
            let states =
                Vec::from_iter(factor.scope.iter().map(|&variable| network.domains()[variable]));
            check(factor, network.domains(), &Vec::from_iter(assignments(&states)), &mut rng);
        }
    }
}

#[test]
fn every_way_to_read_a_table_gives_the_same_entries() {
    for_random_factors(|factor, domains, tuples, _| {
        let entry = |tuple: &[usize]| factor.entry(domains, |at| tuple[at]);
        let entries = Vec::from_iter(tuples.iter().map(|tuple| entry(tuple)));
        let mut dense = Vec::new();
        factor.append_dense(domains, &mut dense);
        assert_eq!((&dense, factor.size(domains)), (&entries, entries.len()));
        assert!(entries.iter().all(|entry| factor.table.scores().any(|score| score == *entry)));

        let allowed = Vec::from_iter(factor.table.scores().filter(|&score| !is_forbidden(score)));
        let range =
            allowed.iter().min().zip(allowed.iter().max()).map(|(&least, &most)| [least, most]);
        assert_eq!(factor.table.allowed_range(), range);
        assert_eq!(factor.table.only_forbids(), range.is_none_or(|[least, most]| least == most));
        assert_eq!(factor.table.forbids_any(), factor.table.scores().any(is_forbidden));

        let Some(exceptions) = factor.exceptions(domains) else {
            return assert_eq!(factor.listing_size(domains), entries.len());
        };
        assert_eq!(factor.listing_size(domains), exceptions.iter().len());
        assert!(exceptions.iter().map(|(tuple, _)| tuple).is_sorted());
        for tuple in tuples {
            let listed = exceptions.iter().find(|(listed, _)| listed == tuple);
            assert_eq!(listed.map_or(exceptions.default, |(_, entry)| entry), entry(tuple));
        }
    });
}

#[test]
fn a_restricted_table_keeps_the_entries_of_the_kept_states() {
    let mut buffer = TableBuffer::default();
    for_random_factors(|factor, domains, tuples, rng| {
        let kept = Vec::from_iter(domains.iter().map(|&states| {
            let certain = rng.u32(..states as u32);
            Vec::from_iter((0..states as u32).filter(|&state| state == certain || rng.u8(..4) > 0))
        }));
        let is_kept = |tuple: &&Vec<usize>| {
            factor
                .scope
                .iter()
                .zip(*tuple)
                .all(|(&variable, &state)| kept[variable].contains(&(state as u32)))
        };
        let expected =
            tuples.iter().filter(is_kept).map(|tuple| factor.entry(domains, |at| tuple[at]));
        let scope = Vec::from_iter(
            factor.scope.iter().copied().filter(|&variable| kept[variable].len() > 1),
        );
        let table = factor.restrict(domains, |variable| &kept[variable], &mut buffer);
        assert!(scope.len() > 1 || table.as_dense().is_some());
        let mut found = Vec::new();
        Factor { scope: &scope, table }
            .append_dense(&Vec::from_iter(kept.iter().map(Vec::len)), &mut found);
        assert_eq!(found, Vec::from_iter(expected));
    });
}

#[test]
fn a_diagram_gives_the_max_marginals_of_its_factor_as_offsets_change() {
    let score = |rng: &mut Rng| if rng.u8(..30) == 0 { FORBIDDEN } else { rng.i64(-4..=0) << 47 };
    let allowed = |scores: &[Weight]| {
        Vec::from_iter(scores.iter().map(|&score| (!is_forbidden(score)).then_some(score)))
    };
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let domains = Vec::from_iter((0..rng.usize(17..24)).map(|_| rng.usize(1..4)));
        let mut scope = Vec::from_iter(0..domains.len());
        rng.shuffle(&mut scope);
        // Tuples that differ in a few places share long prefixes.
        let mut tuple = vec![0; scope.len()];
        let mut tuples = Vec::new();
        for _ in 0..rng.usize(..8) {
            let position = rng.usize(..scope.len());
            tuple[position] = rng.usize(..domains[scope[position]]);
            tuples.push(tuple.clone());
        }
        tuples.sort();
        tuples.dedup();
        let values = Vec::from_iter(tuples.iter().map(|_| score(rng)));
        let default = if rng.bool() { FORBIDDEN } else { score(rng) };
        let table = TableView::Sparse { default, tuples: &tuples.concat(), values: &values };
        let factor = Factor { scope: &scope, table };
        let mut diagram = Diagram::new(factor, &domains).unwrap();
        let mut offsets = vec![0; domains.iter().sum()];
        for _ in 0..60 {
            let changed = rng.usize(..scope.len());
            offsets[diagram.offsets(changed)].fill_with(|| score(rng) + (1 << 48));
            diagram.invalidate(changed);

            let position = rng.usize(..scope.len());
            let mut expected = vec![0; domains[scope[position]]];
            let mut found = expected.clone();
            Marginalizer::default().max_marginal(
                factor,
                &domains,
                &offsets,
                position,
                &mut expected,
            );
            diagram.max_marginal(&offsets, position, &mut found);
            assert_eq!(allowed(&found), allowed(&expected), "seed {seed}");
        }
    }
}
