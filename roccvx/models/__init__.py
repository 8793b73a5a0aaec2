"""The convex problems, each declared once in CVXPY and open to the user."""
