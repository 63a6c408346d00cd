"""What tests and benchmarks share: fakes, rigs, drills and scores. It imports neither of them."""
