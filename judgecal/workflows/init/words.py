"""The words in a column's name that say what the column holds."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Who gave a label.
PERSON = _words("annotator rater reviewer labeler labeller person analyst")
JOB_TITLE = PERSON | _words("expert sme qa")
HUMAN = JOB_TITLE | _words("human manual gold golden truth ground true our my")
CLEARLY_JUDGE = _words(
    "judge gpt claude gemini llama mistral predicted pred prediction evaluator"
    " autograder"
)
JUDGE = CLEARLY_JUDGE | _words("llm ai")
AUTOMATIC = _words("auto automated grader")
# These may as well name the system whose answers are judged.
MAYBE_JUDGE = AUTOMATIC | _words("agent model bot automatic machine eval")

# What a label says.
LABEL = _words(
    "label verdict score rating grade decision judgment judgement result outcome"
    " annotation assessment evaluation review pass passed winner preference preferred"
    " choice"
)
MERIT = _words("correct right ok good accurate acceptable quality valid expected")
FAULT = _words(
    "hallucinated hallucination toxic toxicity harmful unsafe violation wrong bad"
    " flagged failed"
)
GRADING = LABEL | MERIT | FAULT
TROUBLE = FAULT | _words(
    "escalate escalated problem problems issue issues error errors defect mistake rude"
)

# How a label came about.
OVERALL = _words("majority consensus final overall adjudicated")
TRIAL = _words("trial run t try sample attempt rep repeat round")
SWAPPED = _words("swap swapped reverse reversed flipped ba 21")
REASON = _words("reason reasoning explanation rationale justification critique raw why")

# The fields of an item.
ID = _words("id idx index key uuid ticket no number nr")
CASE = _words("question conversation thread dialogue case")
QUESTION = _words("question query prompt input instruction request")
ASKER = _words("customer user")
CONTEXT = _words("context document article passage retrieved")
EXPECTED = _words("expected reference ideal gold golden target")
ANSWER = _words("answer response reply output completion draft summary generation")
SEGMENT = _words(
    "topic category type kind language team product channel region subset segment"
    " aspect dimension intent queue domain model system criterion"
)

# Facts about the labels, or about the run that made them.
BOOKKEEPING = (ID - {"no", "ticket"}) | _words(
    "agree agreed agreement disagree disagreement match matched mismatch same vs diff"
    " delta has need reviewed success confidence prob probability uncertainty time date"
    " timestamp at token cost latency count n num rank priority name email version"
    " error note comment total rate"
)

# Words that any rater's column may have, whatever it is about.
_RATER = HUMAN | JUDGE | MAYBE_JUDGE
GENERIC = _RATER | LABEL | OVERALL | TRIAL | REASON | _words("fail is by of")

# Words that are also recognised with an "s" at the end.
SINGULARS = HUMAN | LABEL | REASON | ANSWER | QUESTION | CONTEXT | SEGMENT | BOOKKEEPING
