"""Kerdvibulvech, "Real-time adaptive learning system using object color probability" (SIMULTECH 2011)."""
