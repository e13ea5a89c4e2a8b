//! The hooks by which protocols report what a member holds. They do nothing outside [`record`].

use std::cell::RefCell;

thread_local! {
    /// The viewer, and its view so far.
    static RECORDING: RefCell<Option<(usize, View)>> = const { RefCell::new(None) };
}

/// What a member holds beyond its frames, in the order that it came.
#[derive(Default)]
pub struct View {
    pub masked: Vec<Masked>,
    pub opened: Vec<(&'static str, Vec<u128>)>,
    pads: Vec<u128>,
}

/// Rows of words that are each meant to be uniform, whatever else the member knows.
pub struct Masked {
    pub step: &'static str,
    /// The bits of each word of a row.
    pub widths: Vec<u32>,
    pub words: Vec<u128>,
}

impl View {
    pub(crate) fn repeats_a_pad(&self) -> bool {
        let mut pads = self.pads.clone();
        pads.sort_unstable();
        pads.windows(2).any(|pair| pair[0] == pair[1])
    }
}

/// Records the view of `viewer` while `run` drives the members on this thread.
pub fn record<T>(viewer: usize, run: impl FnOnce() -> T) -> (T, View) {
    RECORDING.set(Some((viewer, View::default())));
    let result = run();
    (result, RECORDING.take().expect("recordings do not nest").1)
}

pub fn is_recording() -> bool {
    RECORDING.with_borrow(Option::is_some)
}

/// `member` holds these [`Masked`] rows.
pub fn masked(
    member: usize,
    step: &'static str,
    widths: &[u32],
    words: impl Iterator<Item = u128>,
) {
    note(member, |view| {
        view.masked.push(Masked { step, widths: widths.to_vec(), words: words.collect() });
    });
}

/// `member` has put these values together from both shares.
pub fn opened(member: usize, step: &'static str, values: impl Iterator<Item = u128>) {
    note(member, |view| view.opened.push((step, values.collect())));
}

/// `member` holds these outputs of random OTs.
pub fn pads(member: usize, pads: &[&[u128]]) {
    note(member, |view| view.pads.extend(pads.concat()));
}

fn note(member: usize, add: impl FnOnce(&mut View)) {
    RECORDING.with_borrow_mut(|recording| match recording {
        Some((viewer, view)) if *viewer == member => add(view),
        _ => {}
    });
}
