//! Keeps a password from reaching a pool or a variable by another way than its own argument.

use std::collections::BTreeSet;

use hcl_edit::expr::Expression;

use super::evaluate::Scope;
use super::known::Known;
use crate::base::expr::print;
use crate::base::{Expr, Reference};

#[derive(Default)]
pub struct Secrets {
    /// No local that holds one of these is written out.
    texts: BTreeSet<String>,
    /// What a password is made from, where only Terraform can tell which part it is.
    locals: BTreeSet<String>,
    pub variables: BTreeSet<String>,
}

pub fn references(tree: &Expression) -> Vec<Reference> {
    Expr::parse(&print::expression(tree)).map(|expr| expr.references).unwrap_or_default()
}

impl Scope<'_> {
    /// Takes an expression's value for secret or, if that cannot be told, all that it reads.
    pub fn keep_secret(&mut self, tree: &Expression) {
        if let Some(known) = self.evaluate(tree) {
            return self.secrets.texts.extend(known.texts());
        }
        let mut waiting = references(tree);
        while let Some(reference) = waiting.pop() {
            self.secrets.variables.extend(reference.variable().map(Into::into));
            let Some(name) = reference.attributes.first().filter(|_| reference.root == "local") else { continue };
            if self.secrets.locals.insert(name.clone()) {
                match self.local(name) {
                    Some(known) => self.secrets.texts.extend(known.texts()),
                    None => waiting.extend(self.definition(name).iter().flat_map(references)),
                }
            }
        }
    }

    pub fn shows_secret(&self, value: &Known) -> bool {
        let Secrets { texts, .. } = &self.secrets;
        let is_secret = |text: &str| {
            let is_affordable = self.budget.spend(texts.len() * (1 + text.len() / 32)).is_some();
            !is_affordable || texts.iter().any(|secret| text.contains(secret))
        };
        !texts.is_empty()
            && value.holds(&|part| match part {
                Known::Set(keys) => keys.iter().any(|key| is_secret(key)),
                Known::Map(entries) => entries.keys().any(|key| is_secret(key)),
                other => other.text().is_some_and(|text| is_secret(&text)),
            })
    }
}
