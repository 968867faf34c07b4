//! Terraform folders that are held in memory.

use std::path::Path;

use poolsmith::CATALOG;
use poolsmith::base::Source;
use poolsmith::terraform::Linted;
use poolsmith::terraform::folder::{self, Files, Inputs, Options, normalised};

struct Memory<'a>(&'a [(&'a str, &'a str)]);

impl Files for Memory<'_> {
    fn module(&self, folder: &Path) -> Result<Vec<Source>, String> {
        let names = self.names(folder).into_iter().filter(|name| name.ends_with(".tf") || name.ends_with(".tf.json"));
        names.map(|name| self.read(&folder.join(name))).collect()
    }

    fn names(&self, folder: &Path) -> Vec<String> {
        let paths =
            self.0.iter().map(|(name, _)| Path::new(name)).filter(|path| normalised(path.parent().unwrap()) == folder);
        paths.map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect()
    }

    fn read(&self, path: &Path) -> Result<Source, String> {
        let found = self.0.iter().find(|(name, _)| normalised(path) == Path::new(name));
        found.map(|(name, text)| Source::new(*name, text)).ok_or_else(|| "No such file".into())
    }

    fn data(&self, path: &Path) -> Option<String> {
        self.read(path).ok().map(|source| source.text)
    }
}

pub fn lint(files: &[(&str, &str)]) -> Linted {
    lint_with(files, &Inputs::default())
}

pub fn lint_with(files: &[(&str, &str)], inputs: &Inputs) -> Linted {
    let (memory, root) = (Memory(files), Path::new("."));
    let options = Options { inputs, guardrails: &Default::default(), expects_pools: true, catalog: &CATALOG };
    folder::lint(root, memory.module(root).unwrap(), &memory, &options).unwrap().0
}
