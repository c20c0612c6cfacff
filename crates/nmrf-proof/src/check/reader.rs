//! Reads a proof one word at a time, and keeps the check within its budget.

use std::io::{BufRead, Read};

use nmrf_core::{Meter, Step};

use crate::CheckError;

pub type Checked<T = ()> = Result<T, CheckError>;

pub struct Reader<'a> {
    input: &'a mut dyn BufRead,
    meter: Meter<'a>,
    text: Vec<u8>,
    /// Where the next word of the line starts.
    at: usize,
    line: usize,
    /// The table entries, or as many words, that the check may still store.
    pub room: usize,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a mut dyn BufRead, meter: Meter<'a>, room: usize) -> Self {
        Self { input, meter, text: Vec::new(), at: 0, line: 0, room }
    }

    pub fn reject<T>(&self, reason: impl Into<String>) -> Checked<T> {
        Err(CheckError::Invalid { line: self.line, reason: reason.into() })
    }

    #[inline]
    pub fn require(&self, holds: bool, reason: &str) -> Checked {
        if holds { Ok(()) } else { self.reject(reason) }
    }

    pub fn tick(&mut self, work: usize) -> Checked {
        self.meter.tick(work).or(Err(CheckError::Exhausted { line: self.line, what: "time" }))
    }

    /// Takes room for this many `entries`.
    pub fn charge(&mut self, entries: usize) -> Checked {
        let exhausted = || CheckError::Exhausted { line: self.line, what: "memory" };
        self.room = self.room.checked_sub(entries).ok_or_else(exhausted)?;
        self.tick(entries)
    }

    /// Runs `task`, which frees all the room that it takes.
    pub fn briefly<T>(&mut self, task: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let room = self.room;
        task(self).inspect(|_| self.room = room)
    }

    pub fn has_more(&self) -> bool {
        self.at < self.text.len()
    }

    /// Moves to the next line that is not blank. False at the end of the file.
    pub fn advance(&mut self) -> Checked<bool> {
        self.require(!self.has_more(), "expected the end of the line")?;
        while !self.has_more() {
            self.text.clear();
            self.at = 0;
            if self.input.take(self.room as u64 + 1).read_until(b'\n', &mut self.text)? == 0 {
                return Ok(false);
            }
            self.line += 1;
            self.briefly(|own| own.charge(own.text.len()))?;
            // A short line may stand for a pass over a large table.
            self.tick(1 << 12)?;
            self.skip(true);
        }
        Ok(true)
    }

    fn skip(&mut self, spaces: bool) {
        let rest = self.text[self.at..].iter();
        self.at += rest.take_while(|byte| byte.is_ascii_whitespace() == spaces).count();
    }

    pub fn word(&mut self) -> &[u8] {
        let start = self.at;
        self.skip(false);
        let end = self.at;
        self.skip(true);
        &self.text[start..end]
    }

    /// Starts a line of the head.
    pub fn expect(&mut self, keyword: &str) -> Checked {
        let is_there = self.advance()? && self.word().eq_ignore_ascii_case(keyword.as_bytes());
        self.require(is_there, &format!("expected `{keyword}`"))
    }

    pub fn step(&mut self) -> Checked<Step> {
        let is_there = self.advance()?;
        self.require(is_there, "the proof is cut short")?;
        let word = self.word();
        let found =
            Step::ALL.iter().find(|own| word.eq_ignore_ascii_case(own.keyword().as_bytes()));
        found.map_or_else(|| self.reject("expected a step"), |&step| Ok(step))
    }

    pub fn real(&mut self) -> Checked<f64> {
        let real = str::from_utf8(self.word()).ok().and_then(|word| word.parse().ok());
        real.map_or_else(|| self.reject("expected a number"), Ok)
    }

    /// An integer of at most 19 digits, and of at most 2^62 in size.
    #[inline]
    pub fn number(&mut self) -> Checked<i64> {
        let is_negative = self.text.get(self.at) == Some(&b'-');
        let (start, mut size) = (self.at + usize::from(is_negative), 0_u64);
        let digits = self.text[start..].iter().take(19).take_while(|byte| byte.is_ascii_digit());
        self.at = start + digits.map(|digit| size = 10 * size + u64::from(digit - b'0')).count();
        let ends = self.text.get(self.at).is_none_or(u8::is_ascii_whitespace);
        self.require(self.at > start && ends && size <= 1 << 62, "expected an integer")?;
        self.skip(true);
        Ok(if is_negative { -(size as i64) } else { size as i64 })
    }

    /// An index below `count`, or -1 for none.
    pub fn optional(&mut self, count: usize) -> Checked<Option<usize>> {
        let number = self.number()?;
        self.require((-1..count as i64).contains(&number), "an index is out of range")?;
        Ok(usize::try_from(number).ok())
    }

    pub fn index(&mut self, count: usize) -> Checked<usize> {
        self.optional(count)?.map_or_else(|| self.reject("an index is out of range"), Ok)
    }

    /// The rest of the line, as different indices below `count`.
    pub fn distinct(&mut self, count: usize) -> Checked<Vec<usize>> {
        let mut indices = Vec::new();
        while self.has_more() {
            indices.push(self.index(count)?);
        }
        let mut sorted = indices.clone();
        sorted.sort_unstable();
        self.require(sorted.is_sorted_by(|a, b| a < b), "an index is repeated")?;
        Ok(indices)
    }
}
