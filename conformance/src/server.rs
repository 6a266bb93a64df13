//! Servers that we start.

pub fn install(
    release: ttlsim_engine::Release,
) -> Result<std::path::PathBuf, ttlsim_sim::target::TargetError> {
    Err(ttlsim_sim::target::TargetError::Unavailable(format!("{release} cannot be installed yet")))
}
