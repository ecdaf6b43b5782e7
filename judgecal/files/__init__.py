"""Reading YAML, CSV, JSON and workbooks, and writing files safely."""
