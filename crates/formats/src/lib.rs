//! Payload formats: bytes to values and back.
