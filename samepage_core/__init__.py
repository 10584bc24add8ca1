"""What every package needs and none owns. It knows nothing of widgets, personas or search."""
