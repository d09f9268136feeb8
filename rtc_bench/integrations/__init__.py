"""TS-refinement inside other libraries. Each file imports only its own library."""
