"""Each provider's client, and what its refusals mean."""
