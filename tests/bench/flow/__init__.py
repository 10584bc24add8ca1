"""The parts of `./run bench pipeline`."""
