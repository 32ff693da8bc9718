"""What all figures share: the theme, common kinds of plot, and the sections of a result."""
