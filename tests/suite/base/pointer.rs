use poolsmith::base::Pointer;

#[test]
fn keys_are_escaped_and_come_back() {
    let pointer = Pointer::ROOT.key("labels").key("a/b~1");
    assert_eq!(pointer.as_str(), "/labels/a~1b~01");
    assert_eq!(pointer.tokens().collect::<Vec<_>>(), ["labels", "a/b~1"]);
}

#[test]
fn a_longer_name_is_not_beneath_a_shorter_one() {
    assert!(Pointer::new("/spec/tags/a").is_within("/spec/tags"));
    assert!(!Pointer::new("/spec/tags_all").is_within("/spec/tags"));
}
