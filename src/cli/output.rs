//! Writes to the terminal and to files.

use std::fs;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use anyhow::Context;
use serde::Serialize;

/// GitHub's runner obeys this older form of a workflow command anywhere in a line.
const LOG_COMMAND: &str = "##[";

/// Writes to standard output. A reader that has gone away, as `head` does, is no fault.
pub fn print(content: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(content.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause).context("cannot write to standard output"),
        _ => Ok(()),
    }
}

/// Writes text that is already safe to show to standard error, where a failure has nowhere to be reported.
pub fn print_aside(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Says one line on standard error.
pub fn print_note(line: &str) {
    print_aside(&format!("{}\n", harmless(line)));
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    stream.is_terminal() && !is_refused
}

/// Whether a character can steer a terminal, end a line or reorder one.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text as one line that neither a terminal nor a CI log will obey. It keeps its number of characters.
pub fn harmless(text: &str) -> String {
    let replace = |character| match character {
        '\t' | '\n' => ' ',
        _ if is_active(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect::<String>().replace(LOG_COMMAND, "##\u{fffd}")
}

/// JSON with escapes in place of what `harmless` would replace.
pub fn json(value: &impl Serialize) -> anyhow::Result<String> {
    let mut text = String::new();
    for character in serde_json::to_string_pretty(value)?.replace(LOG_COMMAND, "##\\u005b").chars() {
        if is_active(character) && character != '\n' {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    Ok(text + "\n")
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes a file whole or not at all. `None` and `-` are standard output.
pub fn save(path: Option<&Path>, content: &[u8]) -> anyhow::Result<()> {
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => replace(path, content).with_context(|| format!("cannot write {}", path.display())),
        None => print(content),
    }
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must not be renamed over.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    // A link stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Terraform ignores the name, which starts with a dot, should the file be left behind.
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    // Its own error would name the temporary file, which the user never asked for.
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path)).map_err(|cause| cause.kind())?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
