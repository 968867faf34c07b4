//! Chooses the target's machine types.

use std::collections::HashSet;

use serde_json::Value;

use super::Writer;
use crate::base::{counted, quoted};
use crate::model::{Architecture, Fact, Machine, PoolFacts};

/// The machine types of the new pool.
pub struct Chosen {
    /// Never empty. Where the source's is unknown, it is one variable.
    pub names: Vec<Value>,
    pub is_variable: bool,
    pub architecture: Option<Architecture>,
    pub has_gpus: bool,
}

impl Writer<'_> {
    /// Chooses up to `most` types. If the source has more, one type stands for them all.
    pub fn machines(&mut self, from: &PoolFacts, most: usize, variable: &str) -> Chosen {
        let (lookup, target) = (self.source.kind.hooks.capacity.machines.lookup, &self.to.hooks.capacity.machines);
        let asked_gpus = from.gpus.known().and_then(|gpus| u32::try_from(*gpus).ok());
        let need_of = |name: &str| {
            let machine = lookup(name);
            Machine { gpus: machine.gpus.zip(asked_gpus).map(|(own, asked)| own.max(asked)), ..machine }
        };
        let catalog = (target.catalog)();
        let offers = |name: &str| match target.is_complete {
            true => catalog.iter().any(|(listed, _)| listed == name),
            false => (target.lookup)(name).vcpus.is_some(),
        };

        let (mut names, mut seen, mut chosen) = (Vec::new(), HashSet::new(), Vec::new());
        for group in from.machines.chunks(if from.machines.len() <= most { 1 } else { from.machines.len() }) {
            let known: Option<Vec<&String>> = group.iter().map(Fact::known).collect();
            let need = Machine::largest(known.iter().flatten().map(|name| need_of(name)));
            let pick = match known.as_deref() {
                Some([same]) if offers(same) => ((*same).clone(), need),
                _ if !is_whole(&need) => continue,
                _ => match nearest(&catalog, &need) {
                    Some(found) => found.clone(),
                    None => {
                        let message = format!(
                            "No {} is known to offer a machine with {} or more.",
                            self.to.title(),
                            shape(&need)
                        );
                        self.impossible(&group[0], message);
                        continue;
                    }
                },
            };
            for fact in group {
                self.carry(fact);
                if let Some(name) = fact.known().filter(|name| **name != pick.0) {
                    let (old, new) = (shape(&need_of(name)), shape(&pick.1));
                    let caveat =
                        if has_gpus(&need) { " GPUs are matched by number, not by model or memory." } else { "" };
                    self.approximate(fact, format!("{} ({old}) becomes {} ({new}).{caveat}", quoted(name), pick.0));
                }
            }
            if seen.insert(pick.0.clone()) {
                names.push(pick.0.into());
                chosen.push(pick.1);
            }
        }

        if names.is_empty() {
            let need = Machine::largest(
                from.machines.iter().map(|name| name.known().map(|name| need_of(name)).unwrap_or_default()),
            );
            return self.unknown_machine(from, need, variable);
        }
        self.carry(&from.gpus);
        let machine = Machine::largest(chosen.into_iter());
        let architecture = machine.architecture.or(from.architecture.known().copied());
        Chosen { names, is_variable: false, architecture, has_gpus: has_gpus(&machine) }
    }

    /// `need` is the little that is known of it.
    fn unknown_machine(&mut self, from: &PoolFacts, need: Machine, variable: &str) -> Chosen {
        let need = Machine { architecture: need.architecture.or(from.architecture.known().copied()), ..need };
        let (variable, target) = (format!("{}_{variable}", self.source.name), &self.to.hooks.capacity.machines);
        if let Some(first) = from.machines.first() {
            if let Some(architecture) = need.architecture.filter(|_| target.is_complete)
                && (target.catalog)().iter().all(|(_, machine)| machine.architecture != need.architecture)
            {
                self.impossible(
                    first,
                    format!("No {} is known to offer a machine with {architecture}.", self.to.title()),
                );
            }
            let known = Some(shape(&need)).filter(|known| !known.is_empty());
            let known = known.map(|known| format!(" What is known: {known}.")).unwrap_or_default();
            self.carry(first);
            self.approximate(first, format!("The machine's size is unknown, so var.{variable} stands for it.{known}"));
        }
        let names = vec![self.variable(&variable)];
        Chosen { names, is_variable: true, architecture: need.architecture, has_gpus: has_gpus(&need) }
    }
}

fn has_gpus(machine: &Machine) -> bool {
    machine.gpus.is_some_and(|gpus| gpus > 0)
}

fn is_whole(machine: &Machine) -> bool {
    machine.architecture.is_some() && machine.vcpus.is_some() && machine.memory_gib.is_some() && machine.gpus.is_some()
}

/// Of those with the same architecture and no less of anything, the one with the fewest GPUs and then the least to
/// spare. The catalog's order breaks a tie.
fn nearest<'c>(catalog: &'c [(String, Machine)], need: &Machine) -> Option<&'c (String, Machine)> {
    let fits = |machine: &Machine| {
        machine.architecture == need.architecture
            && machine.vcpus >= need.vcpus
            && machine.memory_gib >= need.memory_gib
            && machine.gpus >= need.gpus
            && (need.gpus != Some(0) || machine.gpus == Some(0))
    };
    let excess = |machine: &Machine| {
        let ratio =
            |has: Option<f64>, needs: Option<f64>| has.zip(needs).map_or(0.0, |(has, needs)| has / needs.max(0.5));
        ratio(machine.vcpus.map(f64::from), need.vcpus.map(f64::from)) + ratio(machine.memory_gib, need.memory_gib)
    };
    let fitting = catalog.iter().filter(|(_, machine)| fits(machine));
    fitting.min_by(|(_, one), (_, other)| one.gpus.cmp(&other.gpus).then(excess(one).total_cmp(&excess(other))))
}

/// `Arm, 4 vCPUs, 16 GiB`.
fn shape(machine: &Machine) -> String {
    let parts = [
        machine.architecture.map(|architecture| architecture.to_string()),
        machine.vcpus.map(|vcpus| counted(vcpus as usize, "vCPU")),
        machine.memory_gib.map(|gib| format!("{} GiB", (gib * 100.0).round() / 100.0)),
        machine.gpus.filter(|gpus| *gpus > 0).map(|gpus| counted(gpus as usize, "GPU")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
