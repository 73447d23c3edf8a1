"""Cards, layouts, rules, and one game in play."""
