"""Pure JAX pieces. They expect 64-bit types to be on, as they are inside the engine."""
