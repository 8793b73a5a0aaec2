"""Solving one problem through CVXPY, and many through the matrices that CVXPY compiled."""
