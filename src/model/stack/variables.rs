//! The variables that a stack's expressions use.

use std::collections::BTreeMap;

use crate::model::{Nesting, Type, Use};

/// What a variable's uses show of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    ty: Option<Type>,
    is_mixed: bool,
    pub feeds_secret: bool,
}

impl Usage {
    /// The type that it has wherever it stands alone, if that is one type.
    pub fn ty(&self) -> Option<Type> {
        self.ty.filter(|_| !self.is_mixed)
    }
}

pub fn variable_usage<'a>(uses: impl IntoIterator<Item = &'a Use>) -> BTreeMap<&'a str, Usage> {
    let mut variables: BTreeMap<&str, Usage> = BTreeMap::new();
    for usage in uses {
        for name in usage.variables() {
            variables.entry(name).or_default().feeds_secret |= usage.feeds_secret;
        }
        let alone = usage.expr.as_ref().ok().and_then(|expr| expr.as_variable());
        if let Some(variable) = alone.and_then(|name| variables.get_mut(name)) {
            // A list converts to a set, and can also be indexed.
            let ty = usage.ty.map(|ty| if ty.is_sequence() { Type { nesting: Nesting::List, ..ty } } else { ty });
            variable.is_mixed |= ty.is_none() || variable.ty.is_some_and(|earlier| Some(earlier) != ty);
            variable.ty = ty;
        }
    }
    variables
}
