"""The graph's stages, in order: signals, intent, context, planning, execution, results, completion."""
