"""The recipe of the bundled English pipeline: `python -m bundle --data DIR`."""
