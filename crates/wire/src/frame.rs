//! The units that cross a connection: a 32-bit length, a kind, and the kind's fields.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use tokio_util::codec::{Decoder, LengthDelimitedCodec};

use crate::{Error, value};

/// The most payload in one frame. Small enough to stay in the cache from socket to inbox.
pub const MAX_CHUNK: usize = (1 << 17) - 512;
const MAX_FRAME: usize = 1 << 17;

const START: u8 = 1;
const MORE: u8 = 2;
const CREDIT: u8 = 3;
const HEARTBEAT: u8 = 4;
const ABORT: u8 = 5;
const CLOSE: u8 = 6;

/// What a message says about itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub sequence: u32,
    /// The length of the longest chain of messages that led to this one, itself included.
    pub depth: u32,
    pub len: u64,
    /// At most 255 bytes.
    pub step: Bytes,
}

impl Head {
    pub fn step(&self) -> String {
        String::from_utf8_lossy(&self.step).into_owned()
    }

    /// The size of all the message's frames.
    pub fn framed_len(&self) -> u64 {
        let frames = self.len.div_ceil(MAX_CHUNK as u64).max(1);
        self.len + 5 * frames + 17 + self.step.len() as u64
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    /// A message's head and first chunk.
    Start(Head, Bytes),
    /// The next chunk of the message under way.
    More(Bytes),
    /// How much the receiver lets the sender send, counted from the connection's start.
    Credit(u64),
    Heartbeat,
    /// The last frame of a failed session.
    Abort(Error),
    /// The last frame otherwise.
    Close,
}

impl Frame {
    /// The frame's bytes, with the payload chained on rather than copied.
    pub fn encode(self) -> impl Buf + Send {
        let mut fields = BytesMut::with_capacity(64);
        fields.put_u32(0);
        let mut payload = Bytes::new();
        match self {
            Frame::Start(head, chunk) => {
                fields.put_u8(START);
                fields.put_u32(head.sequence);
                fields.put_u32(head.depth);
                fields.put_u64(head.len);
                fields.put_u8(head.step.len() as u8);
                fields.put_slice(&head.step);
                payload = chunk;
            }
            Frame::More(chunk) => {
                fields.put_u8(MORE);
                payload = chunk;
            }
            Frame::Credit(limit) => {
                fields.put_u8(CREDIT);
                fields.put_u64(limit);
            }
            Frame::Heartbeat => fields.put_u8(HEARTBEAT),
            Frame::Abort(error) => {
                fields.put_u8(ABORT);
                payload = value::encode(&error);
            }
            Frame::Close => fields.put_u8(CLOSE),
        }
        let len = (fields.len() - 4 + payload.len()) as u32;
        fields[..4].copy_from_slice(&len.to_be_bytes());
        fields.chain(payload)
    }

    fn parse(mut body: Bytes) -> Option<Frame> {
        let frame = match body.try_get_u8().ok()? {
            START => {
                let sequence = body.try_get_u32().ok()?;
                let depth = body.try_get_u32().ok()?;
                let len = body.try_get_u64().ok()?;
                let step_len = usize::from(body.try_get_u8().ok()?);
                let step = Bytes::copy_from_slice(body.get(..step_len)?);
                let head = Head { sequence, depth, len, step };
                return Some(Frame::Start(head, body.slice(step_len..)));
            }
            MORE => return Some(Frame::More(body)),
            ABORT => return value::decode(&body).map(Frame::Abort),
            CREDIT => Frame::Credit(body.try_get_u64().ok()?),
            HEARTBEAT => Frame::Heartbeat,
            CLOSE => Frame::Close,
            _ => return None,
        };
        body.is_empty().then_some(frame)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it sent a frame over the limit of {MAX_FRAME} bytes")]
    Oversized,
    #[error("it sent a malformed frame")]
    Malformed,
}

pub struct FrameDecoder(LengthDelimitedCodec);

impl Default for FrameDecoder {
    fn default() -> Self {
        Self(LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME).new_codec())
    }
}

impl Decoder for FrameDecoder {
    type Item = Frame;
    type Error = DecodeError;

    fn decode(&mut self, source: &mut BytesMut) -> Result<Option<Frame>, DecodeError> {
        let body = self.0.decode(source).map_err(|_| DecodeError::Oversized)?;
        body.map(|body| Frame::parse(body.freeze()).ok_or(DecodeError::Malformed)).transpose()
    }
}

#[cfg(test)]
mod tests;
