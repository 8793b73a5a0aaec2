"""Figures of paths, points and arrays. Matplotlib loads with these modules, on first use."""
