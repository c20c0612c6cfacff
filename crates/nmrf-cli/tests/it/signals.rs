//! Real signals, sent to the running program, cost neither an answer nor a file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::map::{THREE, hard};
use crate::program::{Folder, parse};

fn spawn(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The program, started by a shell after its own commands `first`.
fn in_shell(folder: &Folder, first: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("{first}; exec \"$0\" {arguments}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_nmrf")]).current_dir(folder.path("."));
    command
}

/// Sends each of `signals`, with no pause between them.
fn send(child: &Child, signals: &[&str]) {
    let kills = signals.iter().map(|signal| format!("kill -{signal} {};", child.id()));
    Command::new("sh").args(["-c", &kills.collect::<String>()]).status().unwrap();
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = folder.path(".").read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Waits until the program has run for far longer than it takes to read the inputs here. Its own
/// processor time is counted, which no load on the machine can pass for it.
fn await_solving(child: &Child) {
    const CLOCK_TICKS: u32 = 25;
    loop {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        assert_ne!(fields[0], "Z", "the program ended by itself");
        if fields[11].parse::<u32>().unwrap() >= CLOCK_TICKS {
            return;
        }
        sleep(Duration::from_millis(10));
    }
}

/// Sends more than a pipe holds, so the program is reading once this returns, and goes on waiting.
fn feed(child: &mut Child, line: &str) {
    child.stdin.as_mut().unwrap().write_all(line.repeat(1 << 18).as_bytes()).unwrap();
}

#[test]
fn a_stop_leaves_the_answer_the_output_and_the_proof() {
    let stops: [&[&str]; 5] = [&["TERM"], &["HUP"], &["XCPU"], &["INT", "INT"], &["TERM", "HUP"]];
    for signals in stops {
        let folder = Folder::with(&[("hard.uai", &hard())]);
        let child = spawn(folder.command("map hard.uai --output out --proof proof --json"));
        await_solving(&child);
        send(&child, signals);
        let answer = &parse(child.wait_with_output().unwrap())[0];
        assert_eq!(answer["status"], "feasible", "{signals:?}");
        assert_eq!(files(&folder), ["hard.uai", "out", "proof"]);
        assert_eq!(folder.read("out").split_whitespace().count(), 62);
        assert_eq!(folder.json("check hard.uai proof")[0]["assignment"], answer["assignment"]);
    }
}

#[test]
fn a_closed_pipe_costs_no_file() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    let mut child = spawn(folder.command("map hard.uai --output out --proof proof"));
    drop((child.stdout.take(), child.stderr.take()));
    await_solving(&child);
    send(&child, &["HUP"]);
    assert!(child.wait().unwrap().success());
    assert_eq!(files(&folder), ["hard.uai", "out", "proof"]);
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let folder = Folder::with(&[]);
    let mut child = spawn(in_shell(&folder, "trap '' HUP", "map - --format uai --json"));
    feed(&mut child, "\n");
    send(&child, &["HUP"]);
    feed(&mut child, "\n");
    child.stdin.take().unwrap().write_all(THREE.1.as_bytes()).unwrap();
    assert_eq!(parse(child.wait_with_output().unwrap())[0]["status"], "optimal");
}

#[test]
fn only_a_later_ctrl_c_ends_a_program_that_is_finishing() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    for last in ["TERM", "INT"] {
        // The output waits for a reader, so the program cannot finish by itself.
        let mut child = spawn(folder.command("map hard.uai --output pipe --json"));
        await_solving(&child);
        send(&child, &["INT"]);
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        send(&child, &["TERM", "HUP"]);
        sleep(Duration::from_millis(400));
        send(&child, &[last]);
        if last == "INT" {
            assert_eq!(child.wait().unwrap().code(), Some(130));
        } else {
            let mut written = String::new();
            File::open(folder.path("pipe")).unwrap().read_to_string(&mut written).unwrap();
            assert!(written.starts_with("MPE\n60 ") && child.wait().unwrap().success());
        }
    }
}

#[test]
fn a_signal_ends_a_program_that_has_no_answer_to_wait_for() {
    let folder = Folder::with(&[THREE]);
    let runs = [
        "map - --format uai --output out",
        "map three.uai --start - --output out",
        "graph stable - --format dimacs --proof out",
        "compile - out.dimacs --format uai",
    ];
    for run in runs {
        let mut child = spawn(folder.command(run));
        feed(&mut child, "\n");
        let _input = child.stdin.take();
        send(&child, &["TERM"]);
        assert_eq!(child.wait().unwrap().signal(), Some(15), "{run}");
        assert_eq!(files(&folder), ["three.uai"]);
    }
}

#[test]
fn a_signal_during_a_conversion_leaves_no_draft() {
    for (signal, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        let folder = Folder::with(&[("out.g6", "old")]);
        let mut child = spawn(folder.command("convert - out.g6 --format g6"));
        feed(&mut child, "Dhc\n");
        let _input = child.stdin.take();
        assert_eq!(files(&folder).len(), 2);
        send(&child, &[signal]);
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert_eq!(files(&folder), ["out.g6"]);
        assert_eq!(folder.read("out.g6"), "old");
    }
}

#[test]
fn a_limit_on_the_size_of_files_leaves_no_draft() {
    let folder = Folder::with(&[("hard.uai", &hard())]);
    let run = in_shell(&folder, "ulimit -f 8", "convert hard.uai out.uai").output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert_eq!(files(&folder), ["hard.uai"]);
}

#[test]
fn a_stop_prints_the_answers_so_far_while_the_next_graph_is_awaited() {
    let folder = Folder::with(&[]);
    let mut child = spawn(folder.command("graph perfect - --format g6 --json"));
    child.stdin.as_mut().unwrap().write_all(b"Dhc\nDhc\n").unwrap();
    feed(&mut child, "\n");
    let _input = child.stdin.take();
    send(&child, &["TERM"]);
    let answers = parse(child.wait_with_output().unwrap());
    assert!(answers.len() == 2 && answers.iter().all(|answer| answer["perfect"] == false));
}
