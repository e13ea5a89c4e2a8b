//! Carries a link's frames over a byte stream, and notices when the peer is gone.

use std::future::poll_fn;
use std::io::ErrorKind;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::StreamExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::codec::FramedRead;

use crate::channel::Channel;
use crate::frame::{DecodeError, Frame, FrameDecoder, MAX_CHUNK};
use crate::{Error, Link, lock, tls};

const HEARTBEAT: Duration = Duration::from_millis(500);

/// A link to `peer` over `stream`. The peer counts as lost after `silence` without a frame.
pub fn open(
    stream: impl AsyncRead + AsyncWrite + Send + 'static,
    peer: &str,
    silence: Duration,
) -> Link {
    let link = Link::new(peer);
    let channel = link.channel().clone();
    let (source, sink) = tokio::io::split(stream);
    let writing = tokio::task::unconstrained(write(channel.clone(), sink));
    let writer = Writer { writing: Some(Box::pin(writing)), task: Waker::noop().clone() };
    let writer = Arc::new(Mutex::new(writer));

    let weak_writer = Arc::downgrade(&writer);
    channel.attach(move || {
        if let Some(writer) = weak_writer.upgrade() {
            lock(&writer).advance();
        }
    });
    tokio::spawn(async move {
        let keep_writing = poll_fn(|context| {
            let mut writer = lock(&writer);
            writer.task.clone_from(context.waker());
            writer.advance();
            Poll::<()>::Pending
        });
        tokio::select! {
            () = read(&channel, source, silence) => {}
            () = keep_writing => {}
            () = beat(&channel) => {}
        }
        channel.end();
    });
    link
}

/// Whoever queues a frame advances the writer on the spot, so a message is on its way while the
/// protocol computes. Only when the socket is full does the connection's task take over.
struct Writer {
    writing: Option<Pin<Box<dyn Future<Output = std::io::Result<()>> + Send>>>,
    task: Waker,
}

impl Writer {
    fn advance(&mut self) {
        let mut context = Context::from_waker(&self.task);
        // A write error is left to the reader, which may still find the peer's reason to read.
        self.writing.take_if(|writing| writing.as_mut().poll(&mut context).is_ready());
    }
}

async fn write(channel: Arc<Channel>, mut sink: impl AsyncWrite + Unpin) -> std::io::Result<()> {
    loop {
        // No waker is needed here: queueing a frame polls this future.
        let next = poll_fn(|_| channel.next_frame(MAX_CHUNK).map_or(Poll::Pending, Poll::Ready));
        sink.write_all_buf(&mut next.await.encode()).await?;
        sink.flush().await?;
    }
}

async fn read(channel: &Channel, source: impl AsyncRead + Unpin, silence: Duration) {
    let mut frames = FramedRead::new(source, FrameDecoder::default());
    let cause = loop {
        match tokio::time::timeout(silence, frames.next()).await {
            Ok(Some(Ok(frame))) => {
                if !channel.receive(frame) {
                    return;
                }
            }
            Ok(Some(Err(DecodeError::Io(error)))) if tls::is_refusal(&error) => {
                channel.run().fail(Error::Refused(format!(
                    "{} does not know this member's key: check that --identity is the key in \
                     its consortium file",
                    channel.peer()
                )));
                return;
            }
            Ok(Some(Err(DecodeError::Io(error)))) => match error.kind() {
                ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => break CLOSED.into(),
                _ => break format!("its connection broke: {error}"),
            },
            Ok(Some(Err(error))) => return drop(channel.reject(error.to_string())),
            Ok(None) => break CLOSED.into(),
            Err(_) => break format!("it has been silent for {} s", silence.as_secs_f64()),
        }
    };
    // After this end's last frame, the peer hanging up is what is expected.
    if !channel.has_closed() {
        channel.lose(cause);
    }
}

const CLOSED: &str = "its connection closed";

async fn beat(channel: &Channel) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        channel.send_urgent(Frame::Heartbeat);
    }
}
