//! Each sample of evidence keeps its place in the answers and the result file, whatever becomes of the others.

use serde_json::json;

use crate::program::Folder;

/// Two variables that must be equal, and three samples, of which the second says otherwise.
const FILES: [(&str, &str); 2] = [
    ("equal.uai", "MARKOV 2 2 2 1 2 0 1 4 1 0 0 3"),
    ("three.evid", "3\n1 0 0\n2 0 0 1 1\n1 1 1\n"),
];

/// A chain that is too long for hasty answers.
fn chain(length: usize) -> String {
    let scopes: String = (1..length).map(|at| format!("2 {} {at}\n", at - 1)).collect();
    let tables = "4 2 1 1 2\n".repeat(length - 1);
    format!("MARKOV {length} {} {}\n{scopes}{tables}", "2 ".repeat(length), length - 1)
}

#[test]
fn an_impossible_sample_has_an_empty_line_that_a_start_accepts() {
    let folder = Folder::with(&FILES);
    let printed = folder.transcript("map equal.uai --evidence three.evid --output out");
    assert!(
        printed.contains("note: out has the line `0` for each sample without an answer: 1 of 3")
    );
    assert_eq!(folder.read("out"), "MPE\n3\n2 0 0\n0\n2 1 1\n");
    folder.json("map equal.uai --evidence three.evid --start out --output again");
    assert_eq!(folder.read("again"), folder.read("out"));

    folder.json("marginals equal.uai --evidence three.evid --output out");
    let written = folder.read("out").replace(".0", "");
    assert_eq!(written, "MAR\n3\n2 2 1 0 2 1 0\n0\n2 2 0 1 2 0 1\n");
}

#[test]
fn samples_of_a_large_model_are_not_begun_after_the_deadline() {
    let folder = Folder::with(&[("chain.uai", &chain(20_000)), FILES[1]]);
    let late = "chain.uai --evidence three.evid --time-limit 0";
    for (command, field) in [("map", "assignment"), ("marginals", "marginals")] {
        let answers = folder.json(&format!("{command} {late} --output out"));
        assert!(answers.len() == 3 && answers[0][field].is_array());
        assert!(
            answers[1..].iter().all(|late| late["status"] == "unknown" && late[field].is_null())
        );
        assert!(folder.read("out").ends_with("\n0\n0\n"));
    }
    assert_eq!(folder.json(&format!("map {late} --top 2"))[2]["solutions"], json!([]));
    let printed = folder.transcript(&format!("map {late}"));
    let ending = "Sample 3 of 3\nStatus       unknown: stopped before finding a solution\n\
                  note: stopped before sample 2 of 3\n[exit 0]\n";
    assert!(printed.ends_with(ending), "{printed}");
}

#[test]
fn a_run_that_goes_on_from_the_last_keeps_the_samples_that_it_does_not_reach() {
    let folder = Folder::with(&[("chain.uai", &chain(20_000)), FILES[1]]);
    folder.json("map chain.uai --evidence three.evid --output out");
    let before = folder.read("out");
    folder.json("map chain.uai --evidence three.evid --start out --output ./out --time-limit 0");
    assert!(folder.read("out").lines().skip(3).eq(before.lines().skip(3)));
}
