"""The table in the browser: `kabal serve`."""
