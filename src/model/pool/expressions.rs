//! Finds every expression in a pool, with what it stands for.

use serde_json::Value;

use super::Pool;
use crate::base::{DYNAMIC, Expr, Malformed, Pointer, Reference, expr};
use crate::model::{Argument, Element, Type};

/// One `$expr`.
#[derive(Clone, Debug)]
pub struct Use {
    pub pointer: Pointer,
    /// Its references leave out the iterators of the dynamic blocks around it.
    pub expr: Result<Expr, Malformed>,
    /// The type that it must have, where that is known.
    pub ty: Option<Type>,
    pub feeds_secret: bool,
}

impl Use {
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.expr.iter().flat_map(|expr| &expr.references)
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.references().filter_map(Reference::variable)
    }
}

impl Pool {
    pub fn uses(&self) -> Vec<Use> {
        let mut uses = find_uses(&self.spec, Some(self.kind.spec()), &Pointer::new("/spec"));
        if self.terraform != super::Terraform::default() {
            let terraform = serde_json::to_value(&self.terraform).unwrap_or_default();
            uses.extend(find_uses(&terraform, super::POOL_SCHEMA.find("terraform"), &Pointer::new("/terraform")));
        }
        uses
    }

    /// All that the pool must come after, and where it says so: its expressions, `depends_on` and its triggers.
    pub fn dependencies(&self) -> Vec<(Pointer, Reference)> {
        self.dependencies_given(&self.uses())
    }

    /// The same, for a caller that has the pool's `uses` at hand.
    pub fn dependencies_given(&self, uses: &[Use]) -> Vec<(Pointer, Reference)> {
        let mut found = Vec::new();
        for usage in uses {
            found.extend(usage.references().map(|reference| (usage.pointer.clone(), reference.clone())));
        }
        let lists = [
            ("/terraform/depends_on", &self.terraform.depends_on),
            ("/terraform/lifecycle/replace_triggered_by", &self.terraform.lifecycle.replace_triggered_by),
        ];
        for (list, sources) in lists {
            for (index, source) in sources.iter().enumerate() {
                let references = Expr::parse(source).map(|expr| expr.references).unwrap_or_default();
                found.extend(references.into_iter().map(|reference| (Pointer::new(list).index(index), reference)));
            }
        }
        found
    }
}

/// The expressions in `value`, which `argument` describes if anything does.
pub fn find_uses(value: &Value, argument: Option<&Argument>, pointer: &Pointer) -> Vec<Use> {
    let mut search = Search::default();
    // Far cheaper than the search, which builds a pointer for each place.
    if expr::holds_marker(value) {
        search.value(value, argument, argument.map(|argument| argument.ty), pointer);
    }
    search.uses
}

#[derive(Default)]
struct Search<'a> {
    uses: Vec<Use>,
    iterators: Vec<&'a str>,
    /// The name of the argument being searched, which is a dynamic block's default iterator.
    name: &'a str,
}

impl<'a> Search<'a> {
    fn value(&mut self, value: &'a Value, argument: Option<&Argument>, ty: Option<Type>, pointer: &Pointer) {
        let element = ty.map(|ty| Type::one(ty.element));
        let holds_more = |value: &Value| value.is_object() || value.is_array();
        if let Some(source) = expr::source_of(value) {
            self.expression(source, argument, ty, pointer);
        } else if let Some(dynamic) = value.get(DYNAMIC) {
            self.dynamic(dynamic, argument, &pointer.key(DYNAMIC));
        } else if let Value::Array(items) = value {
            let name = self.name;
            for (index, item) in items.iter().enumerate().filter(|(_, item)| holds_more(item)) {
                self.name = name;
                self.value(item, argument, element, &pointer.index(index));
            }
        } else if let Value::Object(entries) = value {
            for (key, child) in entries.iter().filter(|(_, child)| holds_more(child)) {
                self.name = key;
                if ty == Some(Type::one(Element::Block)) {
                    let argument = argument.and_then(|block| block.arguments.get(key));
                    self.value(child, argument, argument.map(|argument| argument.ty), &pointer.key(key));
                } else {
                    self.value(child, argument, element, &pointer.key(key));
                }
            }
        }
    }

    fn expression(&mut self, source: &str, argument: Option<&Argument>, ty: Option<Type>, pointer: &Pointer) {
        let mut expr = Expr::parse(source);
        if let Ok(expr) = &mut expr {
            expr.references.retain(|reference| !self.iterators.contains(&reference.root.as_str()));
        }
        self.uses.push(Use {
            pointer: pointer.clone(),
            expr,
            ty: ty.filter(|ty| ty.element != Element::Any),
            feeds_secret: argument.is_some_and(|argument| argument.sensitive),
        });
    }

    fn dynamic(&mut self, dynamic: &'a Value, argument: Option<&Argument>, pointer: &Pointer) {
        let iterator = dynamic["iterator"].as_str().unwrap_or(self.name);
        self.value(&dynamic["for_each"], None, None, &pointer.key("for_each"));
        self.iterators.push(iterator);
        self.value(&dynamic["content"], argument, Some(Type::one(Element::Block)), &pointer.key("content"));
        self.iterators.pop();
    }
}
