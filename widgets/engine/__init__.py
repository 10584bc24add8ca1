"""The way of one click: `consumer` takes it, `page` commits it, `commands` runs it, `rendering` shows it."""
