"""Compiled loops: arrays in, arrays out. They check no bounds, so callers validate first."""
