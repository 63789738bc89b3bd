"""Pretrained models: fetching them, and running them in torch or in int8."""
