# Stored by judgecal 0.1.0. The answers and labels are invented, and every reply is scripted.
model: claude-opus-5-5
trials: 1
items: prompted.csv
criteria:
  correct:
    description: The reply is right.
holdout: 40%
judges:
  mine:
    prompt: "Is this right? {{ situation }} {{ wording }}"
    examples: ["02306dda8ea9"]
