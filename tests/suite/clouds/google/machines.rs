use std::collections::BTreeSet;

use poolsmith::catalog::clouds::google::machines::{catalog, lookup};
use poolsmith::model::Architecture::{Arm, X86};
use poolsmith::model::Machine;

#[test]
fn a_name_tells_the_machine() {
    let rows = [
        ("e2-medium", X86, 2, 4.0, 0),
        ("n1-highcpu-96", X86, 96, 86.4, 0),
        ("n2-highmem-128", X86, 128, 864.0, 0),
        ("custom-4-16384", X86, 4, 16.0, 0),
        ("n2d-custom-6-20992-ext", X86, 6, 20.5, 0),
        ("c4-standard-2", X86, 2, 7.0, 0),
        ("c3d-highcpu-360", X86, 360, 708.0, 0),
        ("c4a-highmem-8-lssd", Arm, 8, 64.0, 0),
        ("g2-standard-48", X86, 48, 192.0, 4),
        ("a2-ultragpu-2g", X86, 24, 340.0, 2),
        ("a4x-highgpu-4g", Arm, 140, 884.0, 4),
    ];
    for (name, architecture, vcpus, memory_gib, gpus) in rows {
        let Machine { architecture: told, vcpus: cores, memory_gib: memory, gpus: cards } = lookup(name);
        assert_eq!(
            (told, cores, memory, cards),
            (Some(architecture), Some(vcpus), Some(memory_gib), Some(gpus)),
            "{name}"
        );
    }
}

#[test]
fn what_a_name_does_not_tell_is_unknown() {
    assert_eq!(lookup("c9a-standard-8"), Machine { architecture: Some(Arm), vcpus: Some(8), ..Machine::default() });
    assert_eq!(lookup("a2-highgpu-4294967295g").vcpus, None);
    for name in ["", "-", "n2-", "é2-standard-4", "m7i.large", "ct5lp-hightpu-4t", "q2-standard-99999999999"] {
        assert_eq!(lookup(name), Machine::default(), "{name}");
    }
}

#[test]
fn the_catalogue_is_fully_known_and_has_each_sort_of_machine() {
    let (names, machines): (Vec<String>, Vec<Machine>) = catalog().unzip();
    assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), names.len());
    assert!(machines.iter().all(|one| one.vcpus.and(one.memory_gib).and(one.gpus).and(one.architecture).is_some()));
    assert!(machines.iter().any(|one| one.architecture == Some(Arm)));
    assert!(machines.iter().any(|one| one.gpus > Some(0)));
}
