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
use crate::base::{Pointer, Reference};
use crate::engine::check::adoption::{IMPORT_IN_MODULE, NO_IMPORT_IN_MODULE};
use crate::model::{Catalog, Finding, Layout, Stack, variable_usage};

/// What a request may choose. What it leaves open, the stack's settings decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub layout: Option<Layout>,
    pub outputs: Option<bool>,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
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
    ImportInModule(Vec<Finding>),
    #[error(
        "The argument {0} is not in the kind's schema, so HCL cannot tell whether it is a block or a map. Render JSON."
    )]
    Undescribed(String),
    #[error("An expression does not parse: {0}.")]
    Expression(String),
}

pub fn render(stack: &Stack, options: Options, catalog: &Catalog) -> Result<String, Unrenderable> {
    let layout = options.layout.unwrap_or(stack.settings.layout);
    let importing = stack
        .pools
        .values()
        .filter(|pool| pool.terraform.import_id.is_some() && !stack.finished_imports.contains(&pool.name));
    if layout == Layout::Module && importing.clone().next().is_some() {
        let finding = Finding::new(&IMPORT_IN_MODULE, &Pointer::new("/terraform/import_id"), NO_IMPORT_IN_MODULE);
        return Err(Unrenderable::ImportInModule(
            importing.map(|pool| finding.clone().in_pool(Some(&pool.name))).collect(),
        ));
    }
    let has_outputs = options.outputs.or(stack.settings.outputs).unwrap_or(layout != Layout::Fragment);
    // A fragment's variables are declared elsewhere, so any of them may be sensitive.
    let may_be_sensitive = |reference: &Reference| match (reference.variable(), reference.local()) {
        (Some(name), _) => {
            layout == Layout::Fragment
                || stack.settings.variables.get(name).is_some_and(|variable| variable.sensitive == Some(true))
        }
        (_, Some(name)) => !stack.settings.locals.contains_key(name),
        // What a module or another resource holds cannot be seen from here.
        _ => !["count", "each", "terraform"].contains(&reference.root.as_str()),
    };
    let (mut resources, mut outputs, mut uses) = (Vec::new(), Vec::new(), Vec::new());
    for one in stack.pools.values() {
        let own = one.uses();
        resources.push(pool::resource(one)?);
        outputs.extend(has_outputs.then(|| pool::output(one, &own, stack, may_be_sensitive)));
        uses.extend(own);
    }
    if layout == Layout::Root {
        uses.extend(stack.settings.uses(catalog));
    }
    let variables = variable_usage(&uses);

    let mut file: Vec<Block<'_>> = Vec::new();
    if layout != Layout::Fragment {
        file.extend(preamble::requirements(stack, layout, catalog));
        if layout == Layout::Root {
            file.extend(preamble::configurations(stack, catalog)?);
        }
        file.extend(preamble::variables(&variables, &stack.settings)?);
    }
    file.extend(preamble::locals(&stack.settings)?);
    file.extend(resources.into_iter().chain(outputs));
    for one in importing {
        file.extend(pool::imports(one)?);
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
