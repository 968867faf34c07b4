//! A pool's arguments, ready to be worked out for each copy. A stored pool and a block in a file both come to this.

use serde_json::Value;

use crate::base::Expression;
use crate::base::eval::Origin;

#[derive(Default)]
pub struct Body {
    pub at: Origin,
    pub arguments: Vec<Assignment>,
    /// The blocks of each name.
    pub blocks: Vec<(String, Vec<Nested>)>,
}

pub struct Assignment {
    pub name: String,
    pub at: Origin,
    pub value: Assigned,
}

pub enum Assigned {
    Expression(Expression),
    /// In normal form already.
    Verbatim(Value),
}

pub struct Nested {
    pub dynamic: Option<Dynamic>,
    pub body: Body,
}

pub struct Dynamic {
    pub at: Origin,
    pub for_each: Expression,
    pub iterator: String,
}

impl Body {
    pub fn add_block(&mut self, name: &str, nested: Nested) {
        // A kind has few names of blocks, but input may have many.
        match self.blocks.iter_mut().rev().take(64).find(|(known, _)| known == name) {
            Some((_, blocks)) => blocks.push(nested),
            None => self.blocks.push((name.into(), vec![nested])),
        }
    }
}
