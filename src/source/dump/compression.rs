//! Tells how a file is packed, and decompresses it to its very end or fails.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

#[derive(Clone, Copy)]
pub enum Method {
    Gzip,
    Xz,
    Zstd,
}

pub enum Format {
    Compressed(Method),
    Tar,
    Zip,
    /// This names the program that can unpack it.
    Unsupported(&'static str),
}

impl Format {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, ..] => Self::Compressed(Method::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Compressed(Method::Xz),
            // pzstd starts with a frame that holds no data.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed(Method::Zstd)
            }
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Unsupported("bzip2"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Unsupported("7-Zip"),
            [b'R', b'a', b'r', b'!', 0x1a, ..] => Self::Unsupported("RAR"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Unsupported("LZ4"),
            _ if head.get(257..262) == Some(b"ustar") => Self::Tar,
            _ => return None,
        })
    }
}

/// Each of these formats allows several frames in a row, as `cat` and parallel compressors write them.
pub fn decoder<'a>(method: Method, bytes: impl Read + 'a) -> Box<dyn Read + 'a> {
    let bytes = BufReader::new(bytes);
    match method {
        Method::Xz => Box::new(XzReader::new(bytes, true)),
        Method::Gzip | Method::Zstd => Box::new(Frames { method, state: State::Between(bytes) }),
    }
}

/// ruzstd stops after one frame and checks no checksum, and flate2 refuses the zeros that tar pads with.
struct Frames<R: BufRead> {
    method: Method,
    state: State<R>,
}

enum State<R: BufRead> {
    Between(R),
    InGzip(Box<GzDecoder<R>>),
    InZstd(R, Box<FrameDecoder>),
    Ended,
    Failed,
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match &mut self.state {
                State::InGzip(frame) => frame.read(buffer),
                State::InZstd(bytes, frame) => read_zstd(bytes, frame, buffer),
                State::Between(_) | State::Failed => Ok(0),
                State::Ended => return Ok(0),
            };
            if read.as_ref().is_ok_and(|length| *length > 0 || buffer.is_empty()) {
                return read;
            }
            // A failure lasts, so that no later read can take it for the end of the data.
            let finished = std::mem::replace(&mut self.state, State::Failed);
            self.state = (read.ok().and_then(|_| finished.next(self.method)))
                .ok_or_else(|| io::Error::other("its compressed data is damaged or cut short"))?;
        }
    }
}

impl<R: BufRead> State<R> {
    /// Returns `None` if the data is damaged.
    fn next(self, method: Method) -> Option<Self> {
        match self {
            Self::InGzip(frame) => Some(Self::Between(frame.into_inner())),
            Self::InZstd(bytes, frame) => {
                let stated = frame.get_checksum_from_data();
                (stated.is_none() || stated == frame.get_calculated_checksum())
                    .then_some(Self::Between(bytes))
            }
            Self::Between(mut bytes) => {
                let ahead = bytes.fill_buf().ok()?;
                let padding = ahead.iter().take_while(|byte| **byte == 0).count();
                match method {
                    _ if ahead.is_empty() => Some(Self::Ended),
                    _ if padding > 0 => {
                        bytes.consume(padding);
                        Some(Self::Between(bytes))
                    }
                    Method::Zstd => Self::at_zstd_frame(bytes),
                    _ => Some(Self::InGzip(Box::new(GzDecoder::new(bytes)))),
                }
            }
            Self::Ended | Self::Failed => None,
        }
    }

    fn at_zstd_frame(mut bytes: R) -> Option<Self> {
        let mut frame = FrameDecoder::new();
        // This admits the largest window of `zstd --long`. Memory grows only with the data.
        frame.set_max_window_size(1 << 31);
        match frame.init(&mut bytes) {
            Ok(()) => Some(Self::InZstd(bytes, Box::new(frame))),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let skipped = io::copy(&mut (&mut bytes).take(length.into()), &mut io::sink());
                (skipped.ok()? == u64::from(length)).then_some(Self::Between(bytes))
            }
            Err(_) => None,
        }
    }
}

fn read_zstd(
    mut bytes: impl Read,
    frame: &mut FrameDecoder,
    buffer: &mut [u8],
) -> io::Result<usize> {
    while frame.can_collect() == 0 && !frame.is_finished() {
        let one_block = BlockDecodingStrategy::UptoBlocks(1);
        frame.decode_blocks(&mut bytes, one_block).map_err(io::Error::other)?;
    }
    frame.read(buffer)
}
