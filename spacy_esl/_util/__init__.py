"""Array types, files, threads and interrupts, for every layer."""
