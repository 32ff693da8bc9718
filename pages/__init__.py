"""One file a page: each reads the choices, calls the library and places components."""
