"""Commands for running the site, signing in and starting a widget."""
