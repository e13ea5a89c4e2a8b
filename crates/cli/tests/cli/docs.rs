//! Runs the commands that the README and the pages under docs/ show.
//!
//! A page's `sh` blocks run in order in one shell, in a folder that holds only `configs`. Lines
//! between `<!-- setup` and `-->` run too, and make the files that the page talks about. A block
//! fenced as `sh no-run` needs other hosts, root or real data, so it is only parsed.

use std::path::PathBuf;
use std::{fs, thread};

use crate::support::{Scratch, repository};

const PROGRAMS: [&str; 5] = ["covigil", "party1", "party2", "server", "org"];

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([repository("README.md")]).filter(|path| path.is_file());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The lines of all blocks that begin with one of `openings`, with continued lines joined.
fn blocks(page: &str, openings: &[&str]) -> String {
    let (mut script, mut is_inside) = (String::new(), false);
    for line in page.lines() {
        if !is_inside {
            is_inside = openings.contains(&line.trim());
        } else if ["```", "-->"].contains(&line.trim()) {
            is_inside = false;
        } else {
            script.extend([line, "\n"]);
        }
    }
    script.replace("\\\n", " ")
}

#[test]
fn commands_that_are_shown_work() {
    let scripts =
        pages().into_iter().map(|(path, page)| (path, blocks(&page, &["```sh", "<!-- setup"])));
    let scripts: Vec<_> = scripts.filter(|(_, script)| !script.is_empty()).collect();
    assert!(!scripts.is_empty());
    thread::scope(|scope| {
        for (path, script) in &scripts {
            let run = move || {
                let scratch = Scratch::new();
                let configs = repository("configs");
                // A member that was started in the background must succeed too.
                let rest = "for job in $(jobs -p); do wait $job; done";
                scratch.shell(&format!("cp -r {configs:?} .\nset -x\n{script}\n{rest}")).ok();
            };
            thread::Builder::new()
                .name(path.display().to_string())
                .spawn_scoped(scope, run)
                .unwrap();
        }
    });
}

#[test]
fn commands_that_cannot_run_here_have_real_flags() {
    let (scratch, mut checked) = (Scratch::new(), 0);
    for (path, page) in pages() {
        for command in blocks(&page, &["```sh no-run"]).split(['\n', '|', '&', ';']) {
            let command = command.split(['#', '>', '<']).next().unwrap().trim();
            let program = command.split(' ').next().unwrap();
            if PROGRAMS.contains(&program) {
                // The parser reads from the left, so it reaches --help only past valid flags.
                scratch.shell(&format!("set +u -x; {command} --help")).ok();
                checked += 1;
            } else if program.starts_with("scripts/") {
                assert!(repository(program).exists(), "{} names {program}", path.display());
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let prose = page.split('`').step_by(2).collect::<String>();
        for link in prose.split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let exists = target.contains("://") || path.parent().unwrap().join(target).exists();
            assert!(exists, "{} links to {target}", path.display());
        }
    }
}
