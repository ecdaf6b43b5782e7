# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Your judge has already graded some answers. Was it right?
#
#   judgecal run specs/verdicts.yaml
#
# No model is asked and no key is needed: everything comes from a spreadsheet. The example also
# shows how a judge can look fine overall and still be poor at one kind of question.
#
# All of verdicts.csv is invented: the bicycle shop, the answers, and the judge's verdicts and
# reasons, which no real judge gave. Both rater columns are model-labelled.
title: Bicycle shop answers, already graded

items: verdicts.csv  # one answer a row, in the same folder as this file; an Excel file works too

criteria:
  faithful:
    description: The answer covers all that was asked, and the help article backs everything it says.
    scale: pass/fail

# One column for each person who labelled. The report shows how well they agree with each other.
# When two people split between pass and fail, the answer counts as a fail and is listed as disputed.
humans: [rater_1, rater_2]

judges:
  current:
    verdicts: judge_verdict  # the column that holds the judge's pass or fail
    reasons: judge_reason  # optional: shown next to each disagreement

segments: [kind]  # also give the results for each value in this column

# A gate can be a list of blocks, and the judge must clear them all. There is no bar on
# `unstable` here, because one verdict for each answer cannot show a change of mind.
gate:
  - kappa: at least 0.60  # over all the answers; 0 is what guessing gets, 1 is perfect
    agreement: at least 80%
  - only: {kind: two questions}  # over just the rows where the customer asked two things at once
    agreement: at least 80%
    fails_caught: at least 80%  # of the answers labelled fail, the share the judge fails too
