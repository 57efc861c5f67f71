"""The probe: where in a long prompt a model loses a fact."""
