//! Words of any width, packed bit against bit.

/// Words move in pieces that fit one 64-bit access at any bit offset.
const PIECE: u32 = 56;

/// The low `width` bits of `word`, for a width of 1 to 128.
#[inline(always)]
pub fn low(word: u128, width: u32) -> u128 {
    word & (u128::MAX >> (128 - width))
}

/// The low `width` bits of `word`, read as two's complement.
#[inline(always)]
pub fn signed(word: u128, width: u32) -> i128 {
    (word << (128 - width)) as i128 >> (128 - width)
}

/// How many bits `value` takes up.
pub fn bit_length(value: u128) -> u32 {
    u128::BITS - value.leading_zeros()
}

pub struct Writer {
    bytes: Vec<u8>,
    position: usize,
    /// The bits of the byte at `position` that are written already.
    partial: u64,
}

impl Writer {
    pub fn new(bits: usize) -> Self {
        Self { bytes: vec![0; bits / 8 + 8], position: 0, partial: 0 }
    }

    #[inline(always)]
    pub fn put(&mut self, mut word: u128, mut width: u32) {
        while width > PIECE {
            self.put_piece(word as u64, PIECE);
            (word, width) = (word >> PIECE, width - PIECE);
        }
        self.put_piece(word as u64, width);
    }

    #[inline(always)]
    fn put_piece(&mut self, piece: u64, width: u32) {
        let (byte, offset) = (self.position / 8, self.position % 8);
        let bits = (piece & ((1 << width) - 1)) << offset | self.partial;
        self.bytes[byte..byte + 8].copy_from_slice(&bits.to_le_bytes());
        self.position += width as usize;
        self.partial = bits >> ((offset + width as usize) & !7);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.position.div_ceil(8));
        self.bytes
    }
}

/// The word of `width` bits that starts `position` bits into `bytes`.
#[inline(always)]
pub fn word_at(bytes: &[u8], position: usize, width: u32) -> u128 {
    let piece = |from: u32| {
        let (position, width) = (position + from as usize, PIECE.min(width - from));
        let rest = &bytes[position / 8..];
        let bits =
            rest.first_chunk().map_or_else(|| last_bytes(rest), |all| u64::from_le_bytes(*all));
        u128::from(bits >> (position % 8) & ((1 << width) - 1)) << from
    };
    match width.div_ceil(PIECE) {
        ..=1 => piece(0),
        2 => piece(0) | piece(PIECE),
        _ => piece(0) | piece(PIECE) | piece(2 * PIECE),
    }
}

#[cold]
fn last_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn pack(words: &[u128], width: u32) -> Vec<u8> {
    let mut writer = Writer::new(words.len() * width as usize);
    words.iter().for_each(|&word| writer.put(word, width));
    writer.finish()
}

pub fn unpack(bytes: &[u8], count: usize, width: u32) -> impl Iterator<Item = u128> {
    (0..count).map(move |index| word_at(bytes, index * width as usize, width))
}

pub fn packed_len(count: usize, width: u32) -> usize {
    (count * width as usize).div_ceil(8)
}

/// Packs the lowest bit of each byte.
pub fn pack_bits(bits: &[u8]) -> Vec<u8> {
    let byte = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1);
    let (eights, rest) = bits.as_chunks::<8>();
    // The product gathers the eight low bits in its top byte.
    let gather = |eight: &[u8; 8]| {
        let spread = u64::from_le_bytes(*eight) & 0x0101_0101_0101_0101;
        (spread.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    eights.iter().map(gather).chain((!rest.is_empty()).then(|| byte(rest))).collect()
}

pub fn pack_bools(bools: &[bool]) -> Vec<u8> {
    pack_bits(bytemuck::cast_slice(bools))
}

pub fn unpack_bools(bytes: &[u8], count: usize) -> Vec<bool> {
    (0..count).map(|at| bit_at(bytes, at) == 1).collect()
}

/// The bits of which this side holds `own` shares, and the other has sent its `packed` ones.
pub fn join_bits(own: &[u8], packed: &[u8]) -> Vec<bool> {
    own.iter().enumerate().map(|(at, &own)| own != bit_at(packed, at)).collect()
}

#[inline(always)]
pub fn bit_at(bytes: &[u8], position: usize) -> u8 {
    bytes[position / 8] >> (position % 8) & 1
}

/// All ones if `bit` is 1. Secret bits are applied as masks, since branches on them mispredict.
#[inline(always)]
pub fn spread(bit: u8) -> u128 {
    u128::from(bit).wrapping_neg()
}

/// `word`, negated if `bit` is 1.
#[inline(always)]
pub fn negate_if(bit: u8, word: u128) -> u128 {
    (word ^ spread(bit)).wrapping_add(bit.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_packed_from_the_lowest_bit_and_nothing_above_their_width_is_sent() {
        assert_eq!(pack(&[0xff5, 0b010, 0b111], 3), [0b11_010_101, 1]);
        assert_eq!(pack_bits(&[1, 0, 3, 2, 0, 0, 0, 1, 0, 1]), [0b1000_0101, 0b10]);
    }

    #[test]
    fn every_width_reads_back() {
        let words = covigil_crypto::Prg::from_seed([1; 16]).blocks(19);
        for width in 1..=128 {
            let bytes = pack(&words, width);
            assert_eq!(bytes.len(), packed_len(19, width));
            assert!(unpack(&bytes, 19, width).eq(words.iter().map(|&word| low(word, width))));
        }
    }
}
