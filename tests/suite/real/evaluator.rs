//! Every value that the evaluator calls certain is the one that OpenTofu and Terraform give, and so is every failure.
//! `POOLSMITH_TEST_SEED` chooses other expressions.

use poolsmith::base::eval::{Cause, Data, Evaluator, Scope, Type, Unknown, Value, Work, convert};
use poolsmith::base::hcl;
use serde_json::{Value as Json, json};

use super::Random;
use crate::support::terraform::{Folder, Tool};

const EXPRESSIONS: usize = 12_000;

/// Name, type and value. Terraform knows them all. We are told nothing of a `hidden_` one, and the type of a `typed_` one.
#[rustfmt::skip]
const VARIABLES: &[(&str, &str, &str)] = &[
    ("text", "string", "1.30"), ("number", "number", r#""7""#), ("flag", "bool", r#""true""#),
    ("no_text", "string", "null"), ("no_list", "list(string)", "null"), ("no_map", "map(string)", "null"),
    ("no_object", "object({a = number})", "null"), ("empty", "list(string)", "[]"), ("blank", "map(number)", "{}"),
    ("list", "list(string)", r#"["b", 2, "b", true]"#), ("set", "set(string)", r#"["z", "a", 10, 9]"#),
    ("numbers", "set(number)", "[10, 9, -1, 9]"), ("map", "map(string)", r#"{a = 1, b = "x"}"#),
    ("maps", "list(map(any))", r#"[{a = 1, b = true, c = "x"}, {a = 2, c = "y"}]"#), ("anys", "list(any)", r#"[1, "a"]"#),
    ("objects", r#"map(object({a = optional(number, 5), b = optional(string), c = optional(object({a = optional(bool, true)}), {})}))"#,
        r#"{a = {}, b = {a = null, b = 3, z = 1}, c = {a = "8", c = {a = false}}}"#),
    ("rows", "set(object({a = string, b = list(number)}))", r#"[{a = "y", b = [10]}, {a = "x", b = [2]}, {a = "x", b = [10]}]"#),
    ("hidden_text", "string", r#""h""#), ("hidden_number", "number", "3"), ("hidden_flag", "bool", "false"),
    ("hidden_null", "string", "null"), ("hidden_set", "set(string)", r#"["q", "a"]"#),
    ("hidden_list", "list(string)", r#"["q"]"#), ("hidden_map", "map(string)", r#"{a = "q"}"#),
    ("typed_text", "string", r#""""#), ("typed_list", "list(string)", r#"["t"]"#), ("typed_map", "map(number)", "{b = 4}"),
];

/// For each sort of value, the forms that give one. A capital letter stands for an expression of that sort.
#[rustfmt::skip]
const FORMS: &[(char, &[&str], &[&str])] = &[
    ('T', &[r#""a""#, r#""b""#, r#""""#, r#""a-b_c d""#, r#""10""#, r#""1.50""#, r#""true""#, r#"" x\n""#, r#""e\u0301t\u00e9""#, r#""a,b,,c""#,
            r#""m7g.large""#, r#""/x/y/""#, r#""<&>""#, r#""1e3""#, "var.text", "var.no_text", "var.hidden_text", "var.hidden_null", "var.typed_text"],
        &[r#""${X}-${T}""#, r#""${N}${B}""#, r#""%{if B}y%{else}${T}%{endif}""#, r#""%{for k, v in C}${k}=${v};%{endfor}""#, r#"" ${~ T } ""#,
          "lower(T)", "upper(T)", "title(T)", "trimspace(T)", "chomp(T)", "trim(T, T)", "trimprefix(T, T)", "trimsuffix(T, T)", "basename(T)",
          "substr(T, N, N)", "join(T, L)", "join(T, L, L)", "replace(T, T, T)", r#"replace(T, "/([a-z])(.?)/", "$2 $1")"#, r#"replace(T, "/b*/", "-")"#,
          r#"regex("^[a-z]\\w*", T)"#, r#"format("%s:%03d:%v%%", X, N, X)"#, r#"format("%t %2d", B, N)"#, "tostring(X)", "jsonencode(X)", "base64encode(T)",
          "base64decode(base64encode(T))", "sha256(T)", r#"cidrsubnet("10.1.2.3/16", N, N)"#, "coalesce(T, T)", "lookup(M, T, T)", "element(L, N)"]),
    ('N', &["0", "1", "2", "3", "10", "-1", "(-2)", "0.5", "0.1", "2.25", "1e2", "999999999999999", "var.number", "var.hidden_number"],
        &["N + N", "(N - N)", "N * N", "(N / N)", "(N % N)", "-(N)", "(T + N)", "abs(N)", "ceil(N)", "floor(N * N)", "ceil(N / N)", "max(N, N)", "min(N, N, T)",
          "max(L...)", "signum(N)", "length(X)", "length(C)", "index(L, X)", "tonumber(X)", "sum([N, N])", "sum(L)"]),
    ('B', &["true", "false", "var.flag", "var.hidden_flag"],
        &["(X == X)", "(X != null)", "(L == L)", "(M == M)", "(L == [])", "(M != {})", "(T == T)", "(N < N)", "(N >= T)", "(B && B)", "(B || B)", "!B", "can(X)",
          "contains(L, X)", "contains(keys(M), T)", "alltrue([B, B])", "anytrue(L)", "startswith(T, T)", "endswith(T, T)", "strcontains(T, T)", "tobool(X)"]),
    ('L', &["[]", r#"["b", "a", "b"]"#, "[1, 2]", "var.list", "var.set", "var.numbers", "var.empty", "var.no_list", "var.maps", "var.anys", "var.rows",
            "var.hidden_set", "var.hidden_list", "var.typed_list"],
        &["[X]", "[X, X]", "[T, T]", "[N, T]", "[M, M]", "[L, L]", "[for v in C : v]", "[for k, v in C : [k, v] if B]", "[for v in L : upper(v)]", "X[*]", "L[*].a", "L.*.b",
          "L[*].b[0]", "concat(L, L)", "compact(L)", "distinct(L)", "flatten(L)", "flatten([L, [X]])", "sort(L)", "reverse(L)", "slice(L, N, N)", "keys(M)", "values(M)",
          "split(T, T)", "range(N)", "range(N, N)", "range(N, N, N)", "tolist(L)", "toset(L)", "coalescelist(L, L)", "chunklist(L, N)", "setunion(L, L)",
          "setintersection(L, L)", "setsubtract(L, L)", "setproduct(L, L)", r#"formatlist("%s=%s", L, X)"#, r#"regexall("([a-c])(,)?", T)"#, r#"regexall("\\d*", T)"#]),
    ('M', &["{}", r#"{a = 1, b = "x"}"#, r#"{a = "y"}"#, "var.map", "var.blank", "var.no_map", "var.no_object", "var.objects", "var.hidden_map", "var.typed_map"],
        &["{a = X}", "{a = X, b = X}", "{a = 1, b = N, a = T}", "{(T) = X, c = T}", "{a = L, b = L}", "{a = M}", "{for k, v in C : k => v}", "{for v in L : v => X}",
          "{for v in L : T => v...}", "merge(M, M)", "merge(M, M, X)", "merge(L...)", "tomap(M)", "zipmap(L, L)", "zipmap(keys(M), values(M))", r#"regex("(?P<a>.)(?P<b>b)?", T)"#]),
    ('X', &["null"],
        &["T", "N", "B", "L", "M", "M.a", "M[T]", "L[N]", "L[0].a", "M.b.c.a", "one(L)", "lookup(M, T)", "lookup(M, T, X)", r#"lookup(M, "a", null)"#, "coalesce(X, X)",
          "jsondecode(jsonencode(X))", r#"yamldecode("a: [1, '2', yes, 010, 1.5, null, x-1, 2001-01-01, 1_0]\nb: {k: true}")"#]),
    ('C', &["var.map"], &["L", "M"]),
];

fn expression(sort: char, depth: usize, random: &mut Random) -> String {
    let (_, leaves, forms) = FORMS.iter().find(|(own, ..)| *own == sort).unwrap();
    let is_alias = matches!(sort, 'X' | 'C');
    let form = match random.draw(0..20) {
        _ if depth == 0 && !is_alias => return leaves[random.draw(0..leaves.len())].into(),
        0 => return leaves[random.draw(0..leaves.len())].into(),
        _ if depth == 0 => forms[random.draw(0..forms.len().min(5))].into(),
        1..=3 => format!("(B ? {sort} : {sort})"),
        4 => format!("try({sort}, {sort})"),
        5 => "(B ? X : X)".replace('X', ["X", &sort.to_string()][random.draw(0..2_usize)]),
        _ => forms[random.draw(0..forms.len())].to_owned(),
    };
    let fill = |letter: char| {
        let is_hole = "TNBLMXC".contains(letter);
        if is_hole { format!("({})", expression(letter, random.draw(0..depth.max(1)), random)) } else { letter.into() }
    };
    form.chars().map(fill).collect()
}

struct Variables;

impl Scope for Variables {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        let (name, ty, value) = VARIABLES.iter().find(|(name, ..)| names.get(1) == Some(name))?;
        let ty = Type::parse(ty).unwrap();
        let value = match name.split_once('_') {
            Some(("hidden", _)) => Unknown::new(Type::Unknown, []).into(),
            Some(("typed", _)) => Unknown::new(ty, []).into(),
            _ => convert(&evaluate(value), &ty).unwrap(),
        };
        Some((value, 2))
    }
}

fn evaluate(source: &str) -> Value {
    let tree = hcl::parse_expression(source).unwrap_or_else(|cause| panic!("{source}: {cause}"));
    Evaluator::new(&Variables, &Work::default()).value(&tree)
}

/// Whether all that is known of `ours` is so in the real value, whose type is as `output -json` writes it.
fn agrees(ours: &Value, real: &Json, ty: &Json) -> bool {
    let sort = |own: &str| ty[0] == own || ty == "dynamic";
    let part = |key: Json| match (&key, ty[0].as_str()) {
        (Json::String(name), Some("object")) => &ty[1][name],
        (Json::Number(index), Some("tuple")) => &ty[1][index.as_u64().unwrap() as usize],
        _ => &ty[1],
    };
    let has_sort = match ours.ty() {
        Type::List(element) => sort("list") || (element.holds(&Type::Unknown) && (sort("tuple") || *real == json!([]))),
        Type::Map(element) => sort("map") || (element.holds(&Type::Unknown) && sort("object")),
        Type::Set(_) => sort("set"),
        Type::Tuple(_) => sort("tuple"),
        Type::Object(_) => sort("object"),
        Type::String => ty == "string",
        Type::Number => ty == "number",
        Type::Bool => ty == "bool",
        Type::Any | Type::Unknown => true,
    };
    match (&ours.data, real) {
        (Data::Unknown(_), _) => true,
        _ if !has_sort => false,
        (Data::Sequence(all), Json::Array(items)) => {
            all.items.len() == items.len()
                && (0..items.len()).all(|at| agrees(&all.items[at], &items[at], part(at.into())))
        }
        (Data::Mapping(all), Json::Object(entries)) => {
            all.items.keys().map(|key| &**key).eq(entries.keys())
                && entries.iter().all(|(key, item)| agrees(&all.items[key.as_str()], item, part(key.as_str().into())))
        }
        (Data::Number(number), _) => real.as_f64() == Some(*number),
        _ => ours.to_json().as_ref() == Some(real),
    }
}

#[test]
#[ignore = "needs OpenTofu and Terraform"]
fn what_is_certain_is_what_the_real_tools_give() {
    let mut random = Random::seeded();
    let sources: Vec<String> = (0..EXPRESSIONS)
        .map(|number| expression("TNBLMX".chars().nth(number % 6).unwrap(), 1 + number % 4, &mut random))
        .collect();
    let ours: Vec<Value> = sources.iter().map(|source| evaluate(source)).collect();
    let fails = |value: &Value| value.unknown().is_some_and(|it| matches!(it.causes[..], [Cause::Failure(_)]));
    // An unknown part may be what Terraform cannot print, such as infinity.
    let is_printable = |source: &str| !source.contains(" / ") && !source.contains(" % ");
    let says_something = |(source, value): &(&String, &Value)| {
        value.is_known() || (is_printable(source) && (fails(value) || value.unknown().is_none()))
    };
    let told: Vec<_> = sources.iter().zip(&ours).filter(says_something).collect();
    let known = told.iter().filter(|(_, value)| value.is_known()).count();
    assert!(known > EXPRESSIONS * 2 / 5, "only {known} are known");

    let variables = VARIABLES
        .iter()
        .map(|(name, ty, value)| format!("variable \"{name}\" {{\n type = {ty}\n default = {value}\n}}\n"));
    let all: String = told.iter().map(|(source, _)| format!("try([{source}], []),\n")).collect();
    let file = format!("{}output \"all\" {{\n value = [\n{all}]\n}}\n", variables.collect::<String>());
    for tool in Tool::BOTH {
        let folder = Folder::new(tool);
        folder.write("main.tf", &file).apply();
        let printed: Json = serde_json::from_str(&folder.succeed(&["output", "-json"])).unwrap();
        let differs = |(number, (source, ours)): (usize, &(&String, &Value))| {
            let (real, ty) = (&printed["all"]["value"][number], &printed["all"]["type"][1][number][1][0]);
            let is_right = match real.get(0) {
                Some(real) => !fails(ours) && agrees(ours, real, ty),
                // Then there is no value to be wrong about, unless `try` would hide that.
                None => fails(ours) || evaluate(&format!("can({source})")).to_json() != Some(json!(true)),
            };
            (!is_right)
                .then(|| format!("{source}\n    ours {} ({:?}), real {real} ({ty})", json!(ours.to_json()), ours.ty()))
        };
        let mut wrong: Vec<String> = told.iter().enumerate().filter_map(differs).collect();
        wrong.sort_by_key(|one| one.find('\n'));
        println!("{tool:?}: {known} of {EXPRESSIONS} known, {} compared", told.len());
        assert!(wrong.is_empty(), "{tool:?} differs on {}:\n{}", wrong.len(), wrong[..wrong.len().min(40)].join("\n"));
    }
}
