"""The optimisation problems, each declared once in CVXPY, and the ways to solve them."""
