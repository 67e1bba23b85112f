"""The recipe of the pipeline that stands in for en_core_web_sm."""
