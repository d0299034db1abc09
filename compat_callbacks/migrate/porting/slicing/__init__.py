"""Cuts the statements that each run needs out of the plan, and gathers them into functions."""
