"""Choosing among fitters, or blending them, by cross-validation. No method is known here."""
