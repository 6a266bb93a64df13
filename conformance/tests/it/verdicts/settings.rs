//! A sound server is not blamed for how it is configured or reached.
