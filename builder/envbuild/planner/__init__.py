"""A recipe to a Plan: match the compatibility data, then gather what each part contributes."""
