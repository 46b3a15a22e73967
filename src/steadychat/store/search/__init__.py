"""Search: text becomes `words`, the `index` holds them in order, and a `query` finds `hits`."""
