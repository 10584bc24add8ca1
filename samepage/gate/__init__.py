"""What every API request passes through: credentials, limits and the wording of errors."""
