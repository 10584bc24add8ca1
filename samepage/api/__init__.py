"""Every app's router as one API, behind shared credentials, limits and wording of errors."""
