//! Keeps a password from reaching a pool or a variable by another way than its own argument.

use std::collections::BTreeSet;

use crate::base::expr::references;
use crate::base::{Budget, Evaluator, Expression, Known};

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
    pub fn add(&mut self, tree: &Expression, evaluator: &mut Evaluator) {
        if let Some(known) = evaluator.evaluate(tree) {
            return self.texts.extend(known.texts());
        }
        let mut waiting = references(tree);
        while let Some(reference) = waiting.pop() {
            self.variables.extend(reference.variable().map(Into::into));
            let Some(name) = reference.attributes.first().filter(|_| reference.root == "local") else { continue };
            if self.locals.insert(name.clone()) {
                match evaluator.resolve("local", name) {
                    Some(known) => self.texts.extend(known.texts()),
                    None => waiting.extend(evaluator.scope.definition("local", name).iter().flat_map(references)),
                }
            }
        }
    }

    pub fn are_in(&self, value: &Known, budget: &Budget) -> bool {
        let is_secret = |text: &str| {
            let is_affordable = budget.spend(self.texts.len() * (1 + text.len() / 32)).is_some();
            !is_affordable || self.texts.iter().any(|secret| text.contains(secret))
        };
        !self.texts.is_empty()
            && value.holds(&|part| match part {
                Known::Set(keys) => keys.iter().any(|key| is_secret(key)),
                Known::Map(entries) => entries.keys().any(|key| is_secret(key)),
                other => other.text().is_some_and(|text| is_secret(&text)),
            })
    }
}
