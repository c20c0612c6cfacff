//! No slip on the command line costs the user a file or leaves one behind.

use crate::program::Folder;

const FILES: [(&str, &str); 5] = [
    ("a.uai", "MARKOV 2 2 3 1 2 1 0 6 1 2 9 3 4 5 # a comment"),
    ("seen", "1 0 1"),
    ("start", "MPE\n2 0 0\n"),
    ("g.dimacs", "p edge 2 1\ne 1 2\n"),
    ("none.g6", ""),
];

fn assert_untouched(folder: &Folder) {
    FILES.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
    assert_eq!(folder.path(".").read_dir().unwrap().count(), FILES.len());
}

#[test]
fn clashing_and_mistaken_paths_are_refused_before_any_work() {
    let folder = Folder::with(&FILES);
    let runs = [
        "map a.uai --output ./a.uai",
        "map a.uai --proof a.uai",
        "map a.uai --evidence seen --output seen",
        "map a.uai --start start --proof start",
        "map a.uai --output new --proof ./new",
        "marginals a.uai --output a.uai",
        "compile g.dimacs g.dimacs --format uai",
        "convert a.uai a.uai",
        "graph stable seen --format metis --proof seen",
        "graph stable --proof g.dimacs none.g6",
        "graph stable none.g6 --proof new",
        "map - --format uai --start -",
        "check a.uai - --evidence -",
        "check start a.uai",
        "convert g.dimacs new.metis --table-order pgmpy",
        "map g.dimacs",
        "graph stable a.uai",
    ];
    insta::assert_snapshot!(runs.map(|run| folder.transcript(run)).concat());
    assert_untouched(&folder);
}

#[test]
fn a_start_may_be_replaced_by_the_answer() {
    let folder = Folder::with(&FILES);
    folder.json("map a.uai --start start --output start");
    assert_eq!(folder.read("start"), "MPE\n2 0 1\n");
}

#[cfg(target_os = "linux")]
#[test]
fn an_input_is_recognised_through_a_link_or_a_redirection() {
    let folder = Folder::with(&FILES);
    std::os::unix::fs::symlink("a.uai", folder.path("link")).unwrap();
    assert!(folder.transcript("map a.uai --output link").contains("also an input"));
    std::fs::remove_file(folder.path("link")).unwrap();
    let model = std::fs::File::open(folder.path("a.uai")).unwrap();
    let run = folder.command("map - --format uai --output a.uai").stdin(model).output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    folder.json("map a.uai --output /dev/null --proof /dev/null");
    assert_untouched(&folder);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_even_for_the_help() {
    let folder = Folder::with(&FILES);
    for run in ["--help", "--version", "graph stable -h", "map a.uai", "convert a.uai -"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = folder.command(run).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{run}");
        assert!(output.stderr.starts_with(b"error: standard output: "), "{run}");
    }
    assert!(folder.transcript("--help").ends_with("[exit 0]\n"));
}
