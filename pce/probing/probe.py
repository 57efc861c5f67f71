"""The probe, from its settings to its findings."""


def probe() -> None:
    raise NotImplementedError
