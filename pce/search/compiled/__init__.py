"""All the code that numba compiles."""
