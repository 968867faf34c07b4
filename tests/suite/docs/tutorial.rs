//! Runs the commands of `docs/tutorial.md`, and compares what they print with what the page shows.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use regex::Regex;
use tempfile::TempDir;

use crate::import::moto::Moto;
use crate::support::terraform::{Folder, Tool};

/// The test's server takes a free port, and its address replaces this one.
const SHOWN_URL: &str = "http://127.0.0.1:8080";

enum Step {
    Save { name: String, content: String },
    Run { command: String, shown: String },
}

/// A `yaml` block is a file, named in its first line. A `console` block holds commands, each followed by its output.
fn steps() -> Vec<Step> {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tutorial.md")).unwrap();
    let mut steps = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("yaml", content) => {
                let name = content.lines().next().and_then(|line| line.strip_prefix("# ")).expect("a file's name");
                steps.push(Step::Save { name: name.into(), content: content.into() });
            }
            ("console", session) => {
                for part in session.strip_prefix("$ ").expect("a command").split("\n$ ") {
                    let (command, shown) = part.split_once('\n').unwrap_or((part, ""));
                    steps.push(Step::Run { command: command.into(), shown: shown.into() });
                }
            }
            (language, _) => panic!("a {language:?} block would not be run"),
        }
    }
    steps
}

/// The page must show the whole output, except that `...` matches any text.
#[track_caller]
fn assert_shown(command: &str, printed: &str, shown: &str) {
    let parts: Vec<_> = shown.trim().split("...").map(regex::escape).collect();
    let pattern = Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap();
    assert!(pattern.is_match(printed.trim()), "`{command}` printed:\n{printed}\nbut the tutorial shows:\n{shown}");
}

/// The reader's terminals. The server is killed when this is dropped.
struct Session<'a> {
    folder: &'a Path,
    server: Option<Child>,
    url: Option<String>,
    /// Each command gets a new shell, which first repeats these.
    exports: String,
}

impl Session<'_> {
    fn shell(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_poolsmith")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(self.folder).stdin(Stdio::null()).env_clear();
        shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
        shell
    }

    /// Returns the first `lines` lines that the server prints.
    fn serve(&mut self, command: &str, lines: usize) -> String {
        let mut shell = self.shell(&format!("exec {command}"));
        shell.env("POOLSMITH_LISTEN", "127.0.0.1:0").env("POOLSMITH_LOG", "error").stdout(Stdio::piped());
        let output = BufReader::new(self.server.insert(shell.spawn().unwrap()).stdout.as_mut().unwrap());
        let greeting = output.lines().take(lines).map(Result::unwrap).collect::<Vec<_>>().join("\n");
        let url = greeting.split([' ', ',']).find(|word| word.starts_with("http://"));
        greeting.replace(self.url.insert(url.expect("the server did not start").into()).as_str(), SHOWN_URL)
    }

    /// Returns both output streams, interleaved as on a terminal. Only a command that prints an error may fail.
    fn run(&mut self, command: &str) -> String {
        let command = command.replace(SHOWN_URL, self.url.as_ref().expect("the server starts first"));
        let output = self.shell(&format!("exec 2>&1\n{}{command}", self.exports)).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let has_error = printed.lines().any(|line| line.starts_with("error"));
        assert_eq!(output.status.code(), Some(has_error.into()), "`{command}` printed:\n{printed}");
        if command.starts_with("export ") {
            self.exports += &format!("{command}\n");
        }
        printed
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            server.kill().ok();
            server.wait().ok();
        }
    }
}

/// Without `tofu`, its commands are skipped, as the page says that a reader may.
fn follow_tutorial(folder: &Path, tofu: Option<&Folder>) {
    let mut session = Session { folder, server: None, url: None, exports: String::new() };
    for step in steps() {
        match step {
            Step::Save { name, content } => fs::write(folder.join(name), content).unwrap(),
            Step::Run { command, shown } => {
                let printed = match (command.split(' ').collect::<Vec<_>>().as_slice(), tofu) {
                    (["poolsmith", "serve"], _) => session.serve(&command, shown.lines().count()),
                    (["tofu", ..], None) => continue,
                    // This takes the provider from a local folder, so its output is not what a reader sees.
                    (["tofu", "init"], Some(tofu)) => {
                        tofu.init();
                        continue;
                    }
                    (["tofu", arguments @ ..], Some(tofu)) => tofu.succeed(&[arguments, &["-no-color"]].concat()),
                    _ => session.run(&command),
                };
                assert_shown(&command, &printed, &shown);
            }
        }
    }
}

#[test]
#[ignore = "needs sh and curl"]
fn the_tutorial_works_without_its_tofu_commands() {
    follow_tutorial(TempDir::new().unwrap().path(), None);
}

#[test]
#[ignore = "needs OpenTofu and moto"]
fn the_tutorial_creates_and_replaces_a_node_group() {
    let moto = Moto::start();
    let tofu = moto.folder(Tool::Tofu);
    follow_tutorial(tofu.path(), Some(&tofu));
}
