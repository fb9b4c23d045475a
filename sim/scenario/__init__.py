"""The scenario model, and loading, saving and shrinking scenarios."""
