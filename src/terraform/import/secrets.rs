//! Keeps a password from reaching a pool or a variable by another way than its own argument.

use std::collections::BTreeSet;

use super::locals::Locals;
use crate::base::eval::{Data, Evaluator, Value};
use crate::base::expr::references;
use crate::base::{Budget, Expression};

#[derive(Default)]
pub struct Secrets {
    /// No local that holds one of these is written out.
    texts: BTreeSet<String>,
    /// What a password is made from, where only Terraform knows which part it is.
    locals: BTreeSet<String>,
    pub variables: BTreeSet<String>,
}

impl Secrets {
    /// Takes an expression's value for secret or, if that is unknown, all that it reads.
    pub fn add(&mut self, tree: &Expression, locals: &Locals, evaluator: &mut Evaluator) {
        let value = evaluator.value(tree);
        self.add_texts(&value);
        let mut waiting = if value.is_known() { Vec::new() } else { references(tree) };
        while let Some(reference) = waiting.pop() {
            self.variables.extend(reference.variable().map(Into::into));
            let Some(name) = reference.attributes.first().filter(|_| reference.root == "local") else { continue };
            if let Some(value) = self.locals.insert(name.clone()).then(|| locals.value(name)).flatten() {
                self.add_texts(&value);
                waiting.extend(locals.definition(name).iter().filter(|_| !value.is_known()).flat_map(references));
            }
        }
    }

    /// Each value in it that could be a password.
    fn add_texts(&mut self, value: &Value) {
        let text = value.text().ok().filter(|text| !text.is_empty() && !matches!(value.data, Data::Bool(_)));
        self.texts.extend(text.map(|text| text.to_string()));
        value.children().for_each(|child| self.add_texts(child));
    }

    pub fn are_in(&self, value: &Value, budget: &Budget) -> bool {
        let is_secret = |text: &str| {
            let is_affordable = budget.spend(self.texts.len() * (1 + text.len() / 32)).is_some();
            !is_affordable || self.texts.iter().any(|secret| text.contains(secret))
        };
        !self.texts.is_empty()
            && value.holds(&|part| match part.entries() {
                Ok(entries) => entries.keys().any(|key| is_secret(key)),
                Err(_) => part.text().is_ok_and(|text| is_secret(&text)),
            })
    }
}
