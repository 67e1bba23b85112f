"""The repository's own tools. Run each as `python -m scripts.NAME`."""
