//! The `pathwave` command.

fn main() -> std::process::ExitCode {
    pathwave_cli::run(std::env::args_os().collect()).into()
}
