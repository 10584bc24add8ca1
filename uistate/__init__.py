"""Tabs, widget state, its history and what personas see of it. It knows no widget class."""
