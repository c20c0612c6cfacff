use serde_json::json;

use crate::program::Folder;

const HOLE: (&str, &str) = ("hole.dimacs", "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n");
const PATH: (&str, &str) = ("path.dimacs", "p edge 3 2\nn 1 1\nn 2 2\nn 3 1\ne 1 2\ne 2 3\n");
const SEVENS: (&str, &str) =
    ("sevens.dimacs", "p edge 4 3\nn 1 7\nn 2 7\nn 3 7\nn 4 7.5\ne 1 2\ne 2 3\ne 1 3\n");
const PAIR: (&str, &str) = ("pair.LG", "MARKOV 2 2 2 2 1 0 2 0 1 2 0 1 4 2 0 0 2");
const METHODS: [&str; 7] =
    ["auto", "lp", "lp --lp-solver clarabel", "sdp", "mplp", "cd2mp", "Smooth"];

#[test]
fn every_method_serves_graphs_and_models() {
    let folder = Folder::with(&[SEVENS, PAIR]);
    for method in METHODS {
        let set = &folder.json(&format!("graph stable sevens.dimacs --method {method}"))[0];
        assert_eq!(
            (&set["status"], &set["value"], &set["vertices"][1]),
            (&json!("optimal"), &json!(14.5), &json!(4))
        );
        let map = &folder.json(&format!("map pair.LG --method {method}"))[0];
        assert_eq!((&map["status"], &map["assignment"]), (&json!("optimal"), &json!([1, 1])));
        assert_eq!(map["route"][0] == "mwss", method != "auto");
    }
}

#[test]
fn a_gap_is_blamed_on_the_method_unless_a_limit_ran_out() {
    let weights = String::from_iter((1..=5).map(|vertex| format!("n {vertex} 0.001\n")));
    let folder = Folder::with(&[(
        "hole.dimacs",
        &(HOLE.1.to_owned() + &weights.replacen("0.001", "0.0010001", 1)),
    )]);
    let ended = folder.transcript("graph stable hole.dimacs --method smooth");
    assert!(ended.contains("this method leaves a gap") && ended.contains("(gap 2"), "{ended}");
    let stopped = folder.transcript("graph stable hole.dimacs --method smooth --time-limit 0");
    assert!(stopped.contains("stopped before"), "{stopped}");
}

#[test]
fn theta_is_an_interval_for_each_graph() {
    let folder = Folder::with(&[HOLE, ("two.g6", "?\nCh\n")]);
    let answers = [
        folder.json("graph theta hole.dimacs --tolerance 1e-9"),
        folder.json("graph theta two.g6"),
    ]
    .concat();
    for (answer, theta) in answers.iter().zip([5_f64.sqrt(), 0.0, 2.0]) {
        let [lower, upper] = ["lower", "upper"].map(|end| answer[end].as_f64().unwrap());
        assert!(lower <= theta && theta <= upper && answer["converged"] == true, "{answer}");
    }
    assert!(folder.transcript("graph theta hole.dimacs").contains("Theta        2.236"));
    assert_eq!(folder.json("graph theta hole.dimacs --time-limit 0")[0]["converged"], false);
}

#[test]
fn answers_and_refusals_for_people() {
    let folder = Folder::with(&[HOLE, PATH, PAIR]);
    let runs = [
        "graph stable path.dimacs --most-vertices",
        "graph stable path.dimacs --most-vertices --method lp",
        "graph stable path.dimacs --lp-solver clarabel",
        "graph stable hole.dimacs --method sdp --memory-limit 0",
        "graph theta hole.dimacs --tolerance 0",
        "map pair.LG --method lp",
        "map pair.LG --method lp --memory-limit 0",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).join("\n"));
}
