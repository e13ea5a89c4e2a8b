//! Oblivious transfer, computing on shares, and pooled sums.
