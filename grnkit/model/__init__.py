"""Immutable data types, labelled by gene."""
