"""Every stated limit. Each is well above real use; input past one is refused at once."""

YAML_BYTES = 50_000_000
TABLE_BYTES = 500_000_000  # for a workbook, once unpacked
SHEET_CELLS = 20_000_000
ROWS = 1_000_000
NESTING = 30
YAML_VALUES = 5_000_000  # after aliases are expanded
YAML_CHARACTERS = 200_000_000  # likewise
LABELS = 101
TRIALS = 25
SEGMENT_VALUES = 200
TEMPLATE_CHARACTERS = 500_000
TEMPLATE_LOOPS = 100_000
PROMPT_CHARACTERS = 4_000_000
TEMPLATE_STEPS = (
    5_000_000  # for one prompt; and for all items together, beyond what each is allowed
)
ITEM_STEPS = (
    2_000  # allowed to each item, with `STEPS_PER_CHARACTER` for the text that it shows
)
STEPS_PER_CHARACTER = 10
CHARACTERS_PER_STEP = 20
