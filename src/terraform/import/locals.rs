//! What an import takes for known: a module's locals, and nothing else.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::base::Expression;
use crate::base::eval::{Evaluator, Scope, Value, Work};
use crate::terraform::syntax::{Item, Strings};

pub struct Locals<'m, 'a> {
    /// `None` for one that is defined twice.
    definitions: &'m HashMap<String, Option<Item<'a>>>,
    values: RefCell<HashMap<String, Option<Value>>>,
    pub work: Work,
}

impl<'m, 'a> Locals<'m, 'a> {
    pub fn new(definitions: &'m HashMap<String, Option<Item<'a>>>) -> Self {
        Self { definitions, values: RefCell::default(), work: Work::default() }
    }

    pub fn definition(&self, name: &str) -> Option<Expression> {
        self.definitions.get(name)?.as_ref()?.expression(Strings::AreTemplates).ok()
    }

    pub fn value(&self, name: &str) -> Option<Value> {
        if let Some(value) = self.values.borrow().get(name) {
            return value.clone();
        }
        // While it is being worked out it is unknown, which ends a cycle.
        self.values.borrow_mut().insert(name.into(), None);
        let value = Evaluator::new(self, &self.work).value(&self.definition(name)?);
        self.values.borrow_mut().insert(name.into(), Some(value.clone()));
        Some(value)
    }
}

impl Scope for Locals<'_, '_> {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        let ["local", name, ..] = names else { return None };
        Some((self.value(name)?, 2))
    }
}
