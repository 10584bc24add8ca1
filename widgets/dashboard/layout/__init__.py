"""Dashboards, and the widgets that are placed on them."""
