//! RESP on the wire.
