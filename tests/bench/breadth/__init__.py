"""The parts of `./run bench features`."""
