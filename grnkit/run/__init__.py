"""Running a plan: inputs, workers, the cache and the result."""
