"""Which cells, totals and pairs of amounts a sentence speaks of."""
