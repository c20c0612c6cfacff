use serde_json::json;

use crate::program::Folder;

const PATH: &str = "p edge 3 2\nn 1 3\nn 2 4\nn 3 3\ne 1 2\ne 2 3\n";

#[test]
fn sets_are_numbered_as_in_the_file_and_weigh_what_is_reported() {
    let folder = Folder::with(&[
        ("path.dimacs", PATH),
        ("flags.graph", "3 2 11\n2 2 9\n5 1 9 3 9\n2 2 9\n"),
        ("sevens.clq", "p edge 4 3\nn 1 7\nn 2 7\nn 3 7\nn 4 7\ne 1 2\ne 2 3\ne 1 3\n"),
        ("large.clq", "p edge 2 1\nn 1 2000000000\nn 2 2000000000\ne 1 2\n"),
        ("mixed.clq", "p edge 3 3\nn 1 0.5\nn 2 0\nn 3 -1\ne 1 2\ne 2 3\ne 1 3\n"),
        ("empty.g6", "?\n"),
    ]);
    for (arguments, value, vertices) in [
        ("stable path.dimacs", json!(6), json!([1, 3])),
        ("stable flags.graph", json!(5), json!([2])),
        ("stable empty.g6", json!(0), json!([])),
        ("clique sevens.clq", json!(21), json!([1, 2, 3])),
        ("clique large.clq", json!(4_000_000_000_u64), json!([1, 2])),
        ("clique mixed.clq", json!(0.5), json!([1, 2])),
        ("clique empty.g6", json!(0), json!([])),
    ] {
        let got = &folder.json(&format!("graph {arguments}"))[0];
        assert_eq!((&got["value"], &got["vertices"]), (&value, &vertices), "{arguments}");
        assert_eq!(got["status"], "optimal", "{arguments}");
    }
}

#[test]
fn each_graph_of_a_file_gets_a_colouring() {
    let folder = Folder::with(&[("some.g6", "?\nDhc\nFUzro\n")]);
    for (flag, least) in [("", [0, 3, 4]), (" --clique-cover", [0, 3, 3])] {
        let answers = folder.json(&format!("graph color some.g6{flag}"));
        assert_eq!(answers.len(), 3);
        for ((got, least), order) in answers.iter().zip(least).zip([0, 5, 7]) {
            assert!(got["value"] == least && got["bound"] == least && got["status"] == "optimal");
            assert_eq!(got["colors"].as_array().unwrap().len(), order);
        }
    }
}

#[test]
fn a_colouring_for_people_names_its_classes_and_its_proof() {
    let printed = Folder::with(&[("path.col", PATH)]).transcript("graph color path.col");
    assert!(
        printed.contains(" 1 3\n")
            && printed.contains("Colours      2\nAt least     2, for this clique: ")
    );
    let printed = Folder::with(&[("hole.g6", "Dhc")]).transcript("graph color hole.g6");
    assert!(printed.contains("At least     2, ") && printed.contains("raised that to 3\n"));
}

#[test]
fn a_total_that_cannot_be_held_is_refused() {
    let huge = "p edge 2 1\nn 1 1152921504606846976\nn 2 1\ne 1 2\n";
    let folder = Folder::with(&[("huge.clq", huge)]);
    for command in ["stable", "clique"] {
        let printed = folder.transcript(&format!("graph {command} huge.clq"));
        assert!(printed.contains("2^60") && printed.ends_with("[exit 2]\n"), "{printed}");
    }
}
