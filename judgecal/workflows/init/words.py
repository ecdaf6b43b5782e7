"""The words in a column's name, or in its cells, that say what the column holds.

They only spare the user a question. Where they do not settle a matter, `init` asks.
"""

from judgecal.dataset import rater_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Who gave a label.
PERSON = rater_words.PERSON | _words("person analyst expert sme qa")
HUMAN = PERSON | _words("human manual gold golden truth ground true our my")
CLEARLY_JUDGE = rater_words.JUDGE | _words(
    "predicted pred prediction evaluator autograder"
)
JUDGE = CLEARLY_JUDGE | _words("llm ai auto automated grader")
MAYBE_JUDGE = _words("agent model bot automatic machine eval")  # or what is judged

# What a label says.
LABEL = _words(
    "label verdict score rating grade graded decision judgment judgement result outcome"
    " annotation assessment evaluation review pass passed winner preference preferred"
    " choice value mean avg average thumb"
)
MERIT = _words(
    "correct correctness right ok good accurate accuracy acceptable quality valid"
    " helpful helpfulness relevant relevance faithful faithfulness resolved solved"
)
FAULT = _words(
    "hallucinated hallucination toxic toxicity harmful unsafe violation wrong bad"
    " flagged failed"
)
TROUBLE = FAULT | _words(
    "escalate escalated problem issue error defect mistake rude pii leak spam refusal"
    " bias biased injection jailbreak offensive harm harmfulness maliciousness"
)
GRADING = LABEL | MERIT | FAULT
NEGATION = _words("no not non without free")
AGREES = _words("agree agreed agreement")

# How a label came about.
OVERALL = _words("majority consensus final overall adjudicated")
TRIAL = _words("trial run t try sample attempt rep repeat round")
SWAPPED = _words("swap swapped reverse reversed flipped ba 21")
REASON = _words("reason reasoning explanation rationale justification critique raw why")

# The columns of a file with one row a rating.
RATER = PERSON | _words("source by who worker coder evaluator judge")
CRITERION = _words("criterion criteria metric dimension aspect check")

# The fields of an item.
ID = _words("id idx index key uuid ticket no number nr")
CASE = _words("question conversation thread dialogue case")
QUESTION = _words("question query prompt input instruction request customer user")
CONTEXT = _words("context document article passage retrieved")
EXPECTED = _words("expected reference ideal gold golden target")
ANSWER = _words("answer response reply output completion draft summary generation")
SEGMENT = _words(
    "topic category type kind language team product channel region subset segment"
    " aspect dimension intent queue domain model system criterion provider"
)

# What cells say.
UNDECIDED = _words("- -- ? ?? nan tbd todo skip skipped excluded unsure")  # no label
FAILED_CALL = _words("error unknown none invalid timeout refused garbage")
GOOD_LABEL = _words(
    "pass good ok acceptable accept accepted approved safe helpful relevant accurate"
    " faithful factual grounded resolved"
)

# Facts about the labels, or about the run that made them.
BOOKKEEPING = (ID - {"no", "ticket"}) | AGREES
BOOKKEEPING |= _words(
    "disagree disagreement match matched mismatch same vs diff delta has need"
    " reviewed success confidence prob probability uncertainty time date timestamp"
    " at token cost latency count n num rank priority name email version note"
    " comment total rate"
)
# Words that any rater's column may have, whatever it is about.
GENERIC = HUMAN | JUDGE | MAYBE_JUDGE | LABEL | OVERALL | TRIAL | REASON
GENERIC |= _words("fail is by of")
# Words that are also recognised with an "s" at the end.
SINGULARS = GENERIC | ANSWER | QUESTION | CONTEXT | SEGMENT | BOOKKEEPING | TROUBLE
