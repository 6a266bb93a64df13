//! What default settings must never do to files, data, secrets, processes or memory.
