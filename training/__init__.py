"""Fits the two models that are built into the programs. docs/model.md says how to run it."""
