//! Not a test: it names the adapter that the GPU tests use. `cargo xtask test` reads this.

fn main() {
    // Test runners that list tests first expect nothing else in the list.
    if std::env::args().any(|argument| argument == "--list") {
        return;
    }
    match pathwave::gpus().first() {
        Some(gpu) => println!("adapter: {} ({})", gpu.name, gpu.api),
        None => println!(
            "There is no GPU adapter, so the GPU tests are skipped. Try `cargo xtask test`."
        ),
    }
}
