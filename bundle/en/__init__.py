"""The recipe of the English pipeline that comes with the package."""
