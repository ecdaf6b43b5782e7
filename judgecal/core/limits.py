"""Every stated limit. Each is well above real use, and input past one is refused."""

# Files
YAML_BYTES = 50_000_000
YAML_VALUES = 5_000_000  # after aliases are expanded
YAML_CHARACTERS = 200_000_000  # after aliases are expanded
TABLE_BYTES = 500_000_000  # for a workbook, once unpacked
SHEET_CELLS = 20_000_000
ROWS = 1_000_000
NESTING = 30  # levels of lists and mappings

# Specs
LABELS = 101  # on one scale
TRIALS = 25
SEGMENT_VALUES = 200
NAMED_PEOPLE = 30  # on one criterion; more than this are numbered within each item
LABELS_PER_ITEM = 200  # on one criterion

# Prompts
TEMPLATE_CHARACTERS = 500_000
TEMPLATE_LOOPS = 100_000  # turns of all the loops in one prompt
PROMPT_CHARACTERS = 4_000_000  # once the template is filled in

# The work of filling in a template is counted in steps. Reading or writing this much
# text is one step.
CHARACTERS_PER_STEP = 20
# Each item is allowed some steps, and more for each character of text that it shows.
ITEM_STEPS = 2_000
STEPS_PER_CHARACTER = 10
# The limit for one prompt, and also for what all items take beyond their allowances.
TEMPLATE_STEPS = 5_000_000
