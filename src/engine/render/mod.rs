//! Renders a stack as a Terraform file. The same stack and options always give the same bytes.

mod body;
mod hcl;
mod json;
mod pool;
mod preamble;
mod tree;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::tree::Block;
use crate::engine::check::{StackReport, refuse_imports};
use crate::model::{Layout, Stack, variable_usage};

/// What a request may choose. What it leaves open, the stack's settings decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub layout: Option<Layout>,
    pub outputs: Option<bool>,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Json,
    Hcl,
}

impl Format {
    /// The fixed middle keeps any name from making an override file, which Terraform would merge into another.
    pub fn file_name(self, name: &str) -> String {
        format!("{name}.pools.{}", if self == Self::Json { "tf.json" } else { "tf" })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Unrenderable {
    #[error("A pool with an import_id cannot be rendered as a module.")]
    ImportInModule(StackReport),
    #[error(
        "The argument {0} is not in the kind's description, so HCL cannot tell whether it is a block or a map. Render JSON."
    )]
    Undescribed(String),
    #[error("An expression does not parse: {0}.")]
    Expression(String),
}

pub fn render(stack: &Stack, options: Options) -> Result<String, Unrenderable> {
    let layout = options.layout.unwrap_or(stack.settings.layout);
    if layout == Layout::Module {
        let mut report = StackReport::default();
        refuse_imports(stack, &mut report);
        if !report.pools.is_empty() {
            return Err(Unrenderable::ImportInModule(report));
        }
    }
    let has_outputs = options.outputs.or(stack.settings.outputs).unwrap_or(layout != Layout::Fragment);
    // A fragment's variables are declared elsewhere, so any of them may be sensitive.
    let is_sensitive = |name: &str| {
        layout == Layout::Fragment
            || stack.settings.variables.get(name).is_some_and(|variable| variable.sensitive == Some(true))
    };
    let (mut resources, mut outputs, mut uses) = (Vec::new(), Vec::new(), Vec::new());
    for one in stack.pools.values() {
        let own = one.uses();
        resources.push(pool::resource(one)?);
        outputs.extend(has_outputs.then(|| pool::output(one, &own, is_sensitive)));
        uses.extend(own);
    }
    if layout == Layout::Root {
        uses.extend(stack.settings.uses());
    }
    let variables = variable_usage(&uses);

    let mut file: Vec<Block<'_>> = Vec::new();
    if layout != Layout::Fragment {
        file.extend(preamble::requirements(stack, layout));
        if layout == Layout::Root {
            file.extend(preamble::configurations(stack)?);
        }
        file.extend(preamble::variables(&variables, &stack.settings)?);
    }
    file.extend(resources.into_iter().chain(outputs));
    for one in stack.pools.values() {
        file.extend(pool::import(one)?);
    }
    for one in stack.pools.values().chain(stack.released.values()) {
        file.extend(pool::moves(one)?);
    }
    file.extend(stack.released.values().map(|one| pool::removal(one)));

    match options.format {
        Format::Json => Ok(json::print(&file)),
        Format::Hcl => hcl::print(&file),
    }
}
