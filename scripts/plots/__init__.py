"""Draws what `ffnbench plot` has worked out.

rows → figures/ and findings (plain data) → charts (Altair) → output (files), with the report in between.
"""
