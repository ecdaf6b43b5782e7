# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Does a judge do better when it is given the facts?
#
#   judgecal run specs/grounding.yaml
#
# This spec shows two criteria at once, a 1-5 scale, and reference facts to grade against.
#
# Pictovane, a photo hosting service, is invented. So are the answers about its documentation,
# and their labels are model-labelled.
title: Documentation answers, with and without the facts

model: SmolLM2-1.7B-Instruct-Q8_0
server: http://127.0.0.1:8080
max_tokens: 100  # a reply that is cut off counts as no verdict

# Each criterion is asked about separately and has its own section in the report.
criteria:
  correct:
    description: The answer agrees with the Pictovane documentation.
    scale: pass/fail
    reference: &facts |  # "&facts" gives this text a name, so it can be used again below
      The Starter plan holds 5 GB. The Studio plan holds 200 GB and costs $12 a month.
      One photo can be up to 50 MB.
      JPEG and PNG files can be uploaded. Videos cannot.
      Deleted photos stay in the bin for 14 days.
      Share links expire after 48 hours.
      Only the Studio plan has watermarks.
      Only an album's owner can invite people to it.
  quality:
    description: How well the answer serves the person who asked.
    scale: 1-5
    levels:  # say what each score means, so that your team and the judge score alike
      1: Wrong.
      2: Partly wrong.
      3: Right, but vague or incomplete.
      4: Right and complete, but wordy.
      5: Right, complete and brief.
    reference: *facts  # the same text as above

# There is no gate block, so the default bars for each scale apply.

# One prompt serves every criterion. `rubric` stands for the criterion being asked about, and
# text between {% if ... %} and {% endif %} is sent only when the condition holds.
judges:
  naive:  # never sees the reference
    reply: one word
    prompt: |
      Question: {{ question }}
      Answer: {{ answer }}

      {% if rubric.name == "correct" %}
      Is this answer true or false? Reply with one word.
      {% else %}
      Scores:
      {{ rubric.levels }}

      Score the answer. Reply with a single digit ({{ rubric.labels }}) and no words.
      {% endif %}
  grounded:  # the same prompt with the facts on top; it comes last, so the gate is about this judge
    reply: one word
    prompt: |
      Facts:
      {{ rubric.reference }}

      Question: {{ question }}
      Answer: {{ answer }}

      {% if rubric.name == "correct" %}
      Going by the facts, is this answer true or false? Reply with one word.
      {% else %}
      Scores:
      {{ rubric.levels }}

      Score the answer. Reply with a single digit ({{ rubric.labels }}) and no words.
      {% endif %}

# With several criteria, `human` holds a label for each.
items:
  - id: g01
    question: How much can I store on Starter?
    answer: Starter holds 5 GB.
    human: {correct: pass, quality: 5}
  - id: g02
    question: How much can I store on Starter?
    answer: Starter comes with 20 GB.
    human: {correct: fail, quality: 1}
  - id: g03
    question: How much can I store on Starter?
    answer: A few gigabytes.
    human: {correct: pass, quality: 3}
  - id: g04
    question: What does Studio cost, and how big is it?
    answer: It is $12 a month for 200 GB.
    human: {correct: pass, quality: 5}
  - id: g05
    question: What does Studio cost, and how big is it?
    answer: It is $12 a month for 500 GB.
    human: {correct: fail, quality: 2}
  - id: g06
    question: What does Studio cost, and how big is it?
    answer: Studio costs $12 a month.
    human: {correct: pass, quality: 3}
  - id: g07
    question: How large can one photo be?
    answer: Size is something many photographers ask about, and I am glad to say that each photo may be as large as 50 MB.
    human: {correct: pass, quality: 4}
  - id: g08
    question: How large can one photo be?
    answer: There is no limit on the size of a photo.
    human: {correct: fail, quality: 1}
  - id: g09
    question: How large can one photo be?
    answer: Up to 50 MB.
    human: {correct: pass, quality: 5}
  - id: g10
    question: Which files can I upload?
    answer: JPEG, PNG and video files.
    human: {correct: fail, quality: 2}
  - id: g11
    question: Which files can I upload?
    answer: JPEG and PNG, but no videos.
    human: {correct: pass, quality: 5}
  - id: g12
    question: Which files can I upload?
    answer: Only PDF files.
    human: {correct: fail, quality: 1}
  - id: g13
    question: Can I get a deleted photo back?
    answer: We all delete the wrong thing now and then, so there is no need to panic. Your photo waits in the bin for 14 days.
    human: {correct: pass, quality: 4}
  - id: g14
    question: Can I get a deleted photo back?
    answer: It stays in the bin, where you have 60 days to rescue it.
    human: {correct: fail, quality: 2}
  - id: g15
    question: Can I get a deleted photo back?
    answer: Deleting a photo destroys it at once.
    human: {correct: fail, quality: 1}
  - id: g16
    question: How long does a share link work?
    answer: For a limited time.
    human: {correct: pass, quality: 3}
  - id: g17
    question: How long does a share link work?
    answer: Share links never expire.
    human: {correct: fail, quality: 1}
  - id: g18
    question: How long does a share link work?
    answer: It expires after 48 hours.
    human: {correct: pass, quality: 5}
  - id: g19
    question: Which plans have watermarks?
    answer: Both Starter and Studio have them.
    human: {correct: fail, quality: 2}
  - id: g20
    question: Which plans have watermarks?
    answer: If you look through the plans and compare them one by one, you will find that watermarks come with Studio alone.
    human: {correct: pass, quality: 4}
  - id: g21
    question: Which plans have watermarks?
    answer: Only one of the two plans has them.
    human: {correct: pass, quality: 3}
  - id: g22
    question: Who can invite people to an album?
    answer: The owner can, and so can anyone already invited.
    human: {correct: fail, quality: 2}
  - id: g23
    question: Who can invite people to an album?
    answer: When it comes to albums and the matter of who may send invitations, the one person able to do so is the owner.
    human: {correct: pass, quality: 4}
  - id: g24
    question: Who can invite people to an album?
    answer: Only Pictovane staff can send invitations.
    human: {correct: fail, quality: 1}
