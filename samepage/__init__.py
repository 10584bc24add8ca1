"""What a host plugs in: settings, URLs and socket routes, with accounts, the API and the launcher."""
