//! Finds and reads the modules that a root module calls, each once.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::Files;
use super::config::{Call, Config, Reader};
use super::waivers::{self, Waiver};
use crate::base::eval::Origin;
use crate::base::{Budget, Json, Source, Unreadable, quoted};
use crate::model::{Admitted, Catalog, Provider, Settings};
use crate::terraform::file::{self, Content};
use crate::terraform::notes::Notes;
use crate::terraform::syntax::{Block, Body, File};
use crate::terraform::{NothingRead, requirements};

/// How far from the user a file is. Each call of a module adds one.
pub const GIVEN: u16 = 0;
pub const ROOT: u16 = 1;
pub const DOWNLOADED: u16 = 1000;

pub struct Loader<'a> {
    pub folder: PathBuf,
    pub files: &'a dyn Files,
    pub notes: RefCell<Notes>,
    pub waivers: RefCell<Vec<Waiver>>,
    /// The same targets.
    waived: RefCell<HashSet<Origin>>,
    sources: RefCell<Vec<Source>>,
    modules: RefCell<HashMap<PathBuf, Result<Rc<Config>, String>>>,
    /// Where `init` put each call's module, by the names of the calls that lead to it.
    installed: OnceCell<HashMap<String, (String, String)>>,
    data: RefCell<HashMap<String, Option<Arc<str>>>>,
}

/// Without `.`, and with each `..` taken where it can be. Terraform joins paths this way too.
pub fn normalised(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    if clean.as_os_str().is_empty() { ".".into() } else { clean }
}

pub fn local_source(call: &Call) -> Option<String> {
    let source = call.source.as_ref()?.replace('\\', "/");
    (source.starts_with("./") || source.starts_with("../")).then_some(source)
}

impl<'a> Loader<'a> {
    pub fn new(folder: &Path, files: &'a dyn Files, catalog: &'static Catalog) -> Self {
        let (waivers, waived, sources, modules, installed, data) = Default::default();
        Self {
            folder: normalised(folder),
            files,
            notes: Notes::new(catalog).into(),
            waivers,
            waived,
            sources,
            modules,
            installed,
            data,
        }
    }

    pub fn root(&self, sources: Vec<Source>) -> Result<Rc<Config>, NothingRead> {
        let config = Rc::new(self.parse(&self.folder, sources, ROOT)?);
        self.modules.borrow_mut().insert(self.folder.clone(), Ok(config.clone()));
        Ok(config)
    }

    /// `key` is the names of the calls that lead to it, between dots. The error says why the module is not checked.
    pub fn child(&self, caller: &Config, call: &Call, key: &str) -> Result<Rc<Config>, String> {
        let (folder, distance) = match (local_source(call), self.installed().get(key)) {
            (Some(source), _) => (caller.folder.join(source), caller.distance + 1),
            (None, Some((folder, source))) if !source.starts_with('.') => {
                (self.folder.join(folder), caller.distance.max(DOWNLOADED) + 1)
            }
            // A source may hold a token, so it is not shown.
            _ => return Err("Its module is not installed. Run `terraform init` or `terraform get` first.".into()),
        };
        let folder = normalised(&folder);
        if let Some(known) = self.modules.borrow().get(&folder) {
            return known.clone();
        }
        let read = self.files.module(&folder).and_then(|sources| match sources.is_empty() {
            true => Err(format!("{} holds no Terraform files.", quoted(&folder.to_string_lossy()))),
            false => self
                .parse(&folder, sources, distance)
                .map_err(|NothingRead { file, cause }| format!("{file} cannot be read. {cause}")),
        });
        self.modules.borrow_mut().entry(folder).or_insert(read.map(Rc::new)).clone()
    }

    fn installed(&self) -> &HashMap<String, (String, String)> {
        self.installed.get_or_init(|| {
            let manifest = self.files.read(&self.folder.join(".terraform/modules/modules.json")).ok();
            let modules = manifest.as_ref().and_then(|manifest| Json::parse(&manifest.text).ok()?.get("Modules"));
            let entry =
                |module: Json| Some((module.text_at("Key")?, (module.text_at("Dir")?, module.text_at("Source")?)));
            modules.into_iter().flat_map(Json::items).filter_map(entry).collect()
        })
    }

