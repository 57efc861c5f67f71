"""The batched environment: many worlds in one compiled call."""
