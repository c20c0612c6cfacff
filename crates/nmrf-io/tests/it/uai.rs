use std::f64::consts::LN_10;

use approx::{assert_relative_eq, assert_ulps_eq};
use nmrf_io::{ErrorKind, ModelOptions, TableOrder, read_model_from};
use nmrf_testkit::Rng;

use crate::{Trickle, best, lines, parse, refusals, resaved, tables};

const NETWORK: &str = "BAYES / 3 / 2 3 2 / 3 / 1 0 / 1 1 / 3 0 1 2 / 2 0.4 0.6 / 3 0.2 0.5 0.3 / \
                       12 0.5 0.5 0.99 0.01 0.5 0.5 0.5 0.5 0.55 0.45 0.1 0.9";

/// The scores of a table with these entries.
fn scores(name: &str, entries: &str) -> Vec<f64> {
    let count = entries.split(' ').count();
    let padding = " ".repeat(80);
    let model = parse(name, &format!("MARKOV 1 {count} 1 1 0 {count} {entries}{padding}"));
    tables(&model.unwrap()).remove(0).1
}

#[test]
fn the_last_variable_of_a_scope_changes_fastest() {
    let (states, probability) = best(&parse("m.uai", NETWORK).unwrap());
    assert_eq!(states, [0, 1, 0]);
    assert_relative_eq!(probability, 0.198, epsilon = 1e-12);
    let unsorted = parse("m.uai", "MARKOV / 2 / 2 3 / 1 / 2 1 0 / 6 / 1 2 9 3 4 5").unwrap();
    assert_eq!(best(&unsorted).0, [0, 1]);
}

#[test]
fn entries_are_neither_rounded_nor_renormalised() {
    assert_eq!(best(&parse("m.uai", "BAYES 1 2 1 1 0 2 0.3 0.2").unwrap()).0, [0]);
    assert_eq!(best(&parse("m.LG", "BAYES 1 2 1 1 0 2 -0.2231 -1.6094").unwrap()).0, [0]);
    assert_eq!(best(&parse("m.uai", "MARKOV 1 2 1 1 0 2 1.0 1.00000001").unwrap()).0, [1]);
    assert_eq!(scores("m.uai", "1 0 -0.0 0e9"), [1_f64, 0.0, 0.0, 0.0].map(f64::ln));
    let forbidden = f64::NEG_INFINITY;
    assert_eq!(
        scores("m.lg", "0.99 -inf -1.7e308 -1e999"),
        [0.99, forbidden, forbidden, forbidden]
    );
}

#[test]
fn degenerate_shapes_are_models_too() {
    let text = "markov / 3 / 1 2 4 / 4 / 0 / 2 0 1 / 1 1 / 1 1 / 1 3 / 2 .5 1e-3 / 2 1 2 / 2 1 2";
    let model = parse("m.uai", text).unwrap();
    assert_eq!(model.domains(), [1, 2, 4]);
    assert_relative_eq!(best(&model).1, 1.5, epsilon = 1e-12);
    assert_eq!(parse("m.uai", "MARKOV 0 0").unwrap().variable_count(), 0);
}

#[test]
fn entries_beyond_a_float_keep_their_logarithm() {
    let tiny = format!("0.{}25", "0".repeat(399));
    let found = scores("m.uai", &format!("1e-400 1e-400 2.5E-400 {tiny} 250e-402 3e-322 7e+999"));
    let quarter = (2.5, -400.0);
    let stated =
        [(1.0, -400.0), (1.0, -400.0), quarter, quarter, quarter, (3.0, -322.0), (7.0, 999.0)];
    for (found, (mantissa, exponent)) in found.into_iter().zip(stated) {
        assert_relative_eq!(found, f64::ln(mantissa) + exponent * LN_10, max_relative = 1e-15);
    }
}

#[test]
fn every_spelling_of_a_number_reads_as_the_standard_library_reads_it() {
    let mut rng = Rng::with_seed(1);
    let mut words: Vec<String> = Vec::new();
    while words.len() < 60_000 {
        let (number, decimals) =
            (rng.f64() * [1.0, 10.0, 1e4][rng.usize(..3)], rng.usize(..40) / 2);
        let word = match (rng.u8(..8), words.last()) {
            (0, _) => format!("{:.decimals$e}", number.powi(9)),
            (1, _) => format!("+{number:.30}"),
            (2, _) => format!("{}.", rng.u8(..)),
            (3, Some(last)) if !last.contains('e') => format!("{last}{}", rng.u8(..10)),
            _ => format!("{number:.decimals$}"),
        };
        words.extend(std::iter::repeat_n(word, [1, 1, 1, 2, 5, 70][rng.usize(..6)]));
    }
    let text = words.join(" ");
    let (exact, logarithms) = (scores("m.lg", &text), scores("m.uai", &text));
    for ((word, exact), logarithm) in words.iter().zip(exact).zip(logarithms) {
        assert_eq!(exact, word.parse::<f64>().unwrap(), "{word}");
        if logarithm != exact.ln() {
            assert_ulps_eq!(logarithm, exact.ln(), epsilon = 0.0, max_ulps = 1);
        }
    }
}

#[test]
fn repeated_tables_are_stored_once_and_similar_ones_are_not() {
    let mut rng = Rng::with_seed(2);
    let texts = ["1 2 3 4 5 6", "1 2 3 4 5 67", "1 2 3 4 5 6.5", "2 1 3 4 5 6"];
    let picks: Vec<_> = (0..400).map(|_| (rng.usize(..2), rng.usize(..texts.len()))).collect();
    let scopes: String = picks.iter().map(|pick| ["2 0 1\n", "2 1 0\n"][pick.0]).collect();
    let bodies: String = picks.iter().map(|pick| format!("6\n{}\n", texts[pick.1])).collect();
    let model = parse("m.lg", &format!("MARKOV 2 2 3 400 {scopes}{bodies}")).unwrap();
    for ((scope, found), (first, text)) in tables(&model).into_iter().zip(picks) {
        assert_eq!((scope[0], found), (first, scores("m.lg", texts[text])));
    }
    assert!(model.graph().table_count() <= 2 * texts.len());
}

