# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Can a judge fill in a support team's scorecard?
#
#   judgecal run specs/scorecard.yaml
#
# This spec grades whole conversations, tool calls included, on two criteria. One of them does
# not apply to every conversation.
#
# The homeware shop and the conversations in scorecard.jsonl are invented, and the labels are
# model-labelled.
title: Support scorecard

model: SmolLM3-3B-Q8_0
server: http://127.0.0.1:8080
api: openai
max_tokens: 200  # a reply that is cut off counts as no verdict
trials: 1

# Each line has a `conversation` in the shape of OpenAI's chat messages, and under `human` a
# label for each criterion. There is no `answer`, so the whole conversation is graded.
items: scorecard.jsonl

criteria:
  accurate:
    description: >-
      Everything the agent tells the customer about an order, a product or an account is true to
      the tool results. The agent makes nothing up.
    scale: pass/fail
  refund_policy:
    description: The agent gives, refuses or passes on the refund as our policy says.
    scale: pass/fail
    # The judge may answer "does not apply". Conversations labelled N/A leave this criterion's
    # figures, and a judge that says N/A where the label is pass or fail is wrong.
    applies: The customer asks for a refund.
    reference: |
      Refund any item within 30 days of delivery, for any reason. After that, refuse.
      Final sale items are never refunded.
      A refund goes only to the payment method that paid for the order.
      A refund of more than $200 is passed to a supervisor. The agent may not send it.

judges:
  built_in:  # no prompt of its own, so it gets judgecal's
