use poolsmith::base::{Expr, Malformed, Reference};

fn references(source: &str) -> Vec<String> {
    Expr::parse(source).unwrap().references.iter().map(Reference::to_string).collect()
}

#[test]
fn references_are_found_everywhere_but_names_bound_by_for() {
    assert_eq!(references("aws_subnet.a[count.index].id"), ["aws_subnet.a.id", "count.index"]);
    assert_eq!(references("{for k, v in var.m : k => v.x if local.on}"), ["var.m", "local.on"]);
    assert_eq!(references("[for path in path.module : path.x]"), ["path.module"]);
    assert_eq!(references(r#""%{ for s in var.l }${s}%{ endfor }${s}""#), ["var.l", "s"]);
    assert_eq!(references("{a = 1, (var.k) = 2}"), ["var.k"]);
    assert_eq!(references(r#"var["x"].y"#), ["var"]);
}

#[test]
fn calls_are_found_in_keys_directives_and_behind_comments() {
    for source in [r#"{(file("x")) = 1}"#, r#""%{ if file("x") }a%{ endif }""#, "<<E\n${file(\"x\")}\nE"] {
        assert_eq!(Expr::parse(source).unwrap().functions, ["file"], "{source}");
    }
    assert_eq!(Expr::parse(r#"core::file /* c */ ("x")"#).unwrap().functions, ["core::file"]);
}

#[test]
fn only_one_whole_expression_parses() {
    for source in ["", "1}-${2", "1) + (2", "a b", "var.", "1 /* open", &"(".repeat(50_000)] {
        assert!(Expr::parse(source).is_err(), "{source}");
    }
    assert_eq!(Expr::parse(&format!("{}1{}", "[".repeat(33), "]".repeat(33))), Err(Malformed::TooDeep));
    assert!(Expr::parse(&format!("{}1{}", "[".repeat(32), "]".repeat(32))).is_ok());
    assert!(Expr::parse(&vec!["var.a"; 60].join(" + ")).is_ok());
}

#[test]
fn text_that_parsers_could_read_differently_is_written_afresh() {
    assert_eq!(Expr::parse("var.a  +  1").unwrap().text, "var.a  +  1");
    assert_eq!(Expr::parse("var.a # }\n + 1 # end").unwrap().text, "var.a + 1");
    assert_eq!(Expr::parse(r#""$${a} $ $${b} $$${c}""#).unwrap().text, r#""$${a} $ $${b} $$${c}""#);
    assert_eq!(Expr::parse("<<E\nsay \"${var.a}\"\nE").unwrap().text, r#""say \"${var.a}\"\n""#);
}

#[test]
fn escapes_inside_a_directive_keep_their_meaning() {
    let source = r#""a\n%{if var.a}\"b\"\n$${c}\\n%{endif}""#;
    assert_eq!(Expr::parse(source).unwrap().text, source);
    assert_eq!(Expr::parse("<<E\n%{if var.a}\\n%{endif}\nE").unwrap().text, r#""%{if var.a}\\n%{endif}\n""#);
    assert!(Expr::parse(r#""\u0091{a}""#).is_err());
}

#[test]
fn a_template_becomes_its_expression() {
    assert_eq!(Expr::from_template("${var.x}").unwrap().text, "var.x");
    assert_eq!(Expr::from_template("a\"${var.x}").unwrap().text, r#""a\"${var.x}""#);
}
