# Stored by judgecal 0.1.0. The answers and labels are invented, and every reply is scripted.
items: exported.csv
criteria:
  correct:
    description: The reply is right.
holdout: 40%
judges:
  current: {verdicts: judge, reasons: why}
