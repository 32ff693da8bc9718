"""Simulated users at work: deciding on items, browsing a recommender, and explaining a decision."""
