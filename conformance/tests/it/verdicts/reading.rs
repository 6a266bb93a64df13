//! Files are read as their authors meant them, or refused with their place.
