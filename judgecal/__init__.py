"""Check an LLM judge against people's labels, from one YAML file."""
