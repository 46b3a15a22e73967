"""The live channel. The database is the truth; a notice only tells a room to look at it."""
