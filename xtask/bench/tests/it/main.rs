//! The suites as a user runs them.

use std::process::{Command, Output, Stdio};

fn bench(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nmrf-bench"));
    command.args(arguments);
    command
}

fn texts(output: &Output) -> [String; 2] {
    [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

/// A pentagon, whose heaviest stable set weighs 2, beside a broken graph and a file of another kind.
fn corpus() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let pentagon = "p edge 5 5\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\n";
    for (name, text) in [("pentagon.clq", pentagon), ("broken.clq", "p edge x"), ("notes.txt", "")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn a_corpus_is_run_past_the_files_that_cannot_be_read() {
    let corpus = corpus();
    let output = bench(&["stable", "--corpus"]).arg(corpus.path()).output().unwrap();
    let [printed, notes] = texts(&output);
    assert!(output.status.success(), "{notes}");
    let rows = Vec::from_iter(printed.lines().filter(|line| line.starts_with("| `")));
    let cells = Vec::from_iter(rows[0].split('|').map(str::trim));
    assert_eq!((rows.len(), cells[1], cells[5]), (1, "`pentagon.clq`", "2"));
    assert!(notes.contains("broken.clq, line 1"), "{notes}");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = bench(&["stable"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn scaling_measures_a_call_in_a_process_of_its_own() {
    let output = bench(&["scaling", "--only", "log_sparse"]).output().unwrap();
    let [printed, notes] = texts(&output);
    assert!(output.status.success() && printed.contains("| `compile::log_sparse` |"), "{notes}");
}

/// With a shell script in Python's place, which has a KaMIS that answers `value`, and no cliquer.
#[cfg(unix)]
fn beside_a_peer_that_finds(value: u8) -> Output {
    let corpus = corpus();
    let script = format!(
        r#"#!/bin/sh
        [ "$2" ] || exec echo '{{"KaMIS": {{"found": "a script"}}, "cliquer": {{"missing": "its program"}}}}'
        echo '{{"seconds": 1, "complete": true, "values": [{value}], "solution": null}}' > "$3/reply.json""#
    );
    // A shell writes it, since a file that this process had open as a test forked could not be run.
    let python = corpus.path().join("python");
    let mut write = Command::new("sh");
    write
        .args(["-c", r#"printf %s "$0" > "$1" && chmod +x "$1""#, &script])
        .arg(&python)
        .status()
        .unwrap();
    let mut command = bench(&["stable", "clique", "--peers", "--python"]);
    command.arg(python).arg("--corpus").arg(corpus.path()).output().unwrap()
}

#[cfg(unix)]
#[test]
fn a_missing_peer_is_skipped_and_a_disagreement_is_an_error() {
    let output = beside_a_peer_that_finds(2);
    let [printed, notes] = texts(&output);
    assert!(output.status.success() && printed.contains("KaMIS (s)"), "{notes}");
    assert!(notes.contains("cliquer is skipped: it needs its program"), "{notes}");

    let output = beside_a_peer_that_finds(3);
    let [_, notes] = texts(&output);
    assert!(!output.status.success() && notes.contains("nmrf has 2 against 3 of KaMIS"), "{notes}");
}
