//! Real OpenTofu accepts converted pools.

use poolsmith::CATALOG;
use poolsmith::engine::render;
use poolsmith::engine::render::Options;
use poolsmith::model::{Pool, Settings, Stack};

use super::{TKE, WORKERS, conversions, converted};
use crate::support::terraform::{Folder, Tool};

#[test]
#[ignore = "needs OpenTofu and the providers"]
fn tofu_validates_every_conversion_to_aws_google_and_azure() {
    let installable = conversions().into_iter().filter(|(.., to)| ![TKE, WORKERS].contains(to));
    let results = installable.filter_map(|(_, source, to)| converted(&source, to).ok());
    let pools: Vec<Pool> =
        results.enumerate().map(|(index, result)| Pool { name: format!("p{index}"), ..result.pool }).collect();
    println!("{} pools", pools.len());
    assert!(pools.len() > 200);
    let file =
        render::render(&Stack::standalone(pools, Settings::default(), &CATALOG), Options::default(), &CATALOG).unwrap();
    assert_eq!(Folder::new(Tool::Tofu).write("main.tf.json", file).init().validate(), []);
}
