"""Calls made through a provider's batch API: at half price, in rounds of up to 24 hours."""
