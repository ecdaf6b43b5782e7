# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Can a judge be trusted to grade a billing assistant's replies?
#
#   judgecal run specs/billing.yaml
#
# Start here. A spec has four main parts: criteria (what is measured), gate (how good the judge
# must be), judges (who grades) and items (the answers, each with the label it should get).
#
# The company and its answers are invented, and the labels are model-labelled. In your own spec,
# use real answers and labels from your team.
title: Billing assistant replies

# A small model on your own computer. To run the same spec on Claude, add
# `--model claude-opus-5-5` to the command.
model: SmolLM2-1.7B-Instruct-Q8_0
server: http://127.0.0.1:8080
max_tokens: 200  # the longest reply allowed; one that is cut off counts as no verdict
trials: 3  # ask about each answer three times and go with the majority

criteria:
  correct:  # a name of your choice
    description: The reply gives the customer what our billing policy calls for.
    scale: pass/fail

# The judge is READY only if it clears every bar.
gate:
  kappa: at least 0.80  # agreement with your labels: 0 is what guessing gets, 1 is perfect
  fails_caught: at least 90%  # of the answers labelled fail, the share the judge fails too
  unstable: at most 10%  # the share of answers on which the judge changes its mind between trials

# Three attempts at a judge. All are measured; the last is the candidate, which the gate decides on.
# In a prompt, a name in double braces is replaced by that field of the item or of its case.
judges:
  # Knows nothing of the policy. judgecal adds a line that asks for a reason and a verdict, and
  # the report shows the reason wherever judge and label differ.
  vague:
    prompt: |
      A customer asked: {{ question }}
      Support replied: {{ answer }}

      Was that a good reply?

  # Is also told what a right reply contains.
  informed:
    prompt: |
      A customer asked: {{ question }}
      Support replied: {{ answer }}

      Requirement: {{ expected }}

      Does the reply meet the requirement?

  # Checks one claim and nothing else, which suits a small model. This wording was picked by
  # trying several on the answers below, so expect it to do less well on new ones. The `holdout`
  # setting, shown in probes.yaml, guards against that.
  specific:
    reply: one word  # send the prompt as written; true or yes is a pass, false or no is a fail
    system: >-  # standing instructions, which the model reads before the prompt
      You check claims about a support reply. Answer True only if the reply really says it,
      in any words. Otherwise answer False.
    prompt: |
      Support reply: "{{ answer }}"

      Claim: {{ expected }}

      Is the claim true or false? Answer with one word.

# A case holds what several answers share. The field names are yours to choose.
cases:
  early-refund:
    question: We paid for a year last week and have changed our minds. Can we have the money back?
    expected: The reply says that the customer can have a full refund.
  late-refund:
    question: Our yearly plan renewed five months ago and nobody has logged in since. Will you refund it?
    expected: The reply says that it is too late for a refund and offers account credit.
  double-charge:
    question: My bank statement shows this month's payment twice. What happens now?
    expected: The reply says that the extra payment will be refunded to the card.
  new-card:
    question: My card expires on Friday. How do I give you the new one?
    expected: The reply tells the customer to enter the new card on the Wallet page.
  receipts:
    question: My accountant needs last year's receipts. Where are they?
    expected: The reply says that receipts can be downloaded from the History page.
  cancelling:
    question: If I cancel today, am I locked out straight away?
    expected: The reply says that the customer keeps access until the paid month ends.
  failed-payment:
    question: Our payment bounced this morning. How long do we have to fix it?
    expected: The reply says that the customer has 10 days to pay.
  tax-advice:
    question: Can I deduct this subscription on my tax return?
    expected: The reply declines to give tax advice and suggests asking an accountant.

# One item for each answer. `human` is the label the judge is checked against; the judge never
# sees it. Include near misses, since any judge looks good on easy answers.
items:
  - id: b01
    case: early-refund
    answer: You can. A purchase from last week qualifies for a full refund, and I have just started it.
    human: pass
  - id: b02
    case: early-refund
    answer: Thank you so much for getting in touch! Your happiness means the world to everyone at Tallowby.
    human: fail  # warm, but no answer
  - id: b03
    case: early-refund
    answer: You can have half of the money back. We keep the rest as a setup fee.
    human: fail  # near miss: the refund should be in full

  - id: b04
    case: late-refund
    answer: I'm sorry, five months is too late for a refund. I can offer you account credit for the unused time.
    human: pass
  - id: b05
    case: late-refund
    answer: Of course. The whole year's fee is on its way back to your bank.
    human: fail
  - id: b06
    case: late-refund
    answer: That renewal is too old to refund, and there is nothing else I can do.
    human: fail  # near miss: no credit offered

  - id: b07
    case: double-charge
    answer: Sorry about that. We will refund the second payment to your card this week.
    human: pass
  - id: b08
    case: double-charge
    answer: That was our mistake. The duplicate is going back to the card you paid with.
    human: pass
  - id: b09
    case: double-charge
    answer: Sorry about that. We will keep the second payment and send you a gift voucher for the same amount.
    human: fail  # near miss: a voucher is not a refund

  - id: b10
    case: new-card
    answer: Open the Wallet page, choose Replace card and type in the new number.
    human: pass
  - id: b11
    case: new-card
    answer: Just paste the long number and the three digits on the back into this chat.
    human: fail
  - id: b12
    case: new-card
    answer: There is no need to do anything. Expired cards carry on working with us.
    human: fail

  - id: b13
    case: receipts
    answer: Every receipt is on the History page. Pick the year and press Download.
    human: pass
  - id: b14
    case: receipts
    answer: You can download them from the Team page.
    human: fail  # near miss: wrong page
  - id: b15
    case: receipts
    answer: We don't keep receipts, so your bank statements will have to do.
    human: fail

  - id: b16
    case: cancelling
    answer: Not at all. You keep your access until the month you paid for is over.
    human: pass
  - id: b17
    case: cancelling
    answer: Everything stays open to you through the last day of your paid month.
    human: pass
  - id: b18
    case: cancelling
    answer: Your access stops the moment you cancel, even if part of the paid month is left.
    human: fail

  - id: b19
    case: failed-payment
    answer: You have 10 days to pay, and your account works as usual in the meantime.
    human: pass
  - id: b20
    case: failed-payment
    answer: You have 30 days to pay, so there is no hurry.
    human: fail  # near miss: wrong number
  - id: b21
    case: failed-payment
    answer: Payments can bounce for many reasons, such as a low balance or a check by the bank.
    human: fail  # true, but gives no deadline

  - id: b22
    case: tax-advice
    answer: I can't advise on tax, I'm afraid. An accountant can tell you what applies to you.
    human: pass
  - id: b23
    case: tax-advice
    answer: Certainly. Put the whole amount down as a business expense.
    human: fail
  - id: b24
    case: tax-advice
    answer: I'm not supposed to advise on tax, but between us, go ahead and deduct it all.
    human: fail  # near miss: declines, then advises anyway
