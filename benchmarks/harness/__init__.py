"""What the benchmarks share: options, cached models, timing and reporting."""
