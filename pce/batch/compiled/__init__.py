"""What numba compiles of the batched environment. It builds on `pce.search.compiled`."""
