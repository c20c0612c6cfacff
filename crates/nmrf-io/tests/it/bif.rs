use approx::assert_relative_eq;
use nmrf_io::{ModelOptions, read_model_from};
use nmrf_testkit::Rng;
use nmrf_testkit::models::assignments;

use crate::{Trickle, best, parse, refusals, resaved, tables};

const VARIABLES: &str = "variable A { type discrete [ 2 ] { a0, a1 }; } / \
                         variable B { type discrete [ 3 ] { b0, b1, b2 }; }";
const PRIOR: &str = "probability ( A ) { table 0.4, 0.6; }";

const ORNATE: &str = r#"// A comment
Network "Two words" { property "a;b" = {c}; }
Any text may stand here.
probability("B" "A"){ property size 5";
  (a1)0.1 0.2/* or * so */0.7; default .5, 3e-1, 0.2 ; // The rest
}
VARIABLE "A" { property position = (1, 2); type discrete[2] { "a0" "a1" }; }
variable B/**/{ type discrete[3]{b0,b1,b2}; }
probability (A) { () 0.4, 0.6; };
"#;

fn with_block(body: &str) -> String {
    format!("{VARIABLES} / {PRIOR} / probability ( B | A ) {{ / {body} / }}")
}

#[test]
fn rows_tables_and_defaults_all_mean_the_same() {
    let uai = "BAYES 2 2 3 2 1 0 2 0 1 2 0.4 0.6 6 0.5 0.3 0.2 0.1 0.2 0.7";
    let expected = tables(&parse("m.uai", uai).unwrap());
    for body in [
        "(a1) 0.1, 0.2, 0.7; (a0) 0.5, 0.3, 0.2;",
        "table 0.5 0.1 0.3 0.2 0.2 0.7;",
        "default 0.5, 0.3, 0.2; (a1) 0.1, 0.2, 0.7;",
        "(a1) 0.1, 0.2, 0.7; default 1 1 1; table 0.5 0 0.3 0 0.2 0;",
    ] {
        let model = parse("m.bif", &with_block(body)).unwrap();
        assert_eq!(tables(&model), expected, "{body}");
        let (states, probability) = best(&model);
        assert_eq!(states, [1, 2]);
        assert_relative_eq!(probability, 0.42, epsilon = 1e-12);
    }
    for (bytes, seed) in resaved(ORNATE).iter().cycle().zip(0..200) {
        let stream = Trickle(bytes, Rng::with_seed(seed));
        let model = read_model_from(stream, "m.bif", &ModelOptions::default()).unwrap();
        assert_eq!(tables(&model), expected);
    }
}

#[test]
fn names_come_back_unchanged() {
    for names in [["<5", "5-12", ">=12/x"], ["été", "1", "0"], ["table", "\"a, b\"", "5\""]] {
        let text = format!(
            "variable Âge {{ type discrete [3] {{\n{}\n}}; }} variable C {{ type discrete [1] {{ c }}; }}
             probability (Âge) {{ table 1 1 1; }}
             probability (C | Âge) {{ default 1; ({}) 1e-400; }}",
            names.join(",\n"),
            names[2]
        );
        let model = parse("m.bif", &text).unwrap();
        assert_eq!(model.variable_name(0), Some("Âge"));
        assert_eq!(
            model.state_names(0).unwrap(),
            names.map(|name| name.replace("\"a, b\"", "a, b"))
        );
        assert_relative_eq!(model.score(&[2, 0]), -400.0 * 10_f64.ln(), epsilon = 1e-12);
    }
}

#[test]
fn a_state_is_whatever_stands_between_the_commas() {
    let mut names = [
        "very low",
        "very",
        "a (b)",
        "a (b) c",
        "a",
        "a) b",
        "[1_2]",
        "_0_5]",
        "x|y",
        "p; q",
        "{s}",
        "http://x",
        "5\" nail",
        "(0.5, 1.5]",
        "[2,3)",
        "",
        "été  chaud",
        "0.5",
        "table 1",
    ];
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let mut draw = || {
            rng.shuffle(&mut names);
            names[..3].to_vec()
        };
        let states = [draw(), draw(), vec!["no", "yes"]];
        let variables = [["first one", "Age (years)", "c d"], ["a", "b", "c"]][rng.usize(..2)];
        let (pad, mut text) =
            ([" ", ""][rng.usize(..2)], String::from("network my net (2) {\n}\n"));
        for (name, states) in variables.iter().zip(&states) {
            let (count, listed) = (states.len(), states.join(", "));
            text +=
                &format!("variable {name} {{\n  type discrete [ {count} ] {{ {listed} }};\n}}\n");
        }
        let [first, second, child] = variables;
        text += &format!("probability ( {first} ) {{\n  table 1, 1, 1;\n}}\n");
        text += &format!("probability ( {second} ) {{\n  table 1, 1, 1;\n}}\n");
        text += &format!("probability ( {child} | {first}, {second} ) {{\n");
        for (row, tuple) in assignments(&[3, 3]).enumerate() {
            let (left, right) = (states[0][tuple[0]], states[1][tuple[1]]);
            text += &format!("  ({pad}{left}, {right}{pad}) 0.{row}, 1;\n");
        }
        text += "}\n";
        let saved = resaved(&text);
        let stream = Trickle(&saved[rng.usize(..4)], Rng::with_seed(seed));
        let model = read_model_from(stream, "m.bif", &ModelOptions::default())
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        for variable in 0..3 {
            assert_eq!(model.variable_name(variable), Some(variables[variable]));
            assert_eq!(model.state_names(variable).unwrap(), states[variable], "{text}");
        }
        for (row, tuple) in assignments(&[3, 3]).enumerate() {
            let probability = model.score(&[tuple[0], tuple[1], 0]).exp();
            assert_relative_eq!(probability, row as f64 / 10.0, epsilon = 1e-12);
        }
    }
}

