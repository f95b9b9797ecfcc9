"""From YAML to a validated recipe, and from there to tasks."""
