"""Hybrid A*: the search over continuous poses, for places too tight for the state lattice."""
