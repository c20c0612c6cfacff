//! The orders in which other programs list the tables of UAI files.

use nmrf_core::Model;
use nmrf_io::{Error, ErrorKind, ModelOptions, TableOrder, read_model_from};
use nmrf_testkit::Rng;
use nmrf_testkit::models::assignments;

use crate::{lines, parse, refusals, values};

fn read_as(order: TableOrder, name: &str, text: &str) -> Result<Model, Error> {
    let options = ModelOptions::default().with_table_order(order);
    read_model_from(lines(text).as_bytes(), name, &options)
}

/// A parent and a child whose table has these `rows`, in the standard order and in pgmpy's.
fn both_orders(rows: &[Vec<f64>], decimals: usize) -> [String; 2] {
    let (parent, child) = (rows.len(), rows[0].len());
    let entry = |row: usize, state: usize| format!("{:.decimals$} ", rows[row][state]);
    let standard: String = assignments(&[parent, child]).map(|at| entry(at[0], at[1])).collect();
    let pgmpy: String = assignments(&[child, parent]).map(|at| entry(at[1], at[0])).collect();
    let prior = format!("{:.decimals$} ", 1.0 / parent as f64).repeat(parent);
    let head = format!("BAYES 2 {parent} {child} 2 1 0 2 0 1 {parent} {prior} {}", parent * child);
    [standard, pgmpy].map(|table| format!("{head} {table}"))
}

fn check_told_apart(rows: &[Vec<f64>], decimals: usize) {
    let [standard, pgmpy] = both_orders(rows, decimals);
    let model = parse("m.uai", &standard).unwrap_or_else(|error| panic!("{error}: {standard}"));
    let error = parse("m.uai", &pgmpy).expect_err(&pgmpy);
    assert!(matches!(error.kind(), ErrorKind::PgmpyOrder), "{error}");
    assert_eq!(values(&read_as(TableOrder::Pgmpy, "m.uai", &pgmpy).unwrap()), values(&model));
}

#[test]
fn pgmpys_order_is_noticed_in_rounded_tables() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let states = rng.usize(5..30);
        let rows = (0..rng.usize(5..10)).map(|_| {
            let weights: Vec<f64> = (0..states).map(|_| rng.f64().powi(3)).collect();
            let total: f64 = weights.iter().sum();
            weights.iter().map(|weight| weight / total).collect()
        });
        check_told_apart(&rows.collect::<Vec<_>>(), 2);
    }
    check_told_apart(&[vec![0.25, 0.25, 0.5], vec![0.9, 0.06, 0.04]], 1);
}

#[test]
fn pgmpys_order_is_noticed_in_tables_of_rare_events() {
    for exponent in 2..14 {
        let rare = 0.1_f64.powi(exponent);
        check_told_apart(&[vec![1.0 - rare, rare], vec![3.0 * rare, 1.0 - 3.0 * rare]], 16);
    }
    // The rounding of the prior must not drown what the other table says.
    let rows = [vec![0.9999, 0.0001, 0.0], vec![0.0, 1.0, 0.0], vec![0.0, 0.0, 1.0]];
    check_told_apart(&rows, 4);
}

#[test]
fn pyagrums_markov_tables_are_read_by_their_comments() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let sizes = [rng.usize(1..4), rng.usize(2..4), rng.usize(2..4)];
        let (mut scope, mut slowest_first) = ([0, 1, 2], [0, 1, 2]);
        rng.shuffle(&mut scope);
        rng.shuffle(&mut slowest_first);
        let weight = |states: &[usize]| 1 + states[0] + 3 * states[1] + 9 * states[2];
        let mut table = String::new();
        for tuple in assignments(&slowest_first.map(|variable| sizes[variable])) {
            let mut states = [0; 3];
            for (&variable, state) in slowest_first.iter().zip(tuple) {
                states[variable] = state;
            }
            table += &format!("{} ", weight(&states));
        }
        let spaced = |numbers: [usize; 3]| numbers.map(|number| number.to_string()).join(" ");
        let [slow, middle, fast] = slowest_first;
        let text = format!(
            "MARKOV / 3 # nbr Nodes / {} / 1 # nbr Factors / 3 {} / {} # {{{fast}, {middle}, {slow}}} / {table}",
            spaced(sizes),
            spaced(scope),
            sizes.iter().product::<usize>()
        );
        let is_right = |model: &Model| {
            assignments(&sizes)
                .all(|states| model.score(&states).exp().round() == weight(&states) as f64)
        };
        assert!(is_right(&read_as(TableOrder::Pyagrum, "m.uai", &text).unwrap()));
        let is_standard = is_right(&read_as(TableOrder::Standard, "m.uai", &text).unwrap());
        match parse("m.uai", &text) {
            Ok(model) => assert!(is_right(&model)),
            Err(error) => assert!(!is_standard && matches!(error.kind(), ErrorKind::PyagrumOrder)),
        }
    }
}

#[test]
fn an_order_that_cannot_apply_is_refused() {
    let inputs = [
        "pgmpy m.uai MARKOV 1 2 0",
        "pyagrum m.uai MARKOV 2 2 2 1 2 0 1 / 4 / 1 2 3 4",
        "pyagrum m.uai MARKOV 2 2 2 1 2 0 1 / 4 # {1, 1} / 1 2 3 4",
        "pgmpy m.bif network n { }",
        "standard m.wcsp t 0 0 0 1",
    ];
    let read = |input: &str| {
        let words: Vec<&str> = input.splitn(3, ' ').collect();
        read_as(words[0].parse().unwrap(), words[1], words[2])
    };
    insta::assert_snapshot!(refusals(&inputs, read));
}
