//! One registration both mounts a handler and documents it.

mod catalog;
mod convert;
mod events;
mod history;
pub mod operations;
mod pools;
mod renders;
mod stacks;
mod stateless;
mod tokens;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;

/// The routes that need no token.
pub fn open() -> OpenApiRouter<App> {
    operations::open()
}

pub fn guarded() -> OpenApiRouter<App> {
    operations::guarded()
        .routes(routes!(catalog::list_kinds))
        .routes(routes!(catalog::get_kind))
        .routes(routes!(catalog::list_machines))
        .routes(routes!(catalog::get_fields))
        .routes(routes!(catalog::list_rules))
        .routes(routes!(catalog::get_rule))
        .routes(routes!(stateless::validate))
        .routes(routes!(stateless::impact))
        .routes(routes!(stateless::import))
        .routes(routes!(convert::convert))
        .routes(routes!(renders::render))
        .routes(routes!(renders::render_stack))
        .routes(routes!(renders::render_pool))
        .routes(routes!(stacks::list_stacks))
        .routes(routes!(stacks::get_stack, stacks::put_stack, stacks::patch_stack, stacks::delete_stack))
        .routes(routes!(stacks::batch))
        .routes(routes!(pools::search_pools))
        .routes(routes!(pools::list_pools, pools::create_pool))
        .routes(routes!(pools::get_pool, pools::put_pool, pools::patch_pool, pools::delete_pool))
        .routes(routes!(history::list_revisions))
        .routes(routes!(history::get_revision))
        .routes(routes!(history::rollback))
        .routes(routes!(history::stack_impact))
        .routes(routes!(history::report_applied))
        .routes(routes!(tokens::list_tokens, tokens::create_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(tokens::whoami))
        .routes(routes!(events::list_events))
}
