//! The `agentrules` binary.

fn main() -> std::process::ExitCode {
    agentrules::main()
}
