"""A request's way through the configuration space, the search and the refinement."""
