use approx::assert_relative_eq;
use serde_json::json;

use crate::map::{ORCHARD, THREE, hard};
use crate::program::Folder;

/// The first two variables are equal, and the third is free.
const EQUAL: (&str, &str) = ("equal.uai", "MARKOV 3 2 2 2 2 2 0 1 1 2 4 1 0 0 1 2 1 3");
/// Three variables that all differ, with two states.
const TRIANGLE: (&str, &str) =
    ("triangle.uai", "MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 0 2 4 0 1 1 0 4 0 1 1 0 4 0 1 1 0");
const COSTS: (&str, &str) =
    ("costs.wcsp", "costs 2 2 2 9\n2 2\n1 0 0 1\n1 2\n2 0 1 1 2\n0 0 4\n1 1 7\n");

#[test]
fn answers_for_people() {
    let folder = Folder::with(&[ORCHARD, EQUAL, TRIANGLE, COSTS]);
    let runs = [
        "map orchard.bif --observe Leaves=falling --observe Fruit=blemished --top 4",
        "map equal.uai --top 5",
        "map costs.wcsp --top 9",
        "map costs.wcsp --observe 0=1 --observe 1=1",
        "map equal.uai --observe 0=0 --observe 1=1 --observe 2=1 --top 2",
        "map triangle.uai --observe 0=1",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).join("\n"));
}

#[test]
fn mistakes_name_their_cause() {
    let folder = Folder::with(&[
        THREE,
        ("bare.sol", "0 1\n"),
        ("empty.mpe", "MPE\n"),
        ("short.mpe", "MPE\n3 0 1\n"),
        ("far.mpe", "MPE\n3 0 2 1\n"),
        ("two.mpe", "MPE\n2\n3 0 1 1\n3 1 1 1\n"),
    ]);
    let starts = ["bare.sol", "empty.mpe", "short.mpe", "far.mpe", "two.mpe"];
    let starts = starts.map(|name| format!("--start {name}"));
    let flags =
        ["--top 0", "--top 2 --method lp"].into_iter().chain(starts.iter().map(|own| &own[..]));
    let runs = flags.map(|flags| folder.transcript(&format!("map three.uai {flags}")));
    insta::assert_snapshot!(Vec::from_iter(runs).join("\n"));
}

#[test]
fn all_solutions_have_posteriors_that_add_up_to_one() {
    let answer =
        &Folder::with(&[ORCHARD]).json("map orchard.bif --observe Leaves=falling --top 999")[0];
    let solutions = answer["solutions"].as_array().unwrap();
    let posteriors = Vec::from_iter(solutions.iter().map(|own| own["posterior"].as_f64().unwrap()));
    assert_relative_eq!(posteriors.iter().sum::<f64>(), 1.0, epsilon = 1e-9);
    assert_relative_eq!(posteriors[0], answer["posterior"].as_f64().unwrap(), epsilon = 1e-12);
    assert!(posteriors.is_sorted_by(|a, b| a >= b) && answer["exhaustive"] == true);
    assert!(solutions.iter().all(|own| own["status"] == "optimal"));
    assert_eq!(solutions[0]["assignment"], answer["assignment"]);
}

#[test]
fn a_conflict_leaves_out_the_free_variable() {
    let folder = Folder::with(&[EQUAL]);
    let answer = &folder.json("map equal.uai --observe 0=0 --observe 1=1 --observe 2=1 --top 3")[0];
    let conflict = json!({ "observations": [[0, 0], [1, 1]], "factors": [0], "minimal": true });
    assert_eq!((&answer["conflict"], &answer["solutions"]), (&conflict, &json!([])));
}

#[test]
fn a_stopped_run_labels_its_ranks_and_keeps_its_start() {
    // A hard model, and a last variable that only has a table of its own.
    let text =
        hard().replacen("MARKOV 60 ", "MARKOV 61 ", 1).replacen(" 1770\n", "2 1771\n1 60\n", 1);
    let text = text.replacen("\n36", "\n2 1 3\n36", 1);
    let folder = Folder::with(&[("hard.uai", &text)]);
    let first = &folder.json("map hard.uai --time-limit 0.3 --top 3 --output best.mpe")[0];
    let solutions = first["solutions"].as_array().unwrap();
    assert!(!solutions.is_empty() && solutions.iter().all(|own| own["status"] == "feasible"));
    assert_eq!((&first["exhaustive"], &first["proved"][0]), (&json!(false), &json!(false)));
    assert_eq!(first["proved"].as_array().unwrap().len(), 61);

    let second = &folder.json("map hard.uai --time-limit 0 --start best.mpe")[0];
    assert!(second["value"].as_f64() >= first["value"].as_f64());
}

#[test]
fn proved_states_have_a_star() {
    // A frustrated cycle of five, which message passing leaves open, and a sixth variable on its own.
    let scopes = "MARKOV 6 2 2 2 2 2 2 6 2 0 1 2 1 2 2 2 3 2 3 4 2 0 4 1 5";
    let model = &format!("{scopes}{} 2 1 3", " 4 1 2 2 1".repeat(5));
    let folder = Folder::with(&[("open.uai", model)]);
    let answer = &folder.json("map open.uai --method mplp")[0];
    assert_eq!((&answer["status"], &answer["proved"][5]), (&json!("feasible"), &json!(true)));
    let printed = folder.transcript("map open.uai --method mplp");
    assert!(
        printed.contains(" 1*\n") && printed.contains("1 of 6 variables, marked *"),
        "{printed}"
    );
}