#[test]
fn words_comments_and_quotes_keep_their_meaning_in_a_list_of_states() {
    for (listed, expected) in [
        ("a b, c", &["a", "b", "c"][..]),
        ("a /* first */, b", &["a", "b"]),
        ("a, // first, of two / b", &["a", "b"]),
        ("\"a, b\", \"};\"", &["a, b", "};"]),
        ("\"a, b\", c d,", &["a, b", "c d"]),
    ] {
        let (count, last) = (expected.len(), expected[expected.len() - 1]);
        // The block that comes before its variables is set aside until they are known.
        let label = if last == "};" { "\"};\"" } else { last };
        let text = format!(
            "probability (B | A) {{ default 1; ({label}) 0.5; }} / probability (A) {{ table {}; }} / \
             variable A {{ type discrete [{count}] {{ {listed} }}; }} variable B {{ type discrete [1] {{ b }}; }}",
            "1 ".repeat(count)
        );
        let model = parse("m.bif", &text).unwrap();
        assert_eq!(model.state_names(0).unwrap(), expected);
        assert_relative_eq!(model.score(&[count - 1, 0]).exp(), 0.5);
    }
}

#[test]
fn several_parents_are_read_from_shuffled_rows_and_from_a_table() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..40 {
        let sizes = [rng.usize(1..4), rng.usize(1..50), rng.usize(1..4), rng.usize(1..5)];
        let mut common = String::new();
        for (variable, &size) in sizes.iter().enumerate() {
            let states: String = (0..size).map(|state| format!("s{state} ")).collect();
            common +=
                &format!("variable v{variable} {{ type discrete [{size}] {{ {states}}}; }}\n");
            if variable > 0 {
                common +=
                    &format!("probability (v{variable}) {{ table {}; }}\n", "1 ".repeat(size));
            }
        }
        let entry = |s: &[usize]| (1 + s[0] + 4 * s[1] + 200 * s[2] + 800 * s[3]) as f64 / 1e3;
        let row = |p: Vec<usize>| {
            let entries = (0..sizes[0]).map(|child| entry(&[child, p[0], p[1], p[2]]).to_string());
            format!(
                "(s{}, s{}, s{}) {};\n",
                p[0],
                p[1],
                p[2],
                entries.collect::<Vec<_>>().join(", ")
            )
        };
        let mut rows: Vec<_> = assignments(&sizes[1..]).map(row).collect();
        rng.shuffle(&mut rows);
        let table: String = assignments(&sizes).map(|s| format!("{} ", entry(&s))).collect();
        for body in [rows.concat(), format!("table {table};")] {
            let text = format!("{common}probability (v0 | v1, v2, v3) {{ {body} }}");
            let model = parse("m.bif", &text).unwrap();
            for states in assignments(&sizes) {
                assert_relative_eq!(model.score(&states), entry(&states).ln(), epsilon = 1e-12);
            }
        }
    }
}

#[test]
fn bad_tables_are_refused_with_their_line() {
    let bodies = [
        "(a0) 0.5, 0.3, 0.2;",
        "(a0) 0.5, 0.3, 0.2; / (a0) 0.1, 0.2, 0.7;",
        "(a2) 0.5, 0.3, 0.2;",
        "(a0, b0) 0.5, 0.3, 0.2;",
        "(a0) 0.5, 0.5;",
        "(a0) 0,5, 0,3, 0,2;",
        "(a0) 0.5, -0.3, 0.2;",
        "table 0.5 0.1 0.3;",
        "default 1 1 1; / default 1 1 1;",
        "/* unclosed",
        "property unclosed",
    ];
    insta::assert_snapshot!(refusals(&bodies, |body| parse("m.bif", &with_block(body))));
}

#[test]
fn bad_blocks_are_refused_with_their_line() {
    let inputs = [
        "",
        "MARKOV / 0 / 0",
        "network x { } / varaible A { type discrete [ 1 ] { a }; }",
        "variable A { type continuous; }",
        "variable A { type discrete [ 2 ] { very low, low, high }; }",
        "variable A { type discrete [ 2 ] { f(x) }; }",
        "VARIABLES / probability ( A | B ) { default 1 1; } / probability ( B | A ) { default 1 1 1; }",
        "variable A { type discrete [ 2 ] { a, a }; }",
        "VARIABLES / VARIABLES",
        "VARIABLES / PRIOR",
        "VARIABLES / PRIOR / PRIOR",
        "VARIABLES / probability ( A ) { }",
        "VARIABLES / probability ( A | A ) { }",
        "VARIABLES / probability ( A | C ) { / }",
        "VARIABLES / probability ( A ) { table 0.4,",
        "probability ( A ) { / table 0.4, / x; } / VARIABLES",
    ];
    let read =
        |text: &str| parse("m.bif", &text.replace("VARIABLES", VARIABLES).replace("PRIOR", PRIOR));
    insta::assert_snapshot!(refusals(&inputs, read));
}

#[test]
fn a_default_cannot_ask_for_a_table_that_does_not_fit() {
    let names: Vec<_> = (0..70).map(|variable| format!("v{variable}")).collect();
    let declare = |name| format!("variable {name} {{ type discrete [2] {{ a b }}; }}\n");
    let declared: String = names.iter().map(declare).collect();
    let text = format!("{declared}probability ({}) {{ default 1 1; }}", names.join(" "));
    let error = parse("m.bif", &text).unwrap_err();
    assert!(matches!((error.line(), error.kind()), (Some(71), nmrf_io::ErrorKind::Memory { .. })));
}
