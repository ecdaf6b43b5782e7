"""Items in, verdicts out: prompts, the cassette, the calls that it lacks, and reading the replies."""
