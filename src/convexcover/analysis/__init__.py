"""Comparing representations, and picturing what they learned."""
