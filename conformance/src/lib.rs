//! The `ttlsim` command.
