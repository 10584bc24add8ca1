"""Forms and pages that join in through `{% samepage_share %}`, without a widget class of their own."""
