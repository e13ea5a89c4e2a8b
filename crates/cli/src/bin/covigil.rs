fn main() -> std::process::ExitCode {
    covigil::tool_main()
}
