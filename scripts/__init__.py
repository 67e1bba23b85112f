"""Rebuild the generated files that the repository holds. Run each as `python -m scripts.NAME`."""
