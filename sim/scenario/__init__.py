"""The scenario model, and loading, saving, generating and shrinking scenarios."""
