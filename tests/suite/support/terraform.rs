//! Runs real OpenTofu or Terraform in a temporary folder, with dummy credentials and no way out to a cloud.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, fmt, fs, thread};

use regex::Regex;
use serde_json::Value;
use tempfile::TempDir;

const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Tofu,
    Terraform,
}

impl Tool {
    pub const BOTH: [Self; 2] = [Self::Tofu, Self::Terraform];

    fn program(self) -> PathBuf {
        installation().join(if self == Self::Tofu { "bin/tofu" } else { "bin/terraform" })
    }
}

fn installation() -> PathBuf {
    env::var_os("POOLSMITH_TEST_TERRAFORM").expect("run `. scripts/tools.sh; need_terraform` first").into()
}

/// A server that answers 403 to everything. It stands for each proxy, cloud endpoint and metadata service.
static DEAD_END: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                (&stream).write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").ok();
            });
        }
    });
    address
});

/// An error that the tool reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Empty if the error is in no one file.
    pub file: String,
    pub message: String,
}

impl Diagnostic {
    fn error(reported: &Value) -> Option<Self> {
        let text = |pointer| reported.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        (reported["severity"] == "error").then(|| Self {
            file: text("/range/filename").into(),
            message: format!("{}: {}", text("/summary"), text("/detail")),
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.file, self.message)
    }
}

/// A saved plan, as `show -json` gives it.
#[derive(Debug)]
pub struct Plan(pub Value);

impl Plan {
    /// For each address: `no-op`, `create`, `update`, `delete`, `forget`, `read` or `replace`.
    pub fn actions(&self) -> BTreeMap<&str, &str> {
        let changes = self.0["resource_changes"].as_array().into_iter().flatten();
        changes
            .map(|change| {
                let action = match change["change"]["actions"].as_array().unwrap().as_slice() {
                    [only] => only.as_str().unwrap(),
                    _ => "replace",
                };
                (change["address"].as_str().unwrap(), action)
            })
            .collect()
    }
}

/// A root module. It is deleted when dropped.
pub struct Folder {
    tool: Tool,
    root: TempDir,
    home: TempDir,
    environment: BTreeMap<String, String>,
}

impl Folder {
    pub fn new(tool: Tool) -> Self {
        let home = TempDir::new().unwrap();
        let empty = home.path().join("empty");
        fs::write(&empty, "").unwrap();
        let (host, url) = (DEAD_END.to_string(), format!("http://{}", *DEAD_END));
        let api = format!("{url}/v1/");
        let environment = [
            ("PATH", "/usr/bin:/bin"),
            ("HOME", home.path().to_str().unwrap()),
            ("TF_CLI_CONFIG_FILE", empty.to_str().unwrap()),
            ("TF_IN_AUTOMATION", "1"),
            ("TF_INPUT", "0"),
            ("CHECKPOINT_DISABLE", "1"),
            // A provider lives for seconds, and would spend a fifth of them collecting garbage.
            ("GOGC", "400"),
            ("HTTP_PROXY", &url),
            ("HTTPS_PROXY", &url),
            ("NO_PROXY", "127.0.0.1"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_ENDPOINT_URL", &url),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &url),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", "dummy"),
            ("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", &api),
            ("GOOGLE_CONTAINER_CUSTOM_ENDPOINT", &api),
            ("GOOGLE_CONTAINER_AZURE_CUSTOM_ENDPOINT", &api),
            ("GCE_METADATA_HOST", &host),
            ("ARM_METADATA_HOSTNAME", &host),
            ("ARM_USE_CLI", "false"),
            ("ARM_USE_MSI", "false"),
            ("ARM_PROVIDER_ENHANCED_VALIDATION", "false"),
        ];
        let environment = environment.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Self { tool, root: TempDir::new().unwrap(), home, environment }
    }

    /// Sets a variable for every later run, such as `AWS_ENDPOINT_URL` for a mock on loopback.
    pub fn set_env(&mut self, name: &str, value: &str) -> &mut Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    pub fn path(&self) -> &Path {
        self.root.path()
    }

    pub fn write(&self, name: &str, contents: impl ToString) -> &Self {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, contents.to_string()).unwrap();
        self
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path().join(name)).unwrap();
        self
    }

    /// Runs the tool, whatever comes of it.
    pub fn run(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(self.tool.program());
        command.args(arguments).current_dir(self.path()).env_clear().envs(&self.environment).stdin(Stdio::null());
        command.output().unwrap_or_else(|error| panic!("{}: {error}", self.tool.program().display()))
    }

    /// Runs a script in which `tofu` is the tool, and `poolsmith` the program. The folder must be initialised.
    pub fn script(&self, script: &str) -> Output {
        let programs = r#"poolsmith() { "$0" "$@"; }; tofu() { [ "$1" = init ] || "$TOOL" "$@"; }"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{programs}\n{script}"), env!("CARGO_BIN_EXE_poolsmith")]).current_dir(self.path());
        shell
            .env_clear()
            .envs(&self.environment)
            .env("TOOL", self.tool.program())
            .stdin(Stdio::null())
            .output()
            .unwrap()
    }

    /// Runs the tool, which must succeed, and gives what it printed.
    pub fn succeed(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{:?} {arguments:?} failed:\n{}", self.tool, printed(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn init(&self) -> &Self {
        self.succeed(&["init", "-no-color", &format!("-plugin-dir={}", installation().join("plugins").display())]);
        // With checksums in the lock file, every command would first hash the providers, which are up to 1.3 GB.
        if let Ok(lock) = fs::read_to_string(self.path().join(LOCK_FILE)) {
            self.write(LOCK_FILE, Regex::new(r"hashes = \[[^\]]*\]").unwrap().replace_all(&lock, ""));
        }
        self
    }

    /// The errors. Warnings are left out.
    pub fn validate(&self) -> Vec<Diagnostic> {
        let output = self.run(&["validate", "-json"]);
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", printed(&output)));
        let errors: Vec<_> = reply["diagnostics"].as_array().unwrap().iter().filter_map(Diagnostic::error).collect();
        assert_eq!(reply["valid"], errors.is_empty(), "{}", printed(&output));
        errors
    }

    /// `options` are those of `plan`, such as `-refresh=false`.
    pub fn plan(&self, options: &[&str]) -> Result<Plan, Vec<Diagnostic>> {
        let file = self.home.path().join("plan");
        let file = file.to_str().unwrap();
        let output = self.run(&[&["plan", "-json", "-out", file], options].concat());
        if !output.status.success() {
            let events =
                serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
            let errors: Vec<_> = events.filter_map(|event| Diagnostic::error(&event["diagnostic"])).collect();
            assert!(!errors.is_empty(), "{}", printed(&output));
            return Err(errors);
        }
        let shown = self.succeed(&["show", "-json", file]);
        Ok(Plan(serde_json::from_str(&shown).unwrap()))
    }

    pub fn apply(&self) -> &Self {
        self.succeed(&["apply", "-auto-approve", "-no-color"]);
        self
    }
}

pub fn printed(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}
