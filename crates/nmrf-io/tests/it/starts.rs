//! Assignments from UAI result files and from toulbar2's solution files.

use nmrf_core::Model;
use nmrf_io::{Error, read_mpe};

use crate::{lines, parse, resaved};

fn model() -> Model {
    parse("m.cfn", "{{p <99} {size [lo >=5] 3 spin [-1 +1]} {{[1] [5 1 3]}}}").unwrap()
}

fn read(model: &Model, text: &[u8]) -> Result<Vec<Vec<usize>>, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    read_mpe(&file, model)
}

#[test]
fn every_spelling_of_an_assignment_is_read() {
    for text in [
        "MPE / 3 1 2 0",
        "MPE / 3 0 0 0 / -BEGIN- / 3 0 1 1 / -BEGIN- / 3 1 2 0",
        "MAP / -BEGIN- / 1 / 3 1 2 0",
        "1 2 0",
        "1 / 2 / 0",
        ">=5 v2 -1 # names",
        ">=5 2 -1",
        "size=>=5 x1=v2 spin=-1",
        "spin=-1 1=2 size=>=5",
        "0 0 0 / 1 2 0 / 1 0 1",
    ] {
        for bytes in resaved(&lines(text)) {
            assert_eq!(read(&model(), &bytes).unwrap(), [[1, 2, 0]], "{text}");
        }
    }
    let samples = lines("MPE / 2 / 3 0 0 0 / 3 0 0 1 / -BEGIN- / 2 / 3 1 0 0 / 3 1 0 1");
    assert_eq!(read(&model(), samples.as_bytes()).unwrap(), [[1, 0, 0], [1, 0, 1]]);
}

#[test]
fn a_number_that_may_be_a_name_is_not_taken_for_an_index() {
    let network = "variable 7 { type discrete [3] { 1, 2, 3 }; } probability (7) { table 1 0 0; }";
    let model = parse("m.bif", network).unwrap();
    assert_eq!(read(&model, b"7=2").unwrap(), [[1]]);
    assert_eq!(read(&model, b"MPE 1 2").unwrap(), [[2]]);
    for text in ["2", "0", "7=0", "0=1"] {
        read(&model, text.as_bytes()).expect_err(text);
    }
}

#[test]
fn bad_assignments_are_refused_with_their_line() {
    let inputs = [
        "",
        "MAR / 3 2 0.5 0.5",
        "MPE",
        "MPE / 3 1 2 0 / -BEGIN-",
        "MPE / 3 1 2 0 / -BEGIN- / 3 1 2",
        "MPE / 3 1 3 0",
        "1 2",
        "1 2 0 1 2 0",
        "1 2 0 / 1 2 / 0",
        "1 3 0",
        "lo v1 1.5",
        "size=lo size=lo spin=+1",
    ];
    let cause = |input: &str| {
        let error = read(&model(), lines(input).as_bytes()).expect_err(input);
        format!("> {input}\nline {}: {}\n", error.line().unwrap(), error.kind())
    };
    insta::assert_snapshot!(inputs.map(cause).join("\n"));
}
