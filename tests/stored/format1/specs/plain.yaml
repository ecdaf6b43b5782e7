# Stored by judgecal 0.1.0. The answers and labels are invented, and every reply is scripted.
model: claude-opus-5-5
trials: 1
items: plain.csv
criteria:
  correct:
    description: The reply is right.
holdout: 40%
probes: [junk]
judges:
  mine:
    reply: one word
    prompt: "{{ question }} {{ answer }}"
