"""An optional app: a chess board, with clocks, an engine and PGN files. It needs the extra `chess`."""
