"""Redraw all four figures: ``python -m paper_figures [FOLDER]``."""

from paper_figures import figure_1, figure_2, figure_3, figure_4
from paper_figures.sheet import main

DRAWINGS = {
    "figure_1": figure_1.draw,
    "figure_2": figure_2.draw,
    "figure_3": figure_3.draw,
    "figure_4": figure_4.draw,
}

if __name__ == "__main__":
    main(DRAWINGS)
