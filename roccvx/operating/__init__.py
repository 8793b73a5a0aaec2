"""Gains, criteria, and the search for the point of a curve that a criterion prefers."""
