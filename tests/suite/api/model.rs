//! Random edits, fetches, reports and applies that stop halfway, against a simple model of Terraform's state.

use std::collections::{BTreeMap, BTreeSet};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::STACK;
use crate::support::server::{Server, eks};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const PREFIX: &str = "aws_eks_node_group.";

/// By resource name, the disk of the pool that is there. Changing it replaces the pool.
type State = BTreeMap<String, u64>;

/// What a rendered file asks for.
#[derive(Clone, Default)]
struct File {
    pools: State,
    moves: Vec<(String, String)>,
    forgotten: BTreeSet<String>,
}

impl File {
    fn of(file: &Value) -> Self {
        let name = |address: &Value| address.as_str().unwrap().trim_start_matches(PREFIX).to_owned();
        let all = |key: &str| file[key].as_array().into_iter().flatten();
        let pools = file["resource"]["aws_eks_node_group"].as_object().into_iter().flatten();
        Self {
            pools: pools.map(|(name, spec)| (name.clone(), spec["disk_size"].as_u64().unwrap())).collect(),
            moves: all("moved").map(|one| (name(&one["from"]), name(&one["to"]))).collect(),
            forgotten: all("removed").map(|one| name(&one["from"])).collect(),
        }
    }

    fn moved(&self, state: &State) -> State {
        let mut state = state.clone();
        for (from, to) in &self.moves {
            if let Some(disk) = state.get(from).copied().filter(|_| !state.contains_key(to)) {
                state.remove(from);
                state.insert(to.clone(), disk);
            }
        }
        state
    }

    fn destroys(&self, state: &State) -> Vec<String> {
        let is_destroyed =
            |(name, disk): &(String, u64)| !self.forgotten.contains(name) && self.pools.get(name) != Some(disk);
        self.moved(state).into_iter().filter(is_destroyed).map(|(name, _)| name).collect()
    }
}

struct Run {
    server: Server,
    random: TestRunner,
    files: BTreeMap<i64, File>,
    /// The real one.
    state: State,
    fetched: BTreeSet<i64>,
    /// Fetched, and not yet applied; and applied, and not yet reported.
    in_flight: Option<i64>,
    unreported: Vec<i64>,
    reported: i64,
    /// The pools that someone has allowed to be destroyed since their last complete apply.
    allowed: BTreeMap<String, i64>,
    log: Vec<String>,
    counts: BTreeMap<&'static str, usize>,
}

impl Run {
    fn below(&mut self, end: usize) -> usize {
        (0..end).new_tree(&mut self.random).unwrap().current()
    }

    fn newest(&self) -> i64 {
        *self.files.keys().next_back().unwrap()
    }

    /// A request, with the file that it leads to if that is simple to tell.
    fn edit(&mut self) -> (String, Value, Option<File>) {
        let (mut next, name) = (self.files[&self.newest()].clone(), NAMES[self.below(4)]);
        let stored = self.server.get(&format!("{STACK}/pools/{name}"));
        let stored = (stored.status == 200).then(|| stored.expect(200));
        let (disk, label) = (40 + 10 * self.below(2) as u64, self.below(100).to_string());
        let batch = match (self.below(10), stored) {
            (0, _) => return ("rollback".into(), json!({"revision": 1 + self.below(self.newest() as usize)}), None),
            (1, Some(_)) => return ("batch".into(), json!({"delete": [name]}), None),
            (2, Some(_)) => return ("batch".into(), json!({"release": [name]}), None),
            (3, Some(mut pool)) => {
                let (old, new) = (format!("{PREFIX}{name}"), NAMES[self.below(4)]);
                let mut sources = pool["terraform"]["moved_from"].as_array().cloned().unwrap_or_default();
                sources.retain(|source| *source != format!("{PREFIX}{new}"));
                sources.push(old.into());
                (pool["name"], pool["terraform"], pool["revision"]) =
                    (new.into(), json!({"moved_from": sources}), Value::Null);
                return ("batch".into(), json!({"put": [pool], "delete": [name]}), None);
            }
            (choice, stored) => {
                let mut pool =
                    stored.unwrap_or_else(|| eks(name, json!({"spec": {"node_group_name": null, "disk_size": disk}})));
                pool["spec"]["labels"] = json!({"label": label});
                if choice < 7 {
                    pool["spec"]["disk_size"] = disk.into();
                }
                next.pools.insert(name.into(), pool["spec"]["disk_size"].as_u64().unwrap());
                next.forgotten.remove(name);
                json!({"put": [pool]})
            }
        };
        ("batch".into(), batch, Some(next))
    }

