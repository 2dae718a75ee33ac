"""A Constrained Local Model (paper 2, section II; Saragih, Lucey and Cohn, 2009)."""
