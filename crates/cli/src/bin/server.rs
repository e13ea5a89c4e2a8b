fn main() -> std::process::ExitCode {
    covigil::member_main(covigil_wire::Role::Server)
}
