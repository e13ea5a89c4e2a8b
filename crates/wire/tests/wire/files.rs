//! Consortium files and key files.

use covigil_wire::{Consortium, Identity, Role};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// The first test vector of RFC 8032, section 7.1.
const SECRET: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const PUBLIC: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";

fn key_file() -> String {
    format!(
        "# A covigil secret key. Keep it on this member's host.\n# Its public key is {PUBLIC}\n\
         format = 1\nname = \"isp-a\"\nrole = \"party1\"\nsecret = \"{SECRET}\"\n"
    )
}

fn consortium_file() -> String {
    format!(
        "format = 1\naddress = \"hub.example.net:7400\"\n\n\
         [[member]]\nname = \"isp-a\"\nrole = \"party1\"\nkey = \"{PUBLIC}\"\n\n\
         [[member]]\nname = \"isp-b\"\nrole = \"party2\"\nkey = \"{}\"\n",
        "ab".repeat(32)
    )
}

fn load(bytes: &[u8]) -> Result<Consortium, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Consortium::load(file.path()).map_err(|error| error.to_string())
}

#[test]
fn the_formats_are_fixed() {
    let identity = Identity::parse(&key_file()).unwrap();
    assert_eq!(identity.member().key.to_string(), PUBLIC);
    assert_eq!(*identity.to_secret_text(), key_file());
    assert_eq!(Consortium::parse(&consortium_file()).unwrap().to_string(), consortium_file());
}

#[test]
fn a_consortium_file_reads_the_same_however_it_was_saved() {
    let clean = consortium_file();
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 6] = [
        utf16,
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', " \r\n").into(),
        clean.replace("party1", "Party1").replace(PUBLIC, &PUBLIC.to_uppercase()).into(),
        clean.replace("[[member]]", "[[members]]").replace("format = 1", "").into(),
        clean.replace("\"isp-a\"", "\" isp-a \"").into(),
    ];
    for variant in variants {
        assert_eq!(load(&variant), load(clean.as_bytes()));
    }
}

#[test]
fn a_bad_consortium_file_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("format = 1", "format = 2", "the file has format 2"),
        (":7400", "", "write HOST:PORT"),
        ("isp-b", "isp-a", "two members are named isp-a"),
        ("isp-b", "isp\\u001b", "is no member name"),
        (&"ab".repeat(32), PUBLIC, "isp-a and isp-b have the same key"),
        ("party2", "party1", "2 party1, 0 party2"),
        ("party2", "boss", "line 11: \"boss\" is no role"),
        ("d75a", "d75", "line 7: a key is 64 hexadecimal digits"),
        ("address", "adress", "line 2: unknown field `adress`"),
        ("format = 1", &"#".repeat(1 << 20), "limit of 1 MiB"),
        ("format = 1", &format!("a = {}", "[".repeat(100_000)), "line 1"),
    ] {
        let error = load(consortium_file().replace(from, to).as_bytes()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_consortium_has_at_most_a_hundred_orgs() {
    let member = |at| {
        let role = if at == 0 { Role::Server } else { Role::Org };
        Identity::generate(&format!("m{at}"), role).unwrap().member().clone()
    };
    let with_orgs = |orgs| Consortium::new("hub:1", (0..=orgs).map(member).collect());
    assert!(with_orgs(100).is_ok());
    assert!(with_orgs(101).unwrap_err().to_string().contains("101 org"));
}

#[test]
fn no_error_or_debug_output_quotes_a_secret_key() {
    let mut rng = StdRng::seed_from_u64(2);
    for _ in 0..3000 {
        let mut text = key_file().into_bytes();
        for _ in 0..rng.random_range(0..4) {
            let at = rng.random_range(0..text.len());
            text[at] = b"\"\n= #[.x'\\"[rng.random_range(0..10)];
        }
        let text = String::from_utf8(text).unwrap();
        let shown = format!("{:?} {:?}", Identity::parse(&text), Consortium::parse(&text));
        assert!((0..56).all(|at| !shown.contains(&SECRET[at..at + 8])), "{shown}");
    }
}
