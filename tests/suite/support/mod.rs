pub mod cases;
pub mod folders;
pub mod pools;
pub mod server;
pub mod terraform;
