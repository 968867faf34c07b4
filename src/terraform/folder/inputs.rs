//! The values that a run gives to the root module's variables.

use std::collections::HashMap;
use std::path::PathBuf;

use super::config::{Config, Reader, Variable};
use super::loader::{GIVEN, Loader};
use crate::base::eval::{Cause, Evaluator, Type, Value, Work};
use crate::base::{Budget, Unreadable, hcl};
use crate::terraform::syntax::Strings;
use crate::terraform::{NothingRead, file};

#[derive(Default)]
pub struct Inputs {
    /// From `TF_VAR_`.
    pub environment: Vec<(String, String)>,
    /// From the command line, in its order.
    pub assignments: Vec<Assignment>,
}

#[derive(Clone)]
pub enum Assignment {
    Value(String, String),
    File(PathBuf),
}

pub struct Given {
    pub values: HashMap<String, Value>,
    /// The command line names values, so it is taken to name all that the run will get.
    pub is_complete: bool,
}

/// Later ones win, in Terraform's order.
pub fn read(loader: &Loader, root: &Config, inputs: &Inputs) -> Result<Given, NothingRead> {
    let (mut names, mut values) = (loader.files.names(&loader.folder), HashMap::new());
    let rank = |name: &String| match name.strip_suffix(".json").unwrap_or(name) {
        "terraform.tfvars" => Some(0),
        other => other.ends_with(".auto.tfvars").then_some(1),
    };
    names.retain(|name| rank(name).is_some());
    names.sort_by_key(|name| (rank(name), name.clone()));
    let environment = inputs.environment.iter().map(|(name, text)| Assignment::Value(name.clone(), text.clone()));
    let automatic = names.iter().map(|name| Assignment::File(loader.folder.join(name)));
    for assignment in environment.chain(automatic).chain(inputs.assignments.iter().cloned()) {
        match assignment {
            Assignment::Value(name, text) => {
                let value = root.variables.get(&name).map(|variable| from_text(&text, variable));
                values.extend(value.map(|value| (name, value)));
            }
            Assignment::File(path) => values.extend(from_file(loader, root, &path)?),
        }
    }
    Ok(Given { values, is_complete: !inputs.assignments.is_empty() })
}

/// Terraform parses the text only for a variable whose type is declared, and is not a plain one.
fn from_text(text: &str, variable: &Variable) -> Value {
    match variable.ty {
        None | Some(Type::String | Type::Number | Type::Bool) => text.into(),
        Some(_) => match hcl::parse_expression(text) {
            Ok(tree) => Evaluator::new(&(), &Work::default()).value(&tree),
            Err(_) => Cause::Failure("a variable's value does not parse").into(),
        },
    }
}

fn from_file(loader: &Loader, root: &Config, path: &std::path::Path) -> Result<Vec<(String, Value)>, NothingRead> {
    let unreadable = |cause| NothingRead { file: super::normalised(path).display().to_string(), cause };
    let source = loader.files.read(path).map_err(|cause| unreadable(Unreadable::Missing(cause)))?;
    let (parsing, work, mut values) = (Budget::default(), Work::default(), Vec::new());
    match file::parse_values(&source, &parsing) {
        Err(Unreadable::Empty) => {}
        content => {
            let (content, notes) = (content.map_err(unreadable)?, &mut *loader.notes.borrow_mut());
            let block = loader.open(&source, &content, loader.next_file(), &parsing, notes);
            let mut reader = Reader { notes, distance: GIVEN };
            for item in block.iter().flat_map(|block| block.items()) {
                let variable = root.variables.get(&item.name);
                if variable.is_none_or(|variable| variable.is_sensitive) {
                    reader.notes.hide(&item.at);
                }
                let value = match variable.map(|_| reader.written(&item, Strings::AreText)) {
                    None => continue,
                    Some(None) => Cause::Unset(item.name.as_str().into()).into(),
                    Some(Some(written)) => Evaluator::new(&(), &work).value_at(&written.tree, Some(written.at)),
                };
                values.push((item.name, value));
            }
        }
    }
    loader.keep(source);
    Ok(values)
}
