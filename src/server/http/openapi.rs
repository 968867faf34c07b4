//! The OpenAPI document: what the routes declare, joined with the schemas that come from descriptions.

use serde_json::{Value, json};
use utoipa::{OpenApi, ToSchema};

use super::{problem, routes};
use crate::catalog::kinds;
use crate::model::{FIELDS, Kind, SETTINGS, json_schema};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Poolsmith",
        description = "Stores Kubernetes node-pool specs, checks them against each cloud's rules, says what an edit will do to \
                       running nodes, and renders Terraform. Bodies are JSON or YAML."
    ),
    components(schemas(
        problem::Details,
        crate::model::stack::Layout,
        crate::engine::render::Format,
        crate::catalog::clouds::Cloud
    ))
)]
struct Base;

/// Stands for the schema that `document` builds from the kinds.
#[derive(ToSchema)]
pub struct PoolInput {}

/// Stands for the schema that `document` builds from the settings' description.
#[derive(ToSchema)]
pub struct SettingsInput {}

/// A JSON Merge Patch (RFC 7396), in which an expression is replaced whole.
#[derive(ToSchema)]
#[schema(value_type = std::collections::HashMap<String, Value>)]
#[expect(dead_code, reason = "it only names a schema")]
pub struct MergePatch(Value);

pub fn document() -> Value {
    let api = Base::openapi().merge_from(routes::open().into_openapi()).merge_from(routes::guarded().into_openapi());
    // utoipa's own schema type drops keywords that it does not know, so the rest is done on JSON.
    let mut document = serde_json::to_value(api).expect("the document is plain data");
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    add_described_schemas(&mut document["components"]["schemas"]);
    // As input a grant takes no other field, but replies extend it.
    document["components"]["schemas"]["Grant"]["additionalProperties"] = true.into();
    for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            complete(path, method, operation);
        }
    }
    document
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn add_described_schemas(schemas: &mut Value) {
    let mut pools = Vec::new();
    for kind in kinds::ALL {
        let (pool_name, spec_name) = (format!("{}Pool", type_name(kind)), format!("{}Spec", type_name(kind)));
        schemas[&spec_name] = json_schema(kind.spec());
        schemas[&pool_name] = json!({
            "type": "object",
            "description": kind.schema().summary,
            "required": ["kind", "spec"],
            "properties": json_schema(&FIELDS)["properties"],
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
    schemas["SettingsInput"] = json!({"type": "object", "properties": json_schema(&SETTINGS)["properties"]});
}

fn type_name(kind: &Kind) -> String {
    kind.name.split('_').flat_map(|word| [word[..1].to_uppercase(), word[1..].into()]).collect()
}

/// Adds what follows from an operation's form: its token, its errors, and HCL as a download.
fn complete(path: &str, method: &str, operation: &mut Value) {
    let is_guarded = path.starts_with("/v1") || path == "/metrics";
    let has_body = operation.get("requestBody").is_some();
    let is_write = method != "get" && path.starts_with("/v1/stacks");
    let is_render = path.ends_with("/render");
    let errors = [
        ("400", is_guarded, "The URL or the body cannot be read."),
        ("401", is_guarded, "The token is missing, unknown, revoked or expired."),
        ("403", is_guarded, "The token's role or stacks do not allow this."),
        ("404", path.contains('{'), "There is no such thing."),
        ("408", has_body, "The body took too long to arrive."),
        ("409", is_write || is_render, "It conflicts with what is stored, or would destroy a pool."),
        ("412", is_write, "If-Match is stale."),
        ("413", has_body, "The body is too large."),
        ("422", has_body || is_write || is_render, "It is not valid."),
        ("429", is_guarded, "The token is over its rate limit. See Retry-After."),
        ("503", path != "/healthz", "The database is away, or the server is busy. See Retry-After."),
    ];
    for (status, _, description) in errors.into_iter().filter(|(_, applies, _)| *applies) {
        operation["responses"][status] =
            json!({"description": description, "content": {problem::MEDIA_TYPE: {"schema": reference("Problem")}}});
    }
    if is_render {
        operation["responses"]["200"]["content"]["text/plain"] = json!({"schema": {"type": "string"}});
    }
    operation["security"] = if is_guarded { json!([{"token": []}]) } else { json!([]) };
}
