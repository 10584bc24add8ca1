"""An optional app: dashboards of widgets, with the drawer, the dock, Quick Links and Recent."""
