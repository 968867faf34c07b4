use std::io::BufRead;

use crate::support::server::{Client, Database, Server};

#[test]
fn the_first_start_makes_an_admin_token_and_keeps_it_out_of_the_log() {
    let start = |database| Server::with(database, |command| _ = command.env_remove("POOLSMITH_ADMIN_TOKEN"));
    let mut first = start(Database::new());
    assert!((&mut first.stdout).lines().next().unwrap().unwrap().contains("poolsmith.token"));
    let file = first.database.folder.path().join("poolsmith.token");
    let token = std::fs::read_to_string(&file).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);

    let second = start(first.database.clone());
    assert_eq!(Client::new(&second.url, token.trim()).get("/v1/me").expect(200)["role"], "admin");
    assert_eq!(std::fs::read_to_string(file).unwrap(), token);

    first.get("/healthz").expect(200);
    first.process.kill().unwrap();
    assert!((&mut first.stdout).lines().all(|line| !line.unwrap().contains(token.trim())));
}

#[test]
fn a_start_on_a_used_database_makes_no_token() {
    let first = Server::start();
    first.put_eks("prod", "web", serde_json::json!({})).expect(201);
    let mut second = Server::with(first.database.clone(), |command| _ = command.env_remove("POOLSMITH_ADMIN_TOKEN"));
    assert!((&mut second.stdout).lines().next().unwrap().unwrap().contains("poolsmith token create"));
    assert_eq!(first.get("/v1/tokens").expect(200)["items"], serde_json::json!([]));
}

#[test]
fn bad_settings_stop_the_start_without_showing_secrets() {
    let settings = [
        ("POOLSMITH_ADMIN_TOKEN", "s3cr3t", "16"),
        ("POOLSMITH_DATABASE_URL", "mysql://root:s3cr3t@127.0.0.1/db", "sqlite://"),
        ("POOLSMITH_DATABASE_URL", "sqlite://no/such/folder.db", "no/such/folder.db"),
        ("POOLSMITH_DATABASE_URL", "postgres://root:s3cr3t@%2Fnone/db?sslMode=require", "\"sslMode\""),
        ("POOLSMITH_DATABASE_URL", "postgres://root@%2Fnone/db?password=a&s3cr3t", "percent-encoded"),
    ];
    for (name, value, cause) in settings {
        let database = Database::sqlite();
        let output = database.command().args(["serve", "--listen", "127.0.0.1:0"]).env(name, value).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && said.contains(cause) && !said.contains("s3cr3t"), "{said}");
    }
}

#[test]
fn a_misspelt_ssl_mode_stops_the_start() {
    let database = Database::sqlite();
    let settings = [("POOLSMITH_DATABASE_URL", "postgres://%2Fnone/db"), ("PGSSLMODE", "required")];
    let output = database.command().args(["serve", "--listen", "127.0.0.1:0"]).envs(settings).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("PGSSLMODE must be"));
}

#[test]
fn a_root_certificate_is_checked_when_tls_is_required() {
    let mode = |query: &str| match format!("postgres://db/poolsmith?{query}").parse().unwrap() {
        poolsmith::server::store::Location::Postgres(options) => format!("{:?}", options.get_ssl_mode()),
        poolsmith::server::store::Location::Sqlite(_) => unreachable!(),
    };
    assert_eq!([mode("sslmode=require&sslrootcert=ca.pem"), mode("sslmode=require")], ["VerifyCa", "Require"]);
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_the_sqlite_files() {
    let server = Server::on(Database::sqlite());
    for name in ["test.db", "test.db-wal", "test.db-shm"] {
        let file = server.database.folder.path().join(name).metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file) & 0o777, 0o600, "{name}");
    }
}
