use approx::assert_relative_eq;
use nmrf_io::{ModelOptions, read_model_from};
use nmrf_testkit::Rng;

use crate::{Trickle, best, lines, parse, refusals, resaved, tables};

const A: &str =
    "<VARIABLE TYPE=\"nature\"><NAME>A</NAME><OUTCOME>a0</OUTCOME><OUTCOME>a1</OUTCOME></VARIABLE>";
const B: &str = "<VARIABLE><NAME> B </NAME> / <OUTCOME>&lt;5</OUTCOME><OUTCOME><![CDATA[5&12]]></OUTCOME>\
                 <OUTCOME>&#233;t\u{e9}</OUTCOME><PROPERTY>position = (1, 2)</PROPERTY></VARIABLE>";
const PRIOR: &str = "<DEFINITION><FOR>A</FOR><TABLE>0.4 0.6</TABLE></DEFINITION>";
const GIVEN: &str = "<DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN> / <TABLE> / <!-- a0 > --> 0.5 0.3 0.2 / \
                     <![CDATA[0.1 2e-1]]> .7</TABLE></DEFINITION>";

fn network(parts: &[&str]) -> String {
    format!(
        "<BIF VERSION=\"0.3\"><NETWORK><NAME>n</NAME> / {} / </NETWORK></BIF>",
        parts.join(" / ")
    )
}

#[test]
fn the_child_is_fastest_and_names_are_unescaped() {
    let prolog = "<?xml version=\"1.0\"?> / <!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]> / ";
    let model = parse("n.xml", &(prolog.to_owned() + &network(&[A, B, PRIOR, GIVEN]))).unwrap();
    let (states, probability) = best(&model);
    assert_eq!(states, [1, 2]);
    assert_relative_eq!(probability, 0.42, epsilon = 1e-12);
    assert_eq!(model.variable_name(1), Some("B"));
    assert_eq!(model.state_names(1).unwrap(), ["<5", "5&12", "\u{e9}t\u{e9}"]);
}

#[test]
fn order_case_and_encoding_do_not_matter() {
    let text = lines(&network(&[A, B, PRIOR, GIVEN]));
    let expected = tables(&parse("n.xmlbif", &text).unwrap());
    let others = [network(&[PRIOR, GIVEN, A, B]), text.replace("TABLE", "table")];
    let others = others.map(|text| lines(&text).into_bytes());
    for (bytes, seed) in resaved(&text).into_iter().chain(others).zip(0..) {
        let stream = Trickle(&bytes, Rng::with_seed(seed));
        let model = read_model_from(stream, "n.xmlbif", &ModelOptions::default()).unwrap();
        assert_eq!(tables(&model), expected, "variant {seed}");
    }
}

#[test]
fn bad_files_are_refused_with_their_line() {
    let inputs = [
        String::new(),
        "<html></html>".to_owned(),
        "<BIF></BIF>".to_owned(),
        "<BIF><NETWORK/><NETWORK/></BIF>".to_owned(),
        "<BIF> / <NETWORK></BIF>".to_owned(),
        "<BIF> / <NETWORK>".to_owned(),
        "<BIF>".repeat(65),
        network(&[A]),
        network(&[PRIOR]),
        network(&[A, PRIOR, PRIOR]),
        network(&[&A.replace("nature", "decision")]),
        network(&[&A.replace("a0", "&nbsp;")]),
        network(&["<VARIABLE><NAME>A</NAME></VARIABLE>"]),
        network(&[A, &PRIOR.replace("DEFINITION", "PROBABILITY")]),
        network(&[A, &PRIOR.replace(" 0.6", "")]),
        network(&[A, &PRIOR.replace(" 0.6", " / -0.6")]),
        network(&[A, &PRIOR.replace("0.4 0.6", "<![CDATA[0.4 <]]>")]),
        network(&[A, "<DEFINITION><FOR>A</FOR><TABLE/>0.4 0.6</DEFINITION>"]),
    ];
    let inputs = inputs.each_ref().map(String::as_str);
    insta::assert_snapshot!(refusals(&inputs, |text| parse("n.xml", text)));
}

#[test]
fn a_directed_cycle_is_refused() {
    let family = |child, parent| {
        format!(
            "<VARIABLE><NAME>{child}</NAME><OUTCOME>x</OUTCOME></VARIABLE>\
             <DEFINITION><FOR>{child}</FOR><GIVEN>{parent}</GIVEN><TABLE>1</TABLE></DEFINITION>\n"
        )
    };
    let text = format!("<BIF><NETWORK>{}{}</NETWORK></BIF>", family("a", "b"), family("b", "a"));
    let error = parse("m.xmlbif", &text).unwrap_err();
    assert!(matches!((error.line(), error.kind()), (Some(2), nmrf_io::ErrorKind::Cycle { .. })));
}