#[test]
fn other_tools_orders_are_named_and_can_be_read() {
    let head = "BAYES / 3 / 2 3 2 / 3 / 1 0 / 1 1 / 3 0 1 2";
    let priors = "2 0.4 0.6 / 3 0.2 0.5 0.3";
    let pgmpy = format!("{head} / {priors} / 12 .5 .5 .99 .55 .5 .1 .5 .5 .01 .45 .5 .9");
    let pyagrum = format!("{head} # C / {priors} / 12 .5 .5 .5 .5 .99 .01 .55 .45 .5 .5 .1 .9");
    insta::assert_snapshot!(refusals(&[&pgmpy, &pyagrum], |text| parse("m.uai", text)));
    let standard = tables(&parse("m.uai", NETWORK).unwrap());
    for (text, order) in [(pgmpy, TableOrder::Pgmpy), (pyagrum, TableOrder::Pyagrum)] {
        let read = |order| {
            let options = ModelOptions::default().with_table_order(order);
            tables(&read_model_from(lines(&text).as_bytes(), "m.uai", &options).unwrap())
        };
        assert_eq!(read(order), standard);
        assert_ne!(read(TableOrder::Standard), standard);
    }
}

#[test]
fn ordinary_files_raise_no_alarm_about_their_order() {
    for text in [
        "BAYES 2 2 2 2 1 0 2 0 1 2 1 0 4 0.3 0 0.2 0",
        "BAYES 2 2 2 2 1 0 2 0 1 2 0.2 0.2 4 0.3 0.4 0.7 0.6",
        "BAYES 2 3 3 2 1 0 2 0 1 3 0.33 0.33 0.33 9 0.33 0.33 0.33 0.34 0.33 0.33 0.33 0.33 0.33",
        "MARKOV 2 # nodes / 2 2 1 # factors / 2 0 1 / 4 # {0, 1} / 1 2 3 4",
        "BAYES # one parent has one order / 2 2 2 1 2 0 1 4 0.1 0.9 0.3 0.7",
        "MARKOV # any order / 3 2 2 2 1 3 0 1 2 8 0.1 0.2 0.3 0.4 0.9 0.8 0.7 0.6",
    ] {
        parse("m.uai", text).unwrap();
    }
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let inputs = [
        "",
        "network x { }",
        "MARKOV / 2.0",
        "MARKOV / 2 / 2\u{a0}2",
        "MARKOV / 2 / 2 0",
        "MARKOV / 2 / 2 / ",
        "MARKOV / 2 / 2 2 / 1 / 2 0 2",
        "MARKOV / 2 / 2 2 / 1 / 2 1 1",
        "MARKOV / 2 / 2 2 / 1 / 3 0 1 0",
        "MARKOV / 2 / 2 2 / 1 / 2 0 1 / 3 / 1 2 3",
        "MARKOV / 2 / 2 2 / 1 / 2 0 1 / 4 / 1 2 / 3 / ",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / 1 2 3",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / 1 -0.5",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / 1 -1e-400",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / NaN 1",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / inf 1",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / 0,5 1",
        "MARKOV / 1 / 2 / 1 / 1 0 / 2 / 1e 1",
        "BAYES / 3 / 1 1 1 / 3 / 2 2 0 / 2 0 1 / 2 1 2 / 1 1 / 1 1 / 1 1",
        "MARKOV / 99999999999",
        "MARKOV / 99999999999999999999999",
        "MARKOV / 1 / 4000000000",
        "MARKOV / 1 / 2 / 4000000000",
        "MARKOV / 4 / 65536 65536 65536 65536 / 1 / 4 0 1 2 3",
        "MARKOV / 2 / 30000 30000 / 1 / 2 0 1 / 900000000 / 1",
    ];
    insta::assert_snapshot!(refusals(&inputs, |text| parse("m.uai", text)));
    for entry in ["nan", "inf", "1e300"] {
        parse("m.lg", &format!("MARKOV 1 1 1 1 0 1 {entry}{}", " ".repeat(80))).unwrap_err();
    }
    let endless = std::io::repeat(b'7');
    let error = read_model_from(endless, "m.uai", &ModelOptions::default()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::TooLarge { .. }));
}

#[test]
fn the_way_a_file_is_saved_changes_neither_the_model_nor_the_line_of_an_error() {
    let read = |bytes: &[u8], seed| {
        read_model_from(Trickle(bytes, Rng::with_seed(seed)), "m.uai", &ModelOptions::default())
    };
    let clean = tables(&parse("m.uai", NETWORK).unwrap());
    for (bytes, seed) in resaved(&lines(NETWORK)).iter().cycle().zip(0..200) {
        assert_eq!(tables(&read(bytes, seed).unwrap()), clean);
    }
    for ending in ["\n", "\r\n", "\r"] {
        let text = format!("MARKOV 1 50000 1 1 0 50000\n{}x\n", "0.25\n".repeat(40_000));
        let text = text.replace('\n', ending);
        assert_eq!(read(text.as_bytes(), 0).unwrap_err().line(), Some(40_002));
        assert_eq!(parse("m.uai", &text).unwrap_err().line(), Some(40_002));
    }
}
