//! The OpenAPI document: what the routes declare, joined with the schemas that come from schemas.

use serde_json::{Value, json};
use utoipa::{OpenApi, ToSchema};

use super::problem;
use super::routes::{self, Class, Route, Scope};
use crate::CATALOG;
use crate::model::{Cloud, Kind, Layout, POOL_SCHEMA, json_schema};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Poolsmith",
        description = "Stores Kubernetes node-pool specs, checks them against each cloud's rules, says what an edit will do to \
                       running nodes, and renders Terraform. Bodies are JSON or YAML."
    ),
    components(schemas(problem::Details, Layout, crate::engine::render::Format, Cloud))
)]
struct Base;

/// Stands for the schema that `document` builds from the kinds.
#[derive(ToSchema)]
pub struct PoolInput {}

/// Stands for the schema that `document` builds from the settings' schema.
#[derive(ToSchema)]
pub struct SettingsInput {}

/// A JSON Merge Patch (RFC 7396), in which an expression is replaced whole.
#[derive(ToSchema)]
#[schema(value_type = std::collections::HashMap<String, Value>)]
#[expect(dead_code, reason = "it only names a schema")]
pub struct MergePatch(Value);

pub fn document() -> Value {
    let declared = routes::declared();
    let all = declared.iter().fold(routes::open(), |router, (_, handler)| router.routes(handler.clone()));
    let api = Base::openapi().merge_from(all.into_openapi());
    // utoipa's own schema type drops keywords that it does not know, so the rest is done on JSON.
    let mut document = serde_json::to_value(api).expect("the document is plain data");
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    add_described_schemas(&mut document["components"]["schemas"]);
    // As input a grant takes no other field, but replies extend it.
    document["components"]["schemas"]["Grant"]["additionalProperties"] = true.into();
    for operation in document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut()) {
        operation.as_object_mut().into_iter().flatten().for_each(|(_, operation)| operation["security"] = json!([]));
    }
    for (route, (_, paths, _)) in declared {
        for (path, methods) in json!(paths).as_object().into_iter().flatten() {
            for method in methods.as_object().into_iter().flat_map(|methods| methods.keys()) {
                complete(route, &mut document["paths"][path][method]);
            }
        }
    }
    document
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn add_described_schemas(schemas: &mut Value) {
    let mut pools = Vec::new();
    for kind in CATALOG.kinds {
        let (pool_name, spec_name) = (format!("{}Pool", type_name(kind)), format!("{}Spec", type_name(kind)));
        schemas[&spec_name] = json_schema(kind.spec(), &CATALOG);
        schemas[&pool_name] = json!({
            "type": "object",
            "description": kind.schema().summary,
            "required": ["kind", "spec"],
            "properties": json_schema(&POOL_SCHEMA, &CATALOG)["properties"],
            "examples": [kind.example()],
        });
        let properties = &mut schemas[&pool_name]["properties"];
        properties["kind"] = json!({"type": "string", "enum": [kind.name]});
        properties["spec"] = reference(&spec_name);
        properties["terraform"] = reference("Terraform");
        pools.push(reference(&pool_name));
    }
    schemas["PoolInput"] =
        json!({"description": "A pool. The read-only fields of a reply may be left in.", "oneOf": pools});
    schemas["SettingsInput"] =
        json!({"type": "object", "properties": json_schema(CATALOG.settings_schema(), &CATALOG)["properties"]});
}

fn type_name(kind: &Kind) -> String {
    kind.name.split('_').flat_map(|word| [word[..1].to_uppercase(), word[1..].into()]).collect()
}

/// Adds what follows from a route's declaration and form: its token, its errors, and HCL as a download.
fn complete(route: Route, operation: &mut Value) {
    let has_body = operation.get("requestBody").is_some();
    let names_something = operation["parameters"].as_array().into_iter().flatten().any(|one| one["in"] == "path");
    let is_write = route.class == Class::Write && route.scope == Scope::Stack;
    let is_render = operation["responses"]["200"]["headers"].get("Content-Disposition").is_some();
    let errors = [
        ("400", true, "The URL or the body cannot be read."),
        ("401", true, "The token is missing, unknown, revoked or expired."),
        ("403", true, "The token's role or stacks do not allow this."),
        ("404", names_something, "There is no such thing."),
        ("408", has_body, "The body took too long to arrive."),
        ("409", is_write || is_render, "It conflicts with what is stored, or would destroy a pool."),
        ("412", is_write, "If-Match is stale."),
        ("413", has_body, "The body is too large."),
        ("422", has_body || is_write || is_render, "It is not valid."),
        ("429", true, "The token is over its rate limit. See Retry-After."),
        ("503", true, "The database is unreachable, or the server is busy. See Retry-After."),
    ];
    for (status, _, description) in errors.into_iter().filter(|(_, applies, _)| *applies) {
        operation["responses"][status] =
            json!({"description": description, "content": {problem::MEDIA_TYPE: {"schema": reference("Problem")}}});
    }
    if is_render {
        operation["responses"]["200"]["content"]["text/plain"] = json!({"schema": {"type": "string"}});
    }
    operation["security"] = json!([{"token": []}]);
}
