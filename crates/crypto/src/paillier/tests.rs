use std::collections::HashSet;

use super::*;
use crate::prime::Prime;

fn integer(text: &str) -> Integer {
    text.parse().unwrap()
}

fn key_of(p: &str, q: &str, generator: u32) -> SecretKey {
    let prime = |text| Prime { value: integer(text), generator: generator.into() };
    SecretKey::from_primes(prime(p), prime(q)).unwrap()
}

#[test]
fn reads_python_pailliers_ciphertexts() {
    let key = key_of("17355331358884772089", "17409441429678576167", 2);
    // Plaintext, randomness, and `raw_encrypt` of the two.
    let vectors = [
        [
            "0",
            "16293112688861274064368327835670491760",
            "89349419938684934724834632671060178818914766352422300928548730668570469157049",
        ],
        [
            "1",
            "153061299294116867568839934594907718672",
            "3473661198969835275148325656012243321443240211711924282050252080706072887833",
        ],
        [
            "123456789012345678901234567890",
            "147928499274540556781854448289245979212",
            "6451890897349932072764494803750554012052339045635385812933497384087155218893",
        ],
        [
            "302146624785168332673986405219822202862",
            "232300303967604312372049720065921461584",
            "20537884710759968662632251476317080835175311383901982582299242782669084510088",
        ],
    ];
    for [plain, randomness, ciphertext] in vectors.map(|vector| vector.map(integer)) {
        let ciphertext = Ciphertext(ciphertext);
        assert_eq!(key.decrypt(&ciphertext), plain);
        assert_eq!(key.randomness(&ciphertext), randomness);
    }
}

#[test]
fn python_paillier_reads_our_ciphertexts() {
    let key = key_of("17355331358884772089", "17409441429678576167", 2);
    // Made by the key holder and with the public key; `raw_decrypt` gives n - 42 for both.
    let checked = [
        "80304293834483893120520093266085549947209897626304101025213927414351317788236",
        "63375620413167181950050766696812521142201630898465405453340169871647087131083",
    ];
    let (plain, mut prg) = (Integer::from(-42), Prg::from_seed([6; 16]));
    let made = [key.encrypt(&plain, &mut prg), key.public().encrypt(&plain, &mut prg)];
    assert_eq!(made, checked.map(integer).map(Ciphertext));
}

#[test]
fn the_key_holders_randomness_covers_every_unit() {
    // 2 generates the units mod 11 and mod 13.
    let (key, mut prg) = (key_of("11", "13", 2), Prg::from_seed([7; 16]));
    let seen: HashSet<_> =
        (0..3000).map(|_| key.randomness(&key.encrypt(&5.into(), &mut prg))).collect();
    assert_eq!(seen.len(), 10 * 12);
}

#[test]
fn arithmetic_holds_at_every_size() {
    let mut prg = Prg::from_seed([8; 16]);
    for bits in [64, 65, 66, 67, 100, 128, 512, 1091, 2048] {
        let key = SecretKey::generate(bits, &mut prg).unwrap();
        let public = PublicKey::decode(&key.public().encode(), bits).unwrap();
        let n = public.modulus();
        let (x, y) = (random_below(n, &mut prg), -random_below(n, &mut prg));
        let (a, b) = (key.encrypt(&x, &mut prg), public.encrypt(&y, &mut prg));
        let fresh = public.rerandomise(&a, &mut prg);
        assert_ne!(key.randomness(&fresh), key.randomness(&a));
        let cases = [
            (fresh, x.clone()),
            (public.add(&a, &b), x.clone() + &y),
            (public.subtract(&a, &b), x.clone() - &y),
            (public.add_plain(&a, &y), x.clone() + &y),
            (public.trivial(&y), y),
        ];
        for (ciphertext, expected) in cases {
            let mut bytes = Vec::new();
            public.encode_ciphertext(&ciphertext, &mut bytes);
            assert_eq!(key.decrypt(&public.decode_ciphertext(&bytes).unwrap()), expected.modulo(n));
        }
    }
}

#[test]
fn malformed_keys_and_ciphertexts_are_refused() {
    let mut prg = Prg::from_seed([9; 16]);
    for bits in [63, 8193] {
        assert!(matches!(SecretKey::generate(bits, &mut prg), Err(Error::KeySize { .. })));
    }
    let key = SecretKey::generate(128, &mut prg).unwrap();
    assert_eq!(format!("{key:?}"), "SecretKey(redacted)");
    let n = key.public().modulus();
    for bad in [n.clone() >> 1, n.clone() + 1, n.clone().next_prime(), key.p.square.clone()] {
        let refusal = PublicKey::decode(&PublicKey::new(bad).encode(), 128);
        assert!(matches!(refusal, Err(Error::MalformedKey(_))));
    }
    assert!(matches!(PublicKey::decode(&key.public().encode(), 256), Err(Error::Length { .. })));
    for bad in [0.into(), key.p.prime.clone(), n.clone().square() + 1] {
        let mut bytes = Vec::new();
        key.public().encode_ciphertext(&Ciphertext(bad), &mut bytes);
        assert_eq!(key.public().decode_ciphertext(&bytes), Err(Error::OutsideGroup));
    }
}
