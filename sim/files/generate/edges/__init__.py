"""Short sequences that aim at the specification's edges, which single moves would seldom hit."""
