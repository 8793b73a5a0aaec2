"""The four figures of Kanungo and Haralick's paper, computed with roccvx on simulated data."""
