//! Writes sizes, disks and pod limits, within the target's limits.

use super::Writer;
use crate::base::expr;
use crate::model::{Fact, Size, State};

impl Writer<'_> {
    /// Writes a number, brought to at least `least` and within the argument's limits. Says whether there was one.
    pub fn number(&mut self, path: &str, fact: &Fact<u64>, least: u64) -> bool {
        let (low, high) = self.limits(path);
        match (&fact.state, fact.likely()) {
            (State::Expression(source), _) => self.put(path, fact, expr::wrap(source)),
            (_, Some(&number)) => {
                let fitted = number.max(least).max(low).min(high);
                self.put(path, fact, fitted);
                if fitted != number {
                    self.approximate(fact, format!("{number} becomes {fitted}, the nearest that {path} can be."));
                }
            }
            _ => return false,
        }
        true
    }

    /// Writes a number of nodes that the pool must be able to reach, or a variable if it is unknown.
    pub fn nodes(&mut self, path: &str, count: &Fact<u64>, least: u64) {
        let (_, most) = self.limits(path);
        if let Some(count_of) = count.likely().filter(|count| **count > most) {
            self.impossible(
                count,
                format!("The pool needs {count_of} nodes, and one {} has at most {most}.", self.to.title()),
            );
        }
        self.ceiling(path, count, least);
    }

    /// The same for a maximum, which may be lowered.
    fn ceiling(&mut self, path: &str, count: &Fact<u64>, least: u64) {
        if !self.number(path, count, least) {
            let variable = format!("{}_{}", self.source.name, path.rsplit('.').next().unwrap_or(path));
            self.ask(path, &variable);
            self.approximate(count, format!("The number of nodes is unknown, so var.{variable} stands for it."));
        }
    }

    /// Writes the bounds. A pool that does not scale gets its count for both.
    pub fn bounds(&mut self, [min, max]: [&str; 2], size: &Size) {
        let is_fixed = size.autoscaled.known() == Some(&false) && size.min.state == size.max.state;
        self.nodes(min, &size.min, 0);
        self.ceiling(max, &size.max, 1);
        if is_fixed || size.autoscaled.holds() {
            self.carry_switch(size);
        }
    }

    /// Writes the count that a pool with bounds starts at.
    pub fn start(&mut self, path: &str, size: &Size) {
        let count = size.count();
        let (low, high) = (size.min.likely().copied(), size.max.likely().copied());
        match count.likely() {
            Some(&number) if high.is_some_and(|high| number > high) => {
                self.ceiling(path, &size.max, 0);
            }
            Some(_) => self.ceiling(path, count, low.unwrap_or(0)),
            None if matches!(count.state, State::Expression(_)) => self.ceiling(path, count, 0),
            None => self.ceiling(path, &size.min, 0),
        }
        self.draft.pool["autoscaler_owns_size"] = size.autoscaled.holds().into();
    }

    /// Writes the count of a pool that does not scale.
    pub fn fixed_count(&mut self, path: &str, size: &Size) {
        let count = size.count();
        self.nodes(path, count, 0);
        if size.autoscaled.holds() {
            self.approximate(count, format!("A {} does not scale, so it stays at this size.", self.to.title()));
            return;
        }
        self.carry_switch(size);
        for bound in [&size.min, &size.max].into_iter().filter(|bound| bound.state == count.state) {
            self.carry(bound);
        }
    }

    /// Only an argument of its own says whether a pool scales. Otherwise that follows from the numbers.
    fn carry_switch(&mut self, size: &Size) {
        if matches!(size.autoscaled.state, State::Known(_)) {
            self.carry(&size.autoscaled);
        }
    }

    /// Writes the disk's size, unless it is a default that the target's own default meets.
    pub fn disk(&mut self, path: &str, gib: &Fact<u64>, least: u64) {
        let argument = self.argument(path);
        let default = argument.and_then(|argument| argument.default.as_ref().or(argument.implied.as_ref())?.as_u64());
        if let (State::Unknown, Some(default)) = (&gib.state, default) {
            self.approximate(
                gib,
                format!("The disk's size is unknown, so the new pool has the default, {default} GiB."),
            );
        } else if !matches!(gib.state, State::Defaulted(size) if default.is_none_or(|default| size <= default)) {
            self.number(path, gib, least);
        }
    }

    /// Writes a pod limit that the source sets. Says whether it does.
    pub fn pod_limit(&mut self, path: &str, pods: &Fact<u64>) -> bool {
        !matches!(pods.state, State::Defaulted(_)) && self.number(path, pods, 1)
    }

    fn limits(&self, path: &str) -> (u64, u64) {
        let checks = || self.argument(path).into_iter().flat_map(|argument| &argument.checks);
        let low = checks().filter_map(|limits| limits.min).map(|min| min as u64).max();
        let high = checks()
            .filter_map(|limits| limits.max)
            .map(|max| max as u64)
            .chain(self.caps.get(path).map(|most| *most as u64))
            .min();
        (low.unwrap_or(0), high.unwrap_or(i32::MAX as u64))
    }
}
