use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Stdio;

use approx::assert_relative_eq;
use nmrf_testkit::Rng;
use serde_json::json;

use crate::program::{Folder, parse};

pub const ORCHARD: (&str, &str) = ("orchard.bif", include_str!("../../../../testdata/orchard.bif"));
pub const THREE: (&str, &str) = ("three.uai", "MARKOV 3 2 2 2 3 1 0 1 1 1 2 2 2 1 2 2 1 2 2 1");

/// A complete spin glass with six states a spin, which nothing proves in the time of a test.
pub fn hard() -> String {
    let (mut rng, count) = (Rng::with_seed(1), 60);
    let pairs: Vec<_> =
        (0..count).flat_map(|u| (0..u).map(move |v| format!("2 {u} {v}\n"))).collect();
    let mut text =
        format!("MARKOV {count} {} {}\n{}", "6 ".repeat(count), pairs.len(), pairs.concat());
    for _ in &pairs {
        text += "\n36";
        (0..36).for_each(|_| _ = write!(text, " {}", rng.u8(1..10)));
    }
    text
}

#[test]
fn answers_for_people() {
    let folder = Folder::with(&[ORCHARD, THREE, ("three.uai.evid", "2\n1 0 1\n1 2 1\n")]);
    let runs = [
        "map orchard.bif",
        "map orchard.bif --observe Leaves=falling --observe 5=1",
        "map orchard.bif --observe Rainfall=high --observe Soil=dry",
        "map three.uai",
        "map three.uai --evidence three.uai.evid",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).join("\n"));
}

#[test]
fn mistakes_exit_with_two_and_name_their_cause() {
    let transposed = "BAYES 2 2 3 2 1 0 2 0 1\n2 0.4 0.6\n6 0.5 0.1 0.3 0.2 0.2 0.7\n";
    let folder = Folder::with(&[
        ORCHARD,
        THREE,
        ("short.uai", "MARKOV\n1\n3\n1\n1 0\n3\n0.5 0.5\n"),
        ("negative.uai", "MARKOV\n1\n2\n1\n1 0\n2\n0.5 -0.5\n"),
        ("huge.uai", "MARKOV\n3\n100000 100000 100000\n1\n3 0 1 2\n1000000000000000\n"),
        ("transposed.uai", transposed),
        ("far.evid", "1 3 0\n"),
    ]);
    let runs = [
        "map short.uai",
        "map negative.uai",
        "map huge.uai",
        "map transposed.uai",
        "map three.uai --evidence far.evid",
        "map far.evid",
        "map orchard.bif --observe leaves=falling",
        "map orchard.bif --observe Leaves=brown",
        "map orchard.bif --observe Leaves",
        "map orchard.bif --time-limit -1",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).join("\n"));
    assert_eq!(
        folder.json("map transposed.uai --table-order pgmpy")[0]["assignment"],
        json!([1, 2])
    );
}

#[test]
fn json_has_names_that_stay_text() {
    let network = "variable a=b { type discrete [ 2 ] { <5, >=12\\x }; }\nprobability ( a=b ) { table 0.75, 0.25; }";
    let answer =
        &Folder::with(&[("odd.bif", network)]).json("map odd.bif --observe a=b=>=12\\x")[0];
    assert_eq!((&answer["status"], &answer["sense"]), (&json!("optimal"), &json!("max")));
    assert_eq!(
        (&answer["assignment"], &answer["states"]),
        (&json!([1]), &json!({ "a=b": ">=12\\x" }))
    );
    assert_relative_eq!(answer["value"].as_f64().unwrap(), 0.25_f64.ln());
    assert_relative_eq!(answer["bound"].as_f64().unwrap(), 0.25_f64.ln(), epsilon = 1e-12);
    assert!(answer["seconds"]["read"].is_f64() && answer["seconds"]["solve"].is_f64());
}

#[test]
fn a_result_file_is_replaced_only_by_a_solution() {
    let folder = Folder::with(&[ORCHARD, THREE, ("bad.uai", "MARKOV 1"), ("out.MPE", "old")]);
    folder.transcript("map bad.uai --output out.MPE");
    let answer = &folder
        .json("map orchard.bif --observe Rainfall=high --observe Soil=dry --output out.MPE")[0];
    assert!(
        answer["status"] == "infeasible"
            && ["value", "bound", "assignment", "states"].iter().all(|key| answer[key].is_null())
    );
    assert_eq!(folder.read("out.MPE"), "old");
    folder.json("map three.uai --observe 1=1 --output out.MPE");
    assert_eq!(folder.read("out.MPE"), "MPE\n3 0 1 0\n");
}

#[test]
fn what_cannot_be_written_is_refused_first() {
    let folder = Folder::with(&[THREE, ("penalty.LG", "MARKOV 2 2 2 2 1 0 1 1 2 0 -1e30 2 0.5 0")]);
    assert!(
        folder
            .transcript("map three.uai --output no/out.MPE")
            .ends_with("there is no folder no\n[exit 2]\n")
    );
    assert!(folder.transcript("compile penalty.LG out.dimacs").contains("would drown the others"));
    assert!(!folder.path("out.dimacs").exists());
}

#[test]
fn a_time_limit_leaves_a_solution_and_a_bound() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    for limit in ["0", "0.2"] {
        let answer = &folder.json(&format!("map hard.uai --time-limit {limit}"))[0];
        assert_eq!(answer["status"], "feasible");
        assert!(answer["value"].as_f64().unwrap() < answer["bound"].as_f64().unwrap());
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_the_best_answer_so_far() {
    use std::io::{BufRead, BufReader};

    // The first sample observes everything, so its answer shows that solving has begun.
    let all: String = (0..60).map(|variable| format!(" {variable} 0")).collect();
    let folder = Folder::with(&[("hard.uai", &hard()), ("two.evid", &format!("2\n60{all}\n0\n"))]);
    let mut child = folder
        .command("map hard.uai --evidence two.evid --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut statuses = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || {
        serde_json::from_str::<serde_json::Value>(&statuses.next().unwrap().unwrap()).unwrap()["status"].clone()
    };
    assert_eq!(next(), "optimal");
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    assert_eq!(next(), "feasible");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_model_may_come_from_standard_input() {
    let folder = Folder::with(&[]);
    let mut child = folder
        .command("map - --format uai --json")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(THREE.1.as_bytes()).unwrap();
    assert_eq!(parse(child.wait_with_output().unwrap())[0]["assignment"], json!([0, 0, 0]));
}
