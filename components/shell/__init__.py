"""The frame around every page: the router, the sidebar and the address."""
