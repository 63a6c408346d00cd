"""Proof that arbridge holds under faults. docs/reliability.md has the figures."""
