"""One user's decisions and their explanations, made now or read from a stored run."""
