//! Paillier, distributed ElGamal, commitments, proofs and generators.
