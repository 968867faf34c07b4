//! Finds and reads the files that a command names.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::output::is_standard_stream;
use crate::base::{Source, limits};

const CONFIGURATION: &[&str] = &[".tf", ".tf.json", ".tofu", ".tofu.json"];

/// A plan holds every resource several times.
const LARGEST_PLAN: usize = 4 * limits::PLAN_BYTES;

pub fn read_file(path: &Path) -> anyhow::Result<Source> {
    let (name, reader): (String, Box<dyn Read>) = if is_standard_stream(path) {
        ("<stdin>".into(), Box::new(std::io::stdin()))
    } else {
        let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
        let file = std::fs::File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        (name, Box::new(file))
    };
    let mut bytes = Vec::new();
    let mut reader = reader.take(limits::BATCH_BYTES as u64 + 1);
    reader.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]).replace('\0', "");
    let limit = if start.contains("\"format_version\"") { LARGEST_PLAN } else { limits::BATCH_BYTES };
    reader.set_limit((limit + 1).saturating_sub(bytes.len()) as u64);
    if bytes.len() > limits::BATCH_BYTES {
        reader.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    }
    ensure!(bytes.len() <= limit, "{name} is larger than {} MiB", limit >> 20);
    Ok(Source::new(name, bytes))
}

/// Which of a folder's files are meant.
#[derive(Clone, Copy)]
pub enum FileType {
    Pools,
    Terraform,
}

impl FileType {
    pub fn includes(self, name: &str) -> bool {
        let ends_in = |name: &str, endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        match self {
            Self::Terraform => ends_in(name, CONFIGURATION),
            Self::Pools => {
                ends_in(&name.to_lowercase(), &[".json", ".yaml", ".yml"])
                    && !ends_in(name, CONFIGURATION)
                    && !name.ends_with(".tfvars.json")
            }
        }
    }

    /// By name. Like Terraform, it leaves out hidden files and the folders within.
    pub fn list(self, folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
        let is_meant = |name: &str| !name.starts_with('.') && self.includes(name);
        let meant = entries.iter().filter(|entry| is_meant(&entry.file_name().to_string_lossy()));
        let mut paths: Vec<_> = meant.map(|entry| entry.path()).filter(|path| !path.is_dir()).collect();
        // OpenTofu reads main.tofu in place of main.tf.
        paths.retain(|path| {
            let name = path.to_string_lossy();
            let twin = |(ending, other): (&str, &str)| Some(format!("{}{other}", name.strip_suffix(ending)?));
            ![(".tf", ".tofu"), (".tf.json", ".tofu.json")]
                .into_iter()
                .filter_map(twin)
                .any(|twin| Path::new(&twin).exists())
        });
        paths.sort();
        Ok(paths)
    }

    /// Reads the files, and those of this sort in the folders. No path at all means standard input.
    pub fn read(self, paths: &[PathBuf]) -> anyhow::Result<Vec<Source>> {
        let mut files = Vec::new();
        for path in or_standard_input(paths)? {
            let found = if path.is_dir() { self.list(&path)? } else { vec![path.clone()] };
            let wanted = match self {
                Self::Pools => ".json, .yaml or .yml file of pools",
                Self::Terraform => ".tf or .tf.json file",
            };
            ensure!(!found.is_empty(), "{} holds no {wanted}", path.display());
            for path in found {
                files.push(read_file(&path)?);
            }
        }
        Ok(files)
    }
}

pub fn or_standard_input(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    if !paths.is_empty() {
        return Ok(paths.to_vec());
    }
    ensure!(!std::io::stdin().is_terminal(), "name a file, or - to read standard input");
    Ok(vec!["-".into()])
}

/// The module that a folder is, or that a file of Terraform's configuration belongs to.
pub fn module_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let folder = if path.is_dir() {
        Some(&*path)
    } else {
        path.parent().filter(|_| FileType::Terraform.includes(&path.to_string_lossy()))
    };
    folder?.canonicalize().ok()
}
