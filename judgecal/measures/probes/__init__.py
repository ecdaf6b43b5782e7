"""The table of probes: tests for bias, one module each.

A probe's module imports no numpy, since reading a spec needs this table. The
arithmetic is in `prober`.
"""

from judgecal.measures.probes import (
    consistency,
    junk,
    length,
    leniency,
    padding,
    planted_verdict,
    position,
    rewording,
    self_preference,
)

_IN_REPORT_ORDER = (
    position.PROBE,
    length.PROBE,
    leniency.PROBE,
    self_preference.PROBE,
    consistency.PROBE,
    padding.PROBE,
    junk.PROBE,
    planted_verdict.PROBE,
    rewording.PROBE,
)
PROBES = {probe.name: probe for probe in _IN_REPORT_ORDER}
PAID_PROBES = {name: probe for name, probe in PROBES.items() if probe.is_paid}
