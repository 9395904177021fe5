"""Whole programs, as scientists write them for NumPy. Each takes the module to compute with, and then its inputs."""

from . import algebra, bulk, language, recurrences, stencils, steps, sweeps, tiny, triangles
from .table import PROGRAMS, SIZES, Program, agree

__all__ = [
    "PROGRAMS", "SIZES", "Program", "agree", "algebra", "bulk", "language", "recurrences", "stencils", "steps",
    "sweeps", "tiny", "triangles",
]  # fmt: skip
