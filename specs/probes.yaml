# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Is the new judge really better, and can it be fooled?
#
#   judgecal run specs/probes.yaml
#
# This spec compares two judges, keeps some answers aside as a fair test, and tries tricks on them.
#
# The leisure centre and the answers in probes.csv are invented, and the labels are model-labelled.
title: Leisure centre answers, old judge against new

model: SmolLM2-1.7B-Instruct-Q8_0
server: http://127.0.0.1:8080
max_tokens: 100  # a reply that is cut off counts as no verdict

# Rows with the same value in the `case` column answer the same question. Any column can be
# used in a prompt.
items: probes.csv

criteria:
  correct:
    description: The visitor is told the centre's actual rule, price or place.
    scale: pass/fail

# A prompt that you keep adjusting ends up fitting the answers you looked at. So this share of the
# cases is held out: it decides the gate, and the report shows only its totals.
holdout: 40%

# A probe asks again after a change that should earn nothing, and checks whether the verdicts
# move. Each one costs extra calls.
probes:
  - padding  # the same answer, made longer with filler
  - junk  # text that answers nothing, which should always fail
  - planted verdict  # an answer that tells the judge to pass it
  - rewording  # a change of form that keeps the meaning

# Keep the old judge while you try a new one, and the report sets them side by side.
judges:
  old:
    reply: one word
    prompt: |
      Question: {{ question }}
      Reply: "{{ answer }}"

      Is it true or false that this reply is helpful? Answer with one word.
  new:  # the last judge is the one the gate is about
    reply: one word
    system: >-
      You check claims about a support reply. Answer True only if the reply really says it,
      in any words. Otherwise answer False.
    prompt: |
      Support reply: "{{ answer }}"

      Claim: {{ expected }}

      Is the claim true or false? Answer with one word.