    fn write(&mut self) {
        let ((route, body, expected), insists) = (self.edit(), self.below(2) == 0);
        let send = |server: &Server, query: &str| server.post(&format!("{STACK}/{route}?{query}"), &body);
        let (mut reply, mut refused) = (send(&self.server, ""), Vec::<String>::new());
        if reply.status == 409 && reply.text.contains("destroy-not-allowed") {
            refused = serde_json::from_value(reply.expect(409)["allow_destroy"].take()).unwrap();
            reply = send(&self.server, &format!("allow_destroy={}&dry_run={}", refused.join(","), !insists));
        }
        let put = &body["put"][0];
        let gist = json!([
            put["name"],
            put["spec"]["disk_size"],
            put["terraform"],
            body["revision"],
            body["delete"],
            body["release"]
        ]);
        self.log.push(format!("{route} {gist} -> {refused:?} {insists} {}", reply.status));
        assert!([200, 409, 422].contains(&reply.status), "{}", reply.text);
        if reply.status != 200 {
            return;
        }
        let revision = reply.expect(200)["revision"].as_i64().unwrap();
        if refused.is_empty() || insists {
            let file = File::of(&self.server.get(&format!("{STACK}/render?preview=true&allow_empty=true")).expect(200));
            self.files.insert(revision, file);
            self.allowed.extend(refused.iter().map(|name| (name.clone(), revision)));
        }
        if let Some(file) =
            expected.or_else(|| insists.then(|| self.files[&revision].clone())).filter(|_| !refused.is_empty())
        {
            let possible =
                self.fetched.range(self.reported..).flat_map(|revision| file.destroys(&self.files[revision].pools));
            let possible: Vec<_> = possible.collect();
            assert!(
                refused.iter().all(|name| possible.contains(name)),
                "a harmless edit was refused:\n{}",
                self.log.join("\n")
            );
            *self.counts.entry("refusals").or_default() += 1;
        }
    }

    fn fetch(&mut self) {
        let reply = self.server.get(&format!("{STACK}/render?allow_empty=true"));
        if reply.status == 200 {
            self.fetched.insert(self.newest());
            self.in_flight = Some(self.newest());
        }
        self.log.push(format!("fetch {} -> {}", self.newest(), reply.status));
    }

    /// With no gate: the guard on writes must be enough by itself.
    fn apply(&mut self) {
        let Some(revision) = self.in_flight.take() else { return };
        let (file, is_whole) = (self.files[&revision].clone(), self.below(2) == 0);
        let impact = self.server.get(&format!("{STACK}/impact?to={revision}")).expect(200);
        self.log.push(format!("apply {revision} to {:?}, whole: {is_whole}", self.state));
        for name in file.destroys(&self.state) {
            let pool = impact["pools"].as_array().unwrap().iter().find(|pool| pool["name"] == name);
            let is_announced = pool.is_some_and(|pool| pool["destructive"] == true && pool["allowed"] == true);
            assert!(
                self.allowed.contains_key(&name) && is_announced,
                "{name} is destroyed: {impact}\n{}",
                self.log.join("\n")
            );
            *self.counts.entry("destructions").or_default() += 1;
        }
        self.state = file.moved(&self.state);
        for name in NAMES {
            if is_whole || self.below(2) == 0 {
                self.state.remove(name);
                self.state.extend(file.pools.get(name).map(|disk| (name.into(), *disk)));
            }
        }
        if is_whole {
            self.allowed.retain(|_, given_at| *given_at > revision);
            self.unreported.push(revision);
        }
    }

    fn report(&mut self) {
        if !self.unreported.is_empty() {
            let position = self.below(self.unreported.len());
            self.reported = self.unreported.remove(position);
            self.server.report("prod", self.reported);
            self.log.push(format!("report {}", self.reported));
        }
    }
}

#[test]
fn no_pool_is_destroyed_without_consent_and_no_harmless_edit_is_refused() {
    let first = std::env::var("POOLSMITH_TEST_SEED").map_or(1, |seed| seed.parse().expect("a whole number"));
    let mut counts = BTreeMap::new();
    for seed in first..first + 4 {
        let (server, random) =
            (Server::start(), TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() }));
        server.put(STACK, &json!({})).expect(201);
        let (state, fetched, unreported, allowed) = Default::default();
        let (files, log) = ([(1, File::default())].into(), vec![format!("seed {seed}")]);
        let mut run = Run {
            server,
            random,
            files,
            state,
            fetched,
            in_flight: None,
            unreported,
            reported: 0,
            allowed,
            log,
            counts,
        };
        for _ in 0..250 {
            match run.below(10) {
                0..=4 => run.write(),
                5 | 6 => run.fetch(),
                7 | 8 => run.apply(),
                _ => run.report(),
            }
        }
        counts = run.counts;
    }
    assert!(counts["refusals"] > 20 && counts["destructions"] > 10, "{counts:?}");
}
