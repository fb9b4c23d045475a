"""Ground truth: what each replica held, who went by which name, and what each engine owed.

This is the rules' own model of the specification. It shares no logic with `messages`.
"""
