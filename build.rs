fn main() {
    // The macro that embeds this folder cannot tell Cargo about a new file.
    println!("cargo:rerun-if-changed=web");
}
