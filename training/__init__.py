"""Fits the models in monitor/weights on a folder of labelled pages. `python -m training.fit --help` says how."""