    fn parse(&self, folder: &Path, mut sources: Vec<Source>, distance: u16) -> Result<Config, NothingRead> {
        sources.sort_by_key(|source| file::is_override(&source.name));
        let (first, parsing, notes) = (self.sources.borrow().len(), Budget::default(), &mut *self.notes.borrow_mut());
        let parsed: Vec<_> =
            (first..).zip(&sources).map(|(position, source)| file::parse(source, position, &parsing)).collect();
        if distance == ROOT {
            file::require_any(&sources, &parsed)?;
        }
        let (mut blocks, mut unreadable) = (Vec::new(), Vec::new());
        for ((position, source), content) in (first..).zip(&sources).zip(&parsed) {
            match content {
                Ok(content) => {
                    let block = self.open(source, content, Origin::in_file(position, distance), &parsing, notes);
                    blocks.extend(block.map(|block| (block, file::is_override(&source.name))));
                }
                Err(Unreadable::Empty) => {}
                Err(cause) => {
                    unreadable.push(source.name.clone());
                    if distance < DOWNLOADED {
                        notes.add_unreadable(position, &source.text, cause);
                    }
                }
            }
        }
        let config = Config { folder: folder.into(), unreadable, ..Reader { notes, distance }.module(&blocks) };
        drop(blocks);
        drop(parsed);
        self.sources.borrow_mut().extend(sources);
        Ok(config)
    }

    /// A parsed file as a block. Its waivers are noted.
    pub fn open<'f>(
        &self,
        source: &Source,
        content: &'f Content,
        origin: Origin,
        parsing: &'f Budget,
        notes: &mut Notes,
    ) -> Option<Block<'f>> {
        let body = match content {
            Content::Native(entries) => {
                let found = waivers::read(&source.text, entries, origin, notes);
                self.waived.borrow_mut().extend(found.iter().map(|waiver| waiver.target));
                self.waivers.borrow_mut().extend(found);
                Body::Native(entries)
            }
            Content::Json(json) => Body::Json(*json),
            Content::Snapshot(_) => return None,
        };
        Some(Block::file(File { file: origin.file as usize, parsing }, body))
    }

    /// The origin that the next file to be kept will have, if the user gave it.
    pub fn next_file(&self) -> Origin {
        Origin::in_file(self.sources.borrow().len(), GIVEN)
    }

    pub fn keep(&self, source: Source) {
        self.sources.borrow_mut().push(source);
    }

    pub fn is_waived(&self, place: Origin) -> bool {
        let waived = self.waived.borrow();
        !waived.is_empty() && waived.contains(&place)
    }

    /// `path` is from the root module, as Terraform takes it.
    pub fn data(&self, path: &str) -> Option<Arc<str>> {
        let read = || self.files.data(&normalised(&self.folder.join(path))).map(Into::into);
        self.data.borrow_mut().entry(path.into()).or_insert_with(read).clone()
    }

    fn requirements(&self) -> Vec<(String, String, Origin)> {
        let mut all: Vec<_> = self
            .modules
            .borrow()
            .values()
            .flatten()
            .flat_map(|config| config.requirements.values().cloned().collect::<Vec<_>>())
            .collect();
        all.sort_by_key(|(.., at)| (at.distance, at.file, at.span().start));
        all
    }

    /// The first place that constrains a provider.
    pub fn requirement_of(&self, provider: &str) -> Option<Origin> {
        let is_meant = |(source, constraint, _): &(String, String, Origin)| {
            source.rsplit('/').next() == Some(provider) && !constraint.is_empty()
        };
        self.requirements().into_iter().find(is_meant).map(|(.., at)| at)
    }

    /// The versions of these providers that `init` would choose from: the locked one, or those that every module admits.
    pub fn settings(&self, providers: impl Iterator<Item = &'static Provider>) -> Settings {
        let (catalog, used) =
            (self.notes.borrow().catalog, providers.map(|provider| provider.name).collect::<HashSet<_>>());
        let constraints = self.requirements().into_iter().map(|(source, constraint, _)| (source, constraint));
        let mut settings =
            requirements::settings(used.iter().map(|name| ((*name).into(), String::new())).chain(constraints), catalog);
        settings.providers.retain(|name, _| used.contains(name.as_str()));
        for (name, locked) in requirements::settings(self.locked(), catalog).providers {
            let Some((provider, own)) = catalog.provider(&name).zip(settings.providers.get_mut(&name)) else {
                continue;
            };
            let both = format!(
                "{}, {}",
                own.version.as_deref().unwrap_or_default(),
                locked.version.as_deref().unwrap_or_default()
            );
            // Otherwise `init -upgrade` is due.
            if Admitted::new(provider, &both).admits_any() {
                own.version = locked.version;
            }
        }
        settings
    }

    fn locked(&self) -> Vec<(String, String)> {
        let (Ok(lock), parsing) = (self.files.read(&self.folder.join(".terraform.lock.hcl")), Budget::default()) else {
            return Vec::new();
        };
        let Ok(Content::Native(entries)) = file::parse_values(&lock, &parsing) else { return Vec::new() };
        let blocks = Block::file(File { file: 0, parsing: &parsing }, Body::Native(&entries))
            .items()
            .filter_map(|item| item.blocks(1).ok());
        blocks
            .flatten()
            .filter_map(|block| Some((block.labels[0].clone(), block.get("version")?.bare().ok()?)))
            .collect()
    }

    pub fn finish(self) -> (Vec<Source>, Notes) {
        (self.sources.into_inner(), self.notes.into_inner())
    }
}
