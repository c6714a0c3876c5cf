"""From YAML files and overrides to checked jobs."""
