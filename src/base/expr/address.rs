//! Static references, as `depends_on`, `ignore_changes` and `moved` take them.

use std::fmt;

use crate::base::hcl::{Accessor, text};
use crate::base::{Expression, hcl};

/// Names and literal indexes only, such as `module.eks.aws_eks_node_group.this["a"]`. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Name(String),
    Index(u64),
    Key(String),
}

impl Address {
    pub fn parse(source: &str) -> Option<Self> {
        Self::from_tree(&hcl::parse_expression(source).ok()?)
    }

    pub fn from_tree(tree: &Expression) -> Option<Self> {
        let (root, accessors) = match tree {
            Expression::Traversal(root, accessors) => (root.as_name()?, accessors.as_slice()),
            other => (other.as_name()?, [].as_slice()),
        };
        let rest = accessors.iter().map(|accessor| match accessor {
            Accessor::Attribute(name) => Some(Step::Name(name.clone())),
            Accessor::LegacyIndex(index) => Some(Step::Index(*index)),
            Accessor::Index(Expression::Number(index)) => index.parse().ok().map(Step::Index),
            Accessor::Index(Expression::Text(key)) => Some(Step::Key(key.clone())),
            _ => None,
        });
        std::iter::once(Some(Step::Name(root.into()))).chain(rest).collect::<Option<_>>().map(Self)
    }

    /// The type, if this is a managed resource or an instance of one, perhaps inside modules.
    pub fn resource_type(&self) -> Option<&str> {
        let mut steps = self.0.as_slice();
        loop {
            let [Step::Name(first), Step::Name(_), rest @ ..] = steps else { return None };
            steps = if let [Step::Index(_) | Step::Key(_), after @ ..] = rest { after } else { rest };
            if first != "module" {
                return steps.is_empty().then_some(first);
            }
        }
    }

    /// The names, without the indexes between them.
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().filter_map(|step| if let Step::Name(name) = step { Some(name.as_str()) } else { None }).collect()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Name(name) if position == 0 => formatter.write_str(name),
            Step::Name(name) => write!(formatter, ".{name}"),
            Step::Index(index) => write!(formatter, "[{index}]"),
            Step::Key(key) => write!(formatter, "[{}]", text::literal(key)),
        })
    }
}
