"""Why ratings are not imported, where that is the same in several tools."""

UNKNOWN_RATER = (
    "The export does not say whether a reviewer or the judge gave them. Record that in"
    " the tool, and export again."
)
BY_CODE = (
    "They are marked as given by code. If a model gave them, record them in the tool"
    " as a judge's."
)
NO_SINGLE_VALUE = (
    "They hold spans, rankings or other structures, not one choice or number about the"
    " whole answer."
)
NOT_OF_THE_ANSWER = "They are about one step, one document or a whole session."
