//! The files in configs/, and what a release adds to the programs.

use std::fs;

use covigil_wire::Consortium;

use crate::support::{Group, Scratch, repository};

fn sample(name: &str) -> String {
    fs::read_to_string(repository("configs").join(name)).unwrap()
}

#[test]
fn every_sample_is_read_by_a_test() {
    for entry in fs::read_dir(repository("configs")).unwrap() {
        let path = entry.unwrap().path();
        match path.file_name().unwrap().to_str().unwrap() {
            "consortium.toml" => assert_eq!(Consortium::load(&path).unwrap().members().len(), 3),
            "watch.toml" | "covigil-watch@.service" => {}
            model => drop(covigil_hmm::Model::from_json(&sample(model)).unwrap()),
        }
    }
}

#[test]
fn the_service_runs_with_the_sample_settings() {
    let scratch = Scratch::new();
    let _group = Group::new(&scratch, "party1,party2");
    let unit = sample("covigil-watch@.service");
    let value = |key: &str| unit.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    let mut daemons = ["party1", "party2"].map(|role| {
        let moved = |text: &str| {
            let folders = ["/etc/covigil", "/var/lib/covigil", "/var/log", "%d"];
            let text = folders.iter().fold(text.to_owned(), |text, from| text.replace(from, role));
            text.replace("/usr/local/bin/%i", role)
        };
        let put = |name: &str, text: String| scratch.write(&format!("{role}/{name}"), text);
        put("watch.toml", moved(&sample("watch.toml")));
        put("consortium.toml", scratch.read("keys/consortium.toml"));
        put("member.key", scratch.read(&format!("keys/{role}.key")));
        let now = jiff::Timestamp::now();
        put(
            "auth.log",
            format!("{now} h sshd[1]: Failed password for a from 192.0.2.1 port 9 ssh2\n"),
        );
        scratch.spawn_shell(&moved(&format!(
            "{} exec {}",
            value("Environment="),
            value("ExecStart=")
        )))
    });
    daemons.iter_mut().for_each(|daemon| daemon.wait_for("watching with party1, party2"));
    let check = scratch.run("covigil check --config party2/watch.toml watch");
    assert!(check.ok().contains("the same as at party1"));
    for (flag, value, cause) in [
        ("--window", "64", "--window is 32"),
        ("--hash-key", "other", "--hash-key is digest"),
        ("--slot", "30s", "--slot is 60"),
        ("--false-alarm-rate", "0.01", "--false-alarm-rate 0.01 at party2"),
        ("--edges", "1,2", "makes 3 symbols"),
        ("--input", "party2/watch.toml", "no line was recognised"),
    ] {
        scratch
            .run(&format!("covigil check --config party2/watch.toml watch {flag} {value}"))
            .fails_with(cause);
    }
    for mut daemon in daemons {
        daemon.signal(libc::SIGTERM);
        daemon.wait().ok();
    }
}

#[test]
fn each_program_has_a_man_page_and_completions() {
    let scratch = Scratch::new();
    scratch.run("covigil manuals share").ok();
    for program in ["covigil", "party1", "party2", "server", "org"] {
        assert!(scratch.read(&format!("share/man/man1/{program}.1")).contains(".SH SYNOPSIS"));
        let completions = format!("share/bash-completion/completions/{program}.bash");
        scratch.shell(&format!(". {completions}; complete -p {program}")).ok();
    }
    assert!(scratch.read("share/man/man1/org-watch.1").contains("follow"));
}
