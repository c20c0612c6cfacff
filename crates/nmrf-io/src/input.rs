//! Opens files as decompressed UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;
use lzma_rust2::XzReader;

use crate::Error;
use crate::format::{Compression, Named};
use crate::text::Scanner;

/// The memory that an xz file may ask for. The strongest preset takes 65 MiB.
const XZ_KIBIBYTES: u32 = 1 << 19;

/// What messages call the input at `path`.
pub(crate) fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

pub(crate) fn open(path: &Path) -> Result<Scanner<'static>, Error> {
    let (text, size) = decoded(path)?;
    Ok(Scanner::new(text, name_of(path), size))
}

/// The text of the file at `path`, such as a proof, as UTF-8 without a byte order mark.
///
/// The file is decompressed if its name ends in `.gz`, `.xz` or `.bz2`. `-` is standard input.
///
/// # Errors
/// If the file cannot be opened.
pub fn read_text(path: impl AsRef<Path>) -> Result<impl BufRead, Error> {
    Ok(BufReader::with_capacity(1 << 16, decoded(path.as_ref())?.0))
}

/// The text at `path`, and its size if that is known.
fn decoded(path: &Path) -> Result<(Box<dyn Read>, Option<u64>), Error> {
    if path == "-" {
        return Ok((Box::new(DecodeReaderBytes::new(io::stdin())), None));
    }
    let file = File::open(path).map_err(|error| Error::new(&name_of(path), None, error))?;
    let (bytes, size): (Box<dyn Read>, _) = match Compression::of_extension(path) {
        Some(Compression::Gzip) => (Box::new(Decompressed(MultiGzDecoder::new(file))), None),
        Some(Compression::Bzip2) => (Box::new(Decompressed(MultiBzDecoder::new(file))), None),
        Some(Compression::Xz) => {
            let reader = XzReader::new_mem_limit(BufReader::new(file), true, XZ_KIBIBYTES);
            (Box::new(Decompressed(reader)), None)
        }
        None => {
            // Pipes and the like report a length of zero.
            let size = file.metadata().ok().map(|about| about.len()).filter(|&size| size > 0);
            (Box::new(file), size)
        }
    };
    Ok((Box::new(DecodeReaderBytes::new(bytes)), size))
}

pub(crate) fn stream<'a>(reader: impl Read + 'a, name: &str) -> Scanner<'a> {
    Scanner::new(Box::new(DecodeReaderBytes::new(reader)), name.to_owned(), None)
}

/// Gives context to a decoder's errors, which say as little as "failed to fill whole buffer".
struct Decompressed<R>(R);

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let message = if error.kind() == io::ErrorKind::OutOfMemory {
                format!("cannot decompress it within the limit of {} MiB", XZ_KIBIBYTES >> 10)
            } else {
                format!("cannot decompress it; is it cut short or misnamed? ({error})")
            };
            io::Error::new(error.kind(), message)
        })
    }
}
