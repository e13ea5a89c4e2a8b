/// Why a key, an element or a size was refused. No variant carries a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("keys of {bits} bits are not supported: the range is {least} to {most}")]
    KeySize { bits: u32, least: u32, most: u32 },
    #[error("expected {expected} bytes, found {found}")]
    Length { expected: usize, found: usize },
    #[error("an element lies outside its group")]
    OutsideGroup,
    #[error("the Paillier key is malformed: {0}")]
    MalformedKey(&'static str),
}
