use serde_json::json;

use crate::map::hard;
use crate::program::Folder;

/// The costs are 1, 3, 4 and, forbidden, 9.
const COSTS: (&str, &str) =
    ("costs.wcsp", "costs 2 2 2 9\n2 2\n1 0 0 1\n1 2\n2 0 1 1 2\n0 0 4\n1 1 7\n");
const RING: (&str, &str) = ("ring.dimacs", "p edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n");

#[test]
fn lists_and_mistakes_for_people() {
    let folder = Folder::with(&[COSTS, RING]);
    let runs = [
        "map costs.wcsp --within 2",
        "map costs.wcsp --within 3 --top 2",
        "map costs.wcsp --within 3 --count",
        "map costs.wcsp --top 3 --distance 2",
        "graph stable ring.dimacs --within 0",
        "graph clique ring.dimacs --top 2",
        "map costs.wcsp --within -1",
        "map costs.wcsp --count",
        "map costs.wcsp --top 2 --gap 0.1",
        "map costs.wcsp --within 1 --proof answer.proof",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).join("\n"));
}

#[test]
fn a_count_that_json_would_round_is_text() {
    let free = format!("MARKOV 60 {} 0", "2 ".repeat(60));
    let folder = Folder::with(&[("free.uai", &free), COSTS]);
    let count = |file| folder.json(&format!("map {file} --within 0 --count"))[0]["count"].clone();
    assert_eq!([count("free.uai"), count("costs.wcsp")], [json!("1152921504606846976"), json!(1)]);
}

#[test]
fn a_stream_improves_until_the_target_and_its_last_solution_is_in_the_file() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    let lines =
        folder.json("map hard.uai --stream --target 2770 --output best.mpe --time-limit 100");
    let values = Vec::from_iter(lines.iter().map(|line| line["value"].as_f64().unwrap()));
    let (answer, last) = (&lines[lines.len() - 1], &lines[lines.len() - 2]);
    assert!(values.is_sorted() && values[values.len() - 1] >= 2770.0, "{values:?}");
    assert!(answer["seconds"]["solve"].as_f64().unwrap() < 99.0);
    assert_eq!((&answer["status"], &answer["value"]), (&json!("feasible"), &last["value"]));
    let again = folder.json("map hard.uai --start best.mpe --gap 100");
    assert!(again[0]["value"].as_f64() >= answer["value"].as_f64());
}

#[test]
fn progress_is_written_as_lines_on_request() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    let output = folder.command("map hard.uai --progress --target 2770").output().unwrap();
    let lines = String::from_utf8(output.stderr).unwrap();
    assert!(lines.contains(" s  best ") && !lines.contains(['\r', '\x1b']), "{lines}");
}
