//! Changes to a file's bytes, words and lines.

use nmrf_testkit::Rng;

/// Words that mean something in some format, and numbers at the edges of what each type holds.
const WORDS: &str = "0 1 2 3 -0 -1 -2 +1 63 300 4294967296 9007199254740991 9007199254740993 \
    9223372036854775807 -9223372036854775808 18446744073709551616 1e400 1e-400 -1e289 1e289 .5 1. \
    1e 1e99999999999 0.0000000000000000001 inf -inf nan { } [ ] ( ) ; , | \" \"\" # % // /* */ < > \
    <1.5 >-1 <!-- --> <![CDATA[ ]]> &amp; &#0; & <A/> </TABLE> <TABLE> <!DOCTYPE <? ?> c p h e n d v \
    table default property variable probability scope costs defaultcost type ~ ~~ : ? \u{e9} \u{a0}";

pub fn damaged(mut text: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    for _ in 0..rng.usize(1..4) {
        let is_break = [
            u8::is_ascii_whitespace,
            |byte: &u8| !byte.is_ascii_alphanumeric(),
            |byte: &u8| *byte == b'\n',
            |_: &u8| true,
        ][rng.usize(..4)];
        let piece = |rng: &mut Rng| {
            let at = rng.usize(..=text.len());
            let start = text[..at].iter().rposition(is_break).map_or(0, |before| before + 1);
            start..text[at..].iter().position(is_break).map_or(text.len(), |after| at + after)
        };
        let (place, other) = (piece(rng), piece(rng));
        let words: Vec<&str> = WORDS.split(' ').collect();
        match rng.u8(..12) {
            0 => text.truncate(place.start),
            1 => _ = text.drain(place.start..text.len().min(place.end + 1)),
            2 => text.insert(place.start, rng.u8(..)),
            3 => text.insert(place.end, *rng.choice(b"0 \n\r-.").unwrap()),
            4 => {
                _ = text.splice(
                    place.end..place.end,
                    text[other.start.saturating_sub(1)..other.end].to_vec(),
                )
            }
            5..8 => _ = text.splice(place, text[other].to_vec()),
            _ => _ = text.splice(place, rng.choice(words).unwrap().bytes()),
        }
    }
    text
}
